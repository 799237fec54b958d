package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"rolekit/e2e/testbed"
)

// writeZoo puts one of the workspaces of testdata/compilers.txtar in "my zoo".
func writeZoo(b *testbed.Bed, language, marks string) {
	archive, err := txtar.ParseFile("testdata/compilers.txtar")
	b.Must(err)
	for _, file := range archive.Files {
		if name, ok := strings.CutPrefix(file.Name, language+"/"); ok {
			b.Write("my zoo/"+name, strings.ReplaceAll(string(file.Data), "@MARKS@", marks))
		}
	}
}

func newZoo(t *testing.T, language string) *testbed.Bed {
	b := testbed.New(t)
	writeZoo(b, language, b.Path("marks"))
	b.Must(os.Mkdir(b.Path("marks"), 0o755))
	b.Setenv("ROLEINDEX_COMPILERS_ENABLED=true")
	return b
}

const inZoo = "cd 'my zoo'; "

// confirmedCallers returns the last names of those that a compiler stands behind.
func confirmedCallers(b *testbed.Bed, name string) (callers []string) {
	b.Helper()
	for _, site := range testbed.Decode[struct {
		Callers []struct {
			Caller    string
			Confirmed bool
		}
	}](b.Run(inZoo + "roleindex callers --json " + name)).Callers {
		if site.Confirmed {
			callers = append(callers, site.Caller[strings.LastIndexAny(site.Caller, ".:")+1:])
		}
	}
	return callers
}

func expectConfirmed(b *testbed.Bed, name string, callers ...string) {
	b.Helper()
	if got := confirmedCallers(b, name); !slices.Equal(got, callers) {
		b.Fatalf("the confirmed callers of %s are %q, and not %q", name, got, callers)
	}
}

func TestCompilersReplaceGuessesAndRunNothingOfTheWorkspace(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ language, program, use, other string }{
		{"go", "gopls", "use.go", "other.go"},
		{"typescript", "tsc", "use.ts", "other.js"},
		{"csharp", "dotnet", "Use/Use.cs", "other.cs"},
		{"python", "pyright-langserver", "use.py", "other.py"},
	} {
		t.Run(c.language, func(t *testing.T) {
			t.Parallel()
			b := newZoo(t, c.language)
			b.Write("my zoo/"+c.use, "\ufeff"+strings.ReplaceAll(b.Read("my zoo/"+c.use), "\n", "\r\n"))
			b.Write("spies/"+c.program, "#!/bin/bash\nexec "+strings.TrimSpace(b.Run("command -v "+c.program).Stdout)+` "$@" < <(tee -a `+b.Path("asked")+")\n")
			for _, helper := range []string{"npm", "pkg-config", "python", "python3"} {
				b.Write("spies/"+helper, "#!/bin/sh\ntouch "+b.Path("marks/"+helper))
			}
			b.Setenv("PATH="+b.Path("my zoo/node_modules/.bin")+":"+b.Path("spies")+":"+os.Getenv("PATH"), "PYTHONPATH="+b.Path("my zoo"))
			before := b.Snapshot("my zoo")

			b.Run(inZoo+"roleindex callers Dog.speak").Says(".easy\n", "!.hard\n", "1 unresolved")
			expectConfirmed(b, "Dog.speak")
			b.Run(inZoo+"roleindex index --wait").Says(c.program+" has confirmed", " files\n", "!files;")
			expectConfirmed(b, "Dog.speak", "easy", "hard")
			b.Run(inZoo+"roleindex callers Cat.speak").Says("no known callers", "!unresolved")
			b.Run(inZoo+"roleindex implementations Animal.speak --json").Says(`Dog.speak"`, `"confirmed": true`, `!"confirmed": false`, "!Cat")
			if left := b.Run("ls marks").Stdout; left != "" || b.Snapshot("my zoo") != before {
				t.Fatalf("the workspace has changed, or had these run:\n%s", left)
			}

			b.Run("sed -i s/easy/plain/ 'my zoo/" + c.use + "'; rm asked")
			b.Run(inZoo+"roleindex callers Dog.speak").Says(".plain\n", "[1 unconfirmed until")
			b.Run(inZoo + "roleindex callers alone").Says("!unconfirmed")
			expectConfirmed(b, "alone", "alone")
			b.Run(inZoo+"roleindex index --wait; cat ../asked").Says(c.use, "!"+c.other)
			expectConfirmed(b, "Dog.speak", "plain", "hard")

			// Only the compiler's edge leads from `hard` to the method, and it must go with it.
			b.Run(inZoo+`sed -i s/speak/bark/ $(rg -l Cat); roleindex callees hard`).Says("!speak", "!bark")
			b.Run(inZoo + "roleindex health").Says("!damaged")
		})
	}
}

