// Package accuracy measures how often roleindex is right, on real projects. Run it with `make accuracy`.
package accuracy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/settings"
)

// project is one that truth/prepare.sh fetches. Nothing is tuned on one that is reported: a fix for it makes it a tuned one, and calls for another.
type project struct{ language, use, name string }

func projects() []project {
	return []project{
		{"rust", "tuned", "tokio"}, {"rust", "reported", "clap"},
		{"typescript", "tuned", "rxjs"}, {"typescript", "reported", "query-core"},
		{"csharp", "tuned", "pythonnet"}, {"csharp", "reported", "thrift"},
		{"go", "tuned", "sh"}, {"go", "reported", "bbolt"},
		{"python", "tuned", "rich"}, {"python", "tuned", "werkzeug"}, {"python", "reported", "jinja"},
	}
}

func (p project) path(name string) string {
	return filepath.Join(os.Getenv("ACCURACY_DIR"), p.name, name)
}

func eachProject(b *testing.B, run func(*testing.B, project)) {
	if os.Getenv("ACCURACY_DIR") == "" {
		b.Fatal("run this through `make accuracy`")
	}
	for _, p := range projects() {
		b.Run(p.use+"/"+p.name, func(b *testing.B) { run(b, p) })
	}
}

func must(b *testing.B, err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

func shell(b *testing.B, dir, line string) string {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), "bash", "-eo", "pipefail", "-c", line)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	output, err := cmd.Output()
	must(b, err)
	return string(output)
}

func open(b *testing.B, root, folder string, configured settings.Settings) *live.Index {
	root, err := filepath.EvalSymlinks(root)
	must(b, err)
	index := live.At(root, filepath.Join(folder, "index.db"), configured)
	b.Cleanup(index.Close)
	return index
}

func ask[Answer fmt.Stringer](b *testing.B, index *live.Index, question func(*query.Source, query.Request) (Answer, error), request query.Request) Answer {
	b.Helper()
	answer, err := live.Ask(b.Context(), index, question, request)
	must(b, err)
	return answer
}

// report prints the figures of one row.
func report(b *testing.B, row string, measure func(*testing.B) map[string]float64) {
	b.Run(row, func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for unit, figure := range measure(b) {
			b.ReportMetric(figure, unit)
		}
	})
}

// explain shows one mistake, with -v.
func explain(format string, args ...any) {
	if testing.Verbose() {
		fmt.Printf(format+"\n", args...)
	}
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
