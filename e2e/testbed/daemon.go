package testbed

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"
)

// start runs a server for the length of the test, and returns the first group of the pattern once its log has that.
func (b *Bed) start(cmd *exec.Cmd, pattern string) string {
	b.Helper()
	log, err := os.CreateTemp(b.Dir, "server-*.log")
	b.Must(err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = log, log, 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	b.Must(cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() })
	var text []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		text, _ = os.ReadFile(log.Name())
		if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
			return string(match[1])
		}
	}
	b.Fatalf("%s did not start:\n%s", cmd, text)
	return ""
}

// trustLoopback writes tls/ca.pem, cert.pem and key.pem: one certificate that serves all three ends.
// The bed's commands trust it, beside the machine's own authorities.
func (b *Bed) trustLoopback() {
	b.Helper()
	if _, err := os.Stat(b.Path("tls")); err == nil {
		return
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	b.Must(err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	template.Subject.CommonName = "loopback"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	b.Must(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	b.Must(err)
	b.Write("tls/key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	b.Write("tls/cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	b.Run(`cp tls/cert.pem tls/ca.pem; cat "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" tls/ca.pem >bundle.pem`)
	b.Setenv("SSL_CERT_FILE=" + b.Path("bundle.pem"))
}
