// Package tokens counts what an agent would have to read, with roleindex and without. Run it with `make tokens`.
package tokens

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rolekit/e2e/testbed"
	"rolekit/internal/quote"
	"rolekit/internal/tokens"
)

// project is a copy of real code, which builds and has its tests.
type project struct {
	*testbed.Bed
	name string
}

func newBed(b *testing.B) *testbed.Bed {
	if os.Getenv("ACCURACY_DIR") == "" {
		b.Fatal("run this through `make tokens`")
	}
	bed := testbed.New(b)
	bed.Must(testbed.Prepare())
	bed.Setenv("GOCACHE="+strings.TrimSpace(string(output(exec.CommandContext(b.Context(), "go", "env", "GOCACHE")))), "RUST_BACKTRACE=0", "PYTHONDONTWRITEBYTECODE=1")
	return bed
}

func output(cmd *exec.Cmd) []byte {
	printed, _ := cmd.CombinedOutput()
	return printed
}

// fetch returns the shell line that fills the current folder.
func fetch(name string) string {
	switch name {
	case "jinja-tests":
		return `pip download -q --no-deps --no-binary jinja2 -d .. jinja2==3.1.6; tar -xzf ../jinja2-3.1.6.tar.gz --strip-components 1
			pip install -q --target ../python markupsafe==3.0.4 trio`
	case "zod":
		return `tar -xzf "../$(npm pack -s --pack-destination .. zod@4.6.7)" --strip-components 1
			rm -r src/v4*; echo "export default { resolve: { alias: { 'zod/v3': '$PWD/src/v3/index.ts' } } }" >vitest.config.mjs
			ln -s ` + quote.Shell(testbed.Checkout(".tools/node_modules")) + ` node_modules`
	case "rolekit": // at a commit that stays the same
		return `git clone -q ` + quote.Shell(testbed.Checkout()) + ` .; git tag fixed "$(git rev-list --reverse HEAD | sed -n 71p)"; git reset -q --hard fixed`
	}
	return `tar -cC ` + quote.Shell(filepath.Join(os.Getenv("ACCURACY_DIR"), name, "code")) + ` --exclude target . | tar -x`
}

func open(bed *testbed.Bed, name string) project {
	p := project{&testbed.Bed{TB: bed.TB, Dir: bed.Path(name), Env: slices.Clone(bed.Env)}, name}
	if p.Setenv("PYTHONPATH=src:" + bed.Path("python")); os.Mkdir(p.Dir, 0o755) == nil {
		p.Run(fetch(name) + "\n[ -e .git ] || { git init -q; echo 'target\n.codegraph\nnode_modules' >.git/info/exclude; git add .; git -c user.name=a -c user.email=a commit -qm a; }")
	}
	return p
}

// shell returns all that a line prints, and its exit code.
func (p project) shell(line string) (string, int) {
	cmd := p.Command("bash", "-c", line)
	return string(output(cmd)), cmd.ProcessState.ExitCode()
}

func count(bed *testbed.Bed, text string) int {
	n, err := tokens.Count(text)
	bed.Must(err)
	return n
}

func withoutColours(text string) string {
	return regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(text, "")
}

// fault is a mistake of a usual kind, made in real code.
type fault struct{ project, command, file, right, wrong string }

func faults() []fault {
	const cargoTest, goTest, vitest = "cargo test --lib --features wrap_help", "go test -count=1 ./internal/...", "vitest run src/v3/tests/number src/v3/tests/enum src/v3/tests/error src/v3/tests/string"
	return []fault{
		{"clap", "cargo build", "src/util/flat_map.rs", "return Some(value);", "return value;"},
		{"clap", "cargo build", "src/builder/range.rs", "let start_inclusive = *range.start();", "let start_inclusive = range.start;"},
		{"clap", cargoTest, "src/output/textwrap/word_separators.rs", "&line[start..idx]", "&line[idx..start]"},
		{"clap", "cargo nextest run --lib --features wrap_help --no-fail-fast", "src/output/textwrap/wrap_algorithms.rs", "word.len() - trimmed.len()", "trimmed.len() - word.len()"},
		{"bbolt", "go build ./...", "internal/freelist/array.go", "(id-initial)+1 == common.Pgid(n)", "(id-initial)+1 == n"},
		{"bbolt", goTest, "internal/freelist/array.go", "f.ids = f.ids[i+1:]", "f.ids = f.ids[i+2:]"},
		{"bbolt", goTest + " -v", "internal/common/page.go", "lead[i] > follow[0]", "lead[i] > follow[len(follow)]"},
		{"query-core", "tsc --noEmit", "src/utils.ts", "(staleTime || 0) - Date.now()", "(staleTime || 0) - new Date()"},
		{"zod", vitest, "src/v3/types.ts", `(step.toString().split(".")[1] || "").length`, `step.toString().split(".")[1].length`},
		{"zod", vitest, "src/v3/helpers/util.ts", ": val)).join(separator)", ": val)).joint(separator)"},
		{"jinja-tests", "pytest", "src/jinja2/filters.py", "return soft_str(s).upper()", "return soft_str(s).uppercase()"},
		{"jinja-tests", "pytest", "src/jinja2/filters.py", "return soft_str(value).center(width)", "return soft_str(value).center(str(width))"},
	}
}

// with makes the mistake for as long as work runs, and tells that its line.
func (f fault) with(p project, work func(line int)) {
	original := p.Read(f.file)
	before, after, isThere := strings.Cut(original, f.right)
	if !isThere {
		p.Fatalf("%s lacks %s", f.file, f.right)
	}
	p.Must(os.WriteFile(p.Path(f.file), []byte(before+f.wrong+after), 0o644))
	work(strings.Count(before, "\n") + 1)
	p.Must(os.WriteFile(p.Path(f.file), []byte(original), 0o644))
}

// facts returns what must survive of some output. It shares no code with the parsers.
func facts(printed string) (tests, messages, places []string) {
	printed = withoutColours(printed)
	find := func(patterns ...string) (found []string) {
		for _, pattern := range patterns {
			for _, parts := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(printed, -1) {
				found = append(found, strings.TrimSpace(parts[1]))
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(found)))
	}
	return find(`^ *test \S*?(\w+) \.\.\. FAILED$`, `^ *--- FAIL: (\S+)`, `^(?:FAILED|ERROR) \S*::(\w+)`, `^ FAIL .* > (.+)$`),
		find(`^error\[\w+\]: (.*)`, `panicked at .*\n(.+)`, `^panic: (.*?)(?: \[recovered.*)?$`, `^\S+\.go:\d+:\d+: (.*)`, `^E +(\S.*)`, `error TS\d+: (.*)`, `^(\w*Error: .*)`),
		find(`^error.*\n +--> (\S+)`, `panicked at (\S+):`, `^(\S+\.go:\d+):\d+: `, `^\t\S*/internal/(?:freelist|common)/(\S+\.go:\d+)`, `^(\S+\.py:\d+):`, `^(\S+\(\d+,\d+\)): error`, `^ ❯ .*?(src/\S+:\d+):\d+$`)
}

func missing(wanted []string, from string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(fact string) bool { return strings.Contains(from, fact) })
}

func report(b *testing.B, row string, figures map[string]float64) {
	b.Run(row, func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for unit, figure := range figures {
			b.ReportMetric(figure, unit)
		}
	})
}

// explain shows what a solver has read, with -v.
func explain(format string, args ...any) {
	if testing.Verbose() {
		fmt.Printf(format+"\n", args...)
	}
}