// rustAnalyzerWork runs in the-architect, on the Rust zoo. Safe mode is then turned off, to show that the traps work.
const rustAnalyzerWork = `set -e; mkdir marks
roleindex callers Dog::speak | sed 's/^/guessed /'
RUSTC_WRAPPER=$PWD/wrapper roleindex index --wait; roleindex health; roleindex callers Dog::speak | sed 's/^/safe /'
echo "safe mode left:" $(ls marks; ls -d target Cargo.lock 2>/dev/null).
ROLEINDEX_INDEXING_SAFE_MODE=false roleindex index --wait; echo "without it:" $(ls marks).
rust-analyzer scip . --output index.scip; export XDG_CACHE_HOME=/tmp/fresh
roleindex import index.scip; roleindex callers Dog::speak | sed 's/^/imported /'
sed -i '1i // a new line' src/lib.rs; roleindex import index.scip`

func checkRustAnalyzer(b *testbed.Bed) {
	writeZoo(b, "rust", "/workspace/marks")
	b.Write("analyze", rustAnalyzerWork)
	b.Run(inZoo+"rolekit run "+architect+` --engine bwrap -- bash -c "$(cat ../analyze)"`).Says(
		"guessed src/lib.rs:7 zoo::easy", "!guessed src/lib.rs:8", "rust-analyzer has confirmed 3 of 3 files", "safe src/lib.rs:8 zoo::hard",
		"roleindex.toml:1:1: indexing.safe_mode is ignored", "safe mode left: .", "without it: build-script proc-macro wrapper.",
		"imported 3 files from rust-analyzer", "imported src/lib.rs:8 zoo::hard", "left out 1 that have changed since: src/lib.rs")
}

func TestAFailingCompilerLeavesTheGuesses(t *testing.T) {
	t.Parallel()
	const child = `sleep 600 & echo $! >"$PIDS"; `
	for name, c := range map[string]struct{ script, setting, reason string }{
		"missing":   {"", "A=", "it is not on PATH"},
		"crashing":  {child + "echo out of luck >&2; exit 3", "A=", "exit status 3: out of luck"},
		"babbling":  {child + `printf "Content-Length: x\r\n\r\n"; wait`, "A=", "it has to be gopls"},
		"hanging":   {child + "wait", "ROLEINDEX_COMPILERS_TIMEOUT_SECONDS=1", "stopped after 1s; raise compilers.timeout_seconds"},
		"devouring": {child + "(head -c 200M /dev/zero; sleep 600) | tail -c 200M", "ROLEINDEX_COMPILERS_MAX_MEMORY_MB=50", "stopped at 50 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newZoo(t, "go")
			if b.Write("bin/other", ""); c.script != "" {
				b.Write("bin/gopls", "#!/bin/sh\nPATH=/usr/bin:/bin; "+c.script)
			}
			b.Setenv("PIDS="+b.Path("pids"), c.setting)
			b.Run(inZoo + "PATH=../bin:" + b.Path("bin") + " " + testbed.Checkout("bin/roleindex") + " index --wait")
			b.Run(inZoo+"roleindex health").Says("gopls has confirmed 0 of 4 files", c.reason)
			b.Run(inZoo+"roleindex callers Dog.speak").Says("zoo.easy", "!unconfirmed")
			eventually(b, func() bool {
				return b.Run(`grep -s State "/proc/$(cat pids)/status" | grep -v zombie || true`).Stdout == ""
			})
			b.Run("find cache -name '*.go'").Says("!zoo.go")
		})
	}
}

func eventually(b *testbed.Bed, isDone func() bool) {
	b.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !isDone(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatal("it did not happen")
		}
	}
}

func TestAServerCompilesBehindItsAnswers(t *testing.T) {
	t.Parallel()
	b := newZoo(t, "typescript")
	// The compiler starts only once the server has answered without it.
	b.Write("gate/tsc", "#!/bin/sh\necho $$ >"+b.Path("pid")+"; until [ -e "+b.Path("open")+" ]; do sleep 0.1; done; exec "+testbed.Checkout(".tools/bin/tsc")+` "$@"`)
	b.Setenv("ROLEINDEX_INDEXING_WRITE_DEBOUNCE_MS=10", "PATH="+b.Path("gate")+":"+os.Getenv("PATH"))
	server := b.Connect(b.Command("roleindex", "serve", "my zoo"))
	hasCaller := func(name string) func() bool {
		return func() bool { return strings.HasSuffix(server.Call("callers", "name", "Dog.speak").Stdout, name+"\n") }
	}
	eventually(b, func() bool { return b.Run("cat pid || true").Stdout != "" })
	server.Call("callers", "name", "Dog.speak").Says("use.easy", "!use.hard")
	b.Write("open", "")
	eventually(b, hasCaller("use.hard"))
	eventually(b, func() bool { return b.Run("ls -d /proc/$(cat pid) || true").Stdout == "" })
	b.Run("sed -i s/hard/harder/ 'my zoo/use.ts'")
	eventually(b, hasCaller("use.harder"))
}
