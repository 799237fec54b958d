package buildkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/docker/cli/cli/connhelper/commandconn"
	"github.com/moby/buildkit/client"
	_ "github.com/moby/buildkit/client/connhelper/dockercontainer" // docker-container://NAME
	_ "github.com/moby/buildkit/client/connhelper/kubepod"         // kube-pod://NAME
	_ "github.com/moby/buildkit/client/connhelper/podmancontainer" // podman-container://NAME
	_ "github.com/moby/buildkit/client/connhelper/ssh"             // ssh://HOST

	"rolekit/internal/solve"
)

const (
	connectTimeout = 30 * time.Second
	// dockerAddress stands for the builder that `docker buildx` uses.
	dockerAddress = "docker"
)

// connect returns a client whose daemon has answered.
func connect(ctx context.Context, daemon solve.Daemon) (*client.Client, error) {
	address := cmp.Or(daemon.Address, usualAddress())
	if address == "" {
		return nil, errors.New("found no BuildKit; start Docker or buildkitd, or name one in BUILDKIT_HOST")
	}
	options, err := tlsOptions(address, daemon.TLSDir)
	if err != nil {
		return nil, err
	}
	target := address
	if address == dockerAddress {
		target, options = "", []client.ClientOpt{client.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			return commandconn.New(ctx, "docker", "buildx", "dial-stdio")
		})}
	}
	connection, err := client.New(ctx, target, options...)
	if err == nil {
		brief, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		if _, err = connection.ListWorkers(brief); err != nil {
			_ = connection.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach BuildKit at %s: %w; start Docker or buildkitd, or set BUILDKIT_HOST, and for TLS BUILDKIT_TLS_DIR", address, err)
	}
	return connection, nil
}

// usualAddress prefers a rootless buildkitd, then the system's, then Docker.
func usualAddress() string {
	for _, dir := range []string{os.Getenv("XDG_RUNTIME_DIR"), "/run"} {
		socket := filepath.Join(dir, "buildkit", "buildkitd.sock")
		if _, err := os.Stat(socket); dir != "" && err == nil {
			return "unix://" + socket
		}
	}
	if _, err := exec.LookPath("docker"); err == nil {
		return dockerAddress
	}
	return ""
}

// tlsOptions knows the file names that buildctl does: Docker's, and cert-manager's.
func tlsOptions(address, dir string) ([]client.ClientOpt, error) {
	if dir == "" {
		return nil, nil
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	find := func(names ...string) string {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
		return ""
	}
	authority, certificate, key := find("ca.pem", "ca.crt"), find("cert.pem", "tls.crt"), find("key.pem", "tls.key")
	if authority+certificate == "" || (certificate == "") != (key == "") {
		return nil, fmt.Errorf("%s must hold ca.pem, or cert.pem and key.pem, or all three", dir)
	}
	options := []client.ClientOpt{client.WithServerConfigSystem(parsed.Hostname())}
	if authority != "" {
		options[0] = client.WithServerConfig(parsed.Hostname(), authority)
	}
	if certificate != "" {
		options = append(options, client.WithCredentials(certificate, key))
	}
	return options, nil
}
