package images

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"rolekit/internal/progress"
	"rolekit/internal/suggest"
)

// RunOptions say what to run in an image, and how.
type RunOptions struct {
	// Engine defaults to the first of docker, podman and bwrap that works.
	Engine    string
	Workspace string
	// Env holds NAME=VALUE.
	Env      []string
	Command  []string
	Progress *progress.Reporter
}

// Run runs the image with the workspace mounted and a home that lasts as long as the command. It returns the command's exit code.
func (i *Image) Run(ctx context.Context, options RunOptions) (int, error) {
	engines := []string{"docker", "podman", "bwrap"}
	if options.Engine != "" && !slices.Contains(engines, options.Engine) {
		return 0, fmt.Errorf("unknown engine %q%s", options.Engine, suggest.Hint(options.Engine, engines))
	}
	if options.Engine == "" {
		found := slices.IndexFunc(engines, func(engine string) bool { return works(ctx, engine) })
		if found < 0 {
			return 0, errors.New("found no running docker, no podman and no bwrap; install one, such as Debian's bubblewrap")
		}
		options.Engine = engines[found]
	}
	if options.Engine == "bwrap" {
		return i.runInBubblewrap(ctx, options)
	}
	return i.runInEngine(ctx, options)
}

// works tells a client with an engine behind it from one without.
func works(ctx context.Context, engine string) bool {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	probe := "info"
	if engine == "bwrap" {
		probe = "--version"
	}
	return exec.CommandContext(ctx, engine, probe).Run() == nil
}

func (i *Image) runInEngine(ctx context.Context, options RunOptions) (int, error) {
	reference := i.reference(i.manifest.Digest.Hex[:16])
	if exec.CommandContext(ctx, options.Engine, "image", "inspect", reference).Run() != nil {
		options.Progress.Printf("loading %s into %s", reference, options.Engine)
		if err := i.loadInto(ctx, options.Engine, reference); err != nil {
			return 0, err
		}
	}
	// The host's uid keeps the workspace writable, and new files in it the user's.
	cmd := exec.Command(options.Engine, "run", "--rm", "--interactive", "--pull=never", "--mount", mount(options.Workspace, i.process.WorkingDir), "--user", fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())) //nolint:noctx // see attach
	if bundle := hostCertificates(); bundle != "" {
		cmd.Args = append(cmd.Args, "--mount", mount(bundle, imageCertificates)+",readonly")
	}
	if options.Engine == "podman" && os.Getuid() != 0 {
		cmd.Args = append(cmd.Args, "--userns=keep-id")
	}
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		cmd.Args = append(cmd.Args, "--tty")
	}
	for _, variable := range options.Env { // by name: a value may be a secret, and arguments are public
		name, _, _ := strings.Cut(variable, "=")
		if name == "HOME" || name == "PATH" { // these would redirect the client itself
			cmd.Args = append(cmd.Args, "--env", variable)
		} else {
			cmd.Args, cmd.Env = append(cmd.Args, "--env", name), append(cmd.Environ(), variable)
		}
	}
	cmd.Args = append(append(cmd.Args, reference), options.Command...)
	return attach(cmd)
}

// mount returns an engine's --mount value, which is a line of CSV.
func mount(source, target string) string {
	return `type=bind,"source=` + strings.ReplaceAll(source, `"`, `""`) + `",target=` + target
}

const imageCertificates = "/etc/ssl/certs/ca-certificates.crt"

// hostCertificates returns the CA bundle that the user has named, if any. Behind
// a proxy that inspects TLS, the image's tools need it as much as rolekit does.
func hostCertificates() string {
	path, _ := filepath.Abs(os.Getenv("SSL_CERT_FILE"))
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return path
}

// attach runs cmd on our terminal. Ctrl-C is the command's to handle, and reaches it from the terminal.
func attach(cmd *exec.Cmd) (int, error) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for received := range signals {
			if received != os.Interrupt {
				_ = cmd.Process.Signal(received)
			}
		}
	}()
	var exit *exec.ExitError
	if err := cmd.Wait(); !errors.As(err, &exit) {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}
