package testbed

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync/atomic"

	"golang.org/x/crypto/bcrypt"
)

// Password is that of the registry's one user, "tester".
const Password = "open-sesame-4711"

// Registry is Debian's docker-registry on loopback, with TLS and a login that a credential helper holds.
type Registry struct {
	// Host is its own address. Front is that of a proxy before it, which counts and can fail.
	Host, Front string
	// Received counts the bytes of the request bodies that reach the Front.
	Received atomic.Int64
	fault    atomic.Pointer[Fault]
}

// Fault may answer a request in the registry's place.
type Fault func(http.ResponseWriter, *http.Request) bool

// Fail has the Front ask fault about each request.
func (r *Registry) Fail(fault Fault) { r.fault.Store(&fault) }

// StartRegistry starts one for the length of the test, and logs the bed's commands in.
func (b *Bed) StartRegistry() *Registry {
	b.Helper()
	b.trustLoopback()
	hash, err := bcrypt.GenerateFromPassword([]byte(Password), bcrypt.MinCost)
	b.Must(err)
	b.Write("registry/users", fmt.Sprintf("tester:%s\n", hash))
	b.Write("registry/config.yml", `version: 0.1
log: { accesslog: { disabled: true } }
storage: { filesystem: { rootdirectory: registry } }
auth: { htpasswd: { realm: test, path: registry/users } }
http: { addr: "127.0.0.1:0", relativeurls: true, tls: { certificate: tls/cert.pem, key: tls/key.pem } }
`)
	r := &Registry{Host: b.start(b.Command("docker-registry", "serve", "registry/config.yml"), `listening on ([\d.:]+)`)}
	r.Front = b.startFront(r)
	b.Write("docker/docker-credential-test", `#!/bin/sh
echo "{\"Username\": \"tester\", \"Secret\": \"${PASSWORD:-`+Password+`}\"}"`)
	b.Write("docker/config.json", fmt.Sprintf(`{"credHelpers": {%q: "test", %q: "test"}}`, r.Host, r.Front))
	b.Setenv("DOCKER_CONFIG="+b.Path("docker"), "REGISTRY_AUTH_FILE="+b.Path("docker/config.json"), "PATH="+b.Path("docker")+":"+b.Run("printf %s \"$PATH\"").Stdout)
	return r
}

func (b *Bed) startFront(r *Registry) string {
	pair, err := tls.LoadX509KeyPair(b.Path("tls/cert.pem"), b.Path("tls/key.pem"))
	b.Must(err)
	trusted, silent := x509.NewCertPool(), log.New(io.Discard, "", 0)
	trusted.AddCert(pair.Leaf)
	proxy := &httputil.ReverseProxy{
		Rewrite:   func(request *httputil.ProxyRequest) { request.Out.URL.Scheme, request.Out.URL.Host = "https", r.Host },
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted, MinVersion: tls.VersionTLS12}}, ErrorLog: silent,
	}
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if fault := r.fault.Load(); fault == nil || *fault == nil || !(*fault)(w, request) {
			request.Body = counted{request.Body, &r.Received}
			proxy.ServeHTTP(w, request)
		}
	}))
	front.TLS, front.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, silent
	front.StartTLS()
	b.Cleanup(front.Close)
	return front.Listener.Addr().String()
}

type counted struct {
	io.ReadCloser
	total *atomic.Int64
}

func (c counted) Read(data []byte) (int, error) {
	n, err := c.ReadCloser.Read(data)
	c.total.Add(int64(n))
	return n, err
}
