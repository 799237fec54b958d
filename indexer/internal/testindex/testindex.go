// Package testindex gives tests a workspace with an index.
package testindex

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/settings"
)

// Failer is a test, or one run of a property.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Workspace is a folder and its index. Whatever goes wrong ends the test.
type Workspace struct {
	*live.Index
	Failer
	test *testing.T
}

// New returns a workspace with some files, by their paths.
func New(t *testing.T, files map[string]string) *Workspace {
	w := (&Workspace{Failer: t, test: t}).at(t.TempDir(), filepath.Join(t.TempDir(), "index.db"))
	for name, content := range files {
		w.Write(name, content)
	}
	return w
}

// Files reads a txtar archive.
func Files(archive string) map[string]string {
	files := map[string]string{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func (w *Workspace) at(root, path string) *Workspace {
	root, err := filepath.EvalSymlinks(root)
	w.Must(err)
	configured := settings.Default()
	configured.Model = settings.NoModel // and not whichever the user has fetched
	other := &Workspace{live.At(root, path, configured), w.Failer, w.test}
	w.test.Cleanup(other.Close)
	return other
}

// Fresh returns the same folder with an index of its own.
func (w *Workspace) Fresh() *Workspace {
	return w.at(w.Root, filepath.Join(w.test.TempDir(), "index.db"))
}

// Again returns the same folder and index, as another process has them.
func (w *Workspace) Again() *Workspace { return w.at(w.Root, w.Path) }

// Watched makes the index a server's.
func (w *Workspace) Watched() *Workspace {
	w.test.Cleanup(w.Follow(context.Background()))
	return w
}

// Must ends the test on an error.
func (w *Workspace) Must(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("%v", err)
	}
}

// File returns the path of a file in the workspace.
func (w *Workspace) File(name string) string { return filepath.Join(w.Root, name) }

// Write creates a file, and the folders above it.
func (w *Workspace) Write(name, content string) {
	w.Helper()
	w.Must(os.MkdirAll(filepath.Dir(w.File(name)), 0o755))
	w.Must(os.WriteFile(w.File(name), []byte(content), 0o644))
}

// Replace changes a text that a file must have.
func (w *Workspace) Replace(name, old, current string) {
	w.Helper()
	content, err := os.ReadFile(w.File(name))
	if w.Must(err); !strings.Contains(string(content), old) {
		w.Fatalf("%s lacks %q", name, old)
	}
	w.Write(name, strings.ReplaceAll(string(content), old, current))
}

// Shell runs a line in the workspace, where git has no configuration but an author.
func (w *Workspace) Shell(line string) {
	w.Helper()
	cmd := exec.CommandContext(w.test.Context(), "sh", "-ec", line)
	cmd.Dir, cmd.Env = w.Root, []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@localhost", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@localhost",
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v\n%s", line, err, output)
	}
}

// Ask answers a question that must not fail.
func Ask[Answer fmt.Stringer](w *Workspace, question func(*query.Source, query.Request) (Answer, error), request query.Request) Answer {
	w.Helper()
	answer, err := live.Ask(w.test.Context(), w.Index, question, request)
	w.Must(err)
	return answer
}

// Expect ends the test unless an answer's text is these lines.
func Expect[Answer fmt.Stringer](w *Workspace, question func(*query.Source, query.Request) (Answer, error), request query.Request, lines ...string) {
	w.Helper()
	if got, want := Ask(w, question, request).String(), strings.Join(lines, "\n")+"\n"; got != want {
		w.Fatalf("%+v gave\n%s\nand not\n%s", request, got, want)
	}
}

// About returns a request with only a subject.
func About(subject string) query.Request { return query.Request{Subject: subject} }
