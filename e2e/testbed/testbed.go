// Package testbed runs the built programs as a user would, for the end-to-end tests and the benchmarks.
package testbed

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"rolekit/internal/filetree"
)

// Checkout returns a path below the root of the repository.
func Checkout(elem ...string) string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(source), "..", ".."}, elem...)...)
}

// Prepare puts what `make test` has built and installed first on PATH.
func Prepare() error {
	for _, needed := range []string{"bin/rolekit", "bin/roleindex", ".tools/ready"} {
		if _, err := os.Stat(Checkout(needed)); err != nil {
			return errors.Join(err, errors.New("run these through `make test` or `make bench`"))
		}
	}
	return os.Setenv("PATH", Checkout("bin")+":"+Checkout(".tools/bin")+":"+Checkout(".tools/conda/bin")+":"+os.Getenv("PATH"))
}

// Bed is a folder to work in, with a cache and a config folder of its own.
// GitHub and the model hub are a closed port on loopback until a test mocks them, and no compiler runs until one asks.
type Bed struct {
	testing.TB
	Dir string
	Env []string
}

// New returns an empty Bed.
func New(t testing.TB) *Bed {
	b := &Bed{TB: t, Dir: t.TempDir()}
	b.Env = []string{"XDG_CACHE_HOME=" + b.Path("cache"), "XDG_CONFIG_HOME=" + b.Path("config"), "ROLEKIT_MIRROR_GITHUB=http://127.0.0.1:1", "GITHUB_TOKEN=", "GH_TOKEN=", "JACKIN_AGENT=", "JACKIN_WORKSPACE=", "JACKIN_WORKDIR=", "SOURCE_DATE_EPOCH=", "BUILDKIT_HOST=unix://" + b.Path("none"), "BUILDKIT_TLS_DIR=", "DOCKER_CONFIG=" + b.Path("docker")}
	b.Setenv("ROLEINDEX_COMPILERS_ENABLED=false", "HF_ENDPOINT=http://127.0.0.1:1", "XDG_STATE_HOME="+b.Path("state"), "XDG_DATA_HOME="+b.Path("data"), "CLAUDE_CODE_SESSION_ID=", "CODEX_THREAD_ID=", "CLAUDE_ENV_FILE=")
	return b
}

// Step runs a subtest in the same folder, with variables of its own.
func (b *Bed) Step(name string, test func(b *Bed)) {
	b.TB.(*testing.T).Run(name, func(t *testing.T) { test(&Bed{TB: t, Dir: b.Dir, Env: slices.Clone(b.Env)}) })
}

// Must ends the test on an error.
func (b *Bed) Must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// Path returns a path in the bed.
func (b *Bed) Path(name string) string { return filepath.Join(b.Dir, name) }

// Setenv sets variables, each NAME=VALUE, for the commands that follow.
func (b *Bed) Setenv(variables ...string) { b.Env = append(b.Env, variables...) }

// Write creates an executable file, and the folders above it.
func (b *Bed) Write(name, content string) {
	b.Helper()
	b.Must(os.MkdirAll(filepath.Dir(b.Path(name)), 0o755))
	b.Must(os.WriteFile(b.Path(name), []byte(content), 0o755))
}

// Read returns a file's content.
func (b *Bed) Read(name string) string {
	b.Helper()
	content, err := os.ReadFile(b.Path(name))
	b.Must(err)
	return string(content)
}

// Role writes the folder "role", with these lines after its name.
func (b *Bed) Role(manifest string) {
	b.Write("role/rolekit.toml", "schema = 1\nname = \"demo\"\n"+manifest)
}

// Snapshot describes every file below a folder.
func (b *Bed) Snapshot(name string) string {
	b.Helper()
	files, err := filetree.Scan(b.Path(name))
	b.Must(err)
	return string(files.Listing())
}

// Command returns a command that runs in the bed.
func (b *Bed) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = b.Dir, append(os.Environ(), b.Env...)
	return cmd
}

// Result is what a command printed.
type Result struct {
	bed            *Bed
	Stdout, Stderr string
}

// Expect runs cmd, and ends the test unless it exits with this code.
func (b *Bed) Expect(code int, cmd *exec.Cmd) Result {
	b.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		b.Fatalf("%s: %v, want exit status %d\n%s%s", cmd, err, code, &stdout, &stderr)
	}
	return Result{b, stdout.String(), stderr.String()}
}

// Run runs a shell line that must succeed.
func (b *Bed) Run(line string) Result {
	b.Helper()
	return b.Expect(0, b.Command("sh", "-ec", line))
}

// Fail runs a shell line that must exit with status 1.
func (b *Bed) Fail(line string) Result {
	b.Helper()
	return b.Expect(1, b.Command("sh", "-ec", line))
}

// Says ends the test unless the output has each part, and lacks each that starts with "!".
func (r Result) Says(parts ...string) Result {
	r.bed.Helper()
	for _, part := range parts {
		if text, isNegated := strings.CutPrefix(part, "!"); strings.Contains(r.Stdout+r.Stderr, text) == isNegated {
			r.bed.Fatalf("the output fails %q:\n%s%s", part, r.Stdout, r.Stderr)
		}
	}
	return r
}

// Decode reads a command's JSON.
func Decode[Document any](r Result) (document Document) {
	r.bed.Helper()
	r.bed.Must(json.Unmarshal([]byte(r.Stdout), &document))
	return document
}

// Image is what `rolekit build --json` prints.
type Image struct {
	Digest string
	Layers []struct {
		Name, Digest string
		Size         int64
	}
	Pushed []struct{ Uploaded []string }
}

// Uploaded returns the names of the layers that the first push has sent.
func (i Image) Uploaded() (names []string) {
	for _, layer := range i.Layers {
		if slices.Contains(i.Pushed[0].Uploaded, layer.Digest) {
			names = append(names, layer.Name)
		}
	}
	return names
}

// Agent returns a command that finds the agent CLIs, with no network, an empty
// environment and the bed's "home".
func (b *Bed) Agent(dir string, args ...string) *exec.Cmd {
	cmd := b.Command(append([]string{"bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent", "--"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + b.Path("home"), "PATH=" + Checkout(".tools/node_modules/.bin") + ":" + Checkout(".tools/conda/bin") + ":/usr/bin:/bin"}
	return cmd
}
