package testbed

import (
	"fmt"
	"os"
	"path/filepath"
)

// StartBuildKit runs a buildkitd for the length of the test, and makes it the bed's BUILDKIT_HOST.
// It also returns an address that wants the client certificate in "tls".
//
// The daemon has a scratch root and mounts of its own, and shares the host's network as it is.
func (b *Bed) StartBuildKit(snapshotter string, registry *Registry) (withTLS string) {
	b.Helper()
	if os.Getuid() != 0 {
		b.Skip("buildkitd needs root")
	}
	b.Write("buildkitd.toml", fmt.Sprintf("[registry.%q]\nhttp = false\n", registry.Host)) // it takes loopback for plain HTTP
	root, err := os.MkdirTemp("", "buildkit-")                                             // the bed's own path may be too long for a socket
	b.Must(err)
	b.Cleanup(func() { b.Must(os.RemoveAll(root)) })
	socket := "unix://" + filepath.Join(root, "socket")
	address := b.start(b.Command(
		"unshare", "--mount", "buildkitd", "--config", "buildkitd.toml", "--root", filepath.Join(root, "state"), "--otel-socket-path", filepath.Join(root, "otel"),
		"--addr", socket, "--addr", "tcp://127.0.0.1:0", "--tlscacert", "tls/ca.pem", "--tlscert", "tls/cert.pem", "--tlskey", "tls/key.pem",
		"--containerd-worker=false", "--cdi-disabled", "--oci-worker-net", "host", "--oci-worker-snapshotter", snapshotter, "--oci-worker-gc=false",
	), `running server on (127[\d.:]+)`)
	b.Setenv("BUILDKIT_HOST=" + socket)
	b.Run("buildctl --wait debug workers")
	return "tcp://" + address
}
