package e2e

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"rolekit/e2e/testbed"
)

// shortened runs a line under `roleindex run`, and ends the test unless it gives a way back to a longer original.
func shortened(b *testbed.Bed, code int, line string) (short, original testbed.Result) {
	b.Helper()
	short = b.Expect(code, b.Command("sh", "-c", "roleindex run -- "+line+" 2>&1"))
	original = b.Run(regexp.MustCompile(`roleindex recall \w+\n$`).FindString(short.Says("roleindex recall").Stdout))
	if len(short.Stdout) >= len(original.Stdout) {
		b.Fatalf("%s is no shorter:\n%s", line, short.Stdout)
	}
	return short, original
}

func TestRealToolsOutputIsShortenedAndKeepsItsFailures(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	projects, err := txtar.ParseFile("testdata/failing.txtar")
	b.Must(err)
	for _, file := range projects.Files {
		b.Write(file.Name, string(file.Data))
	}
	b.Must(os.Symlink(testbed.Checkout(".tools/node_modules"), b.Path("node_modules")))
	b.Setenv("GOCACHE="+strings.TrimSpace(b.Run("env -u XDG_CACHE_HOME go env GOCACHE").Stdout), "RUST_BACKTRACE=1", "PATH="+os.Getenv("PATH")+":"+b.Path("node_modules/.bin"))
	rust, golang := []string{"tests::adds_tax", "src/lib.rs:8:", "tax is missing", "left: 3"}, []string{"--- FAIL: TestTax/two", "shop_test.go:16: got 3", "index out of range", "shop_test.go:21"}
	python, script := []string{"test_shop.py::test_tax[2]", "test_shop.py:10:", "assert 3 == 4", "RuntimeError: no database"}, []string{"cart > adds tax", "shop.test.js:5:", `+   "total": 3`, "2 passed"}
	for _, c := range []struct {
		line  string
		code  int
		kept  []string
		noise string
	}{
		{"cargo clippy", 0, []string{"src/lib.rs:2:5: warning: unneeded `return`", "clippy::needless_return"}, "for further information"},
		{"cargo test --lib", 101, rust, "error_is_reported"},
		{"cargo nextest run --lib --no-fail-fast", 100, rust, "error_is_reported"},
		{"cargo build --example broken", 101, []string{"examples/broken.rs:2:18: error[E0308]: mismatched types", "expected `u32`, found `&str`", "cannot find value `nope`"}, "rustc --explain"},
		{"go test -v .", 1, golang, "TestErrors"},
		{"go test -json .", 1, golang, "TestErrors"},
		{"make -s", 2, golang, "TestErrors"},
		{"pytest", 1, python, "rootdir"},
		{"python -m pytest -v --tb=short", 1, python, "test_errors PASSED"},
		{"pytest --doctest-glob=sums.txt", 1, []string{"Expected:\n    42\nGot:\n    41\n"}, "rootdir"},
		{"vitest run --reporter=verbose", 1, script, "throws an error"},
		{"tsc --noEmit --pretty shop.ts", 2, []string{"shop.ts:1:7 shop.ts:2:7: error TS2322: Type 'string'", "shop.ts:3:1: error TS2304"}, "~"},
	} {
		b.Step(c.line, func(b *testbed.Bed) {
			short, original := shortened(b, c.code, c.line)
			short.Says(c.kept...).Says("!" + c.noise)
			original.Says(c.noise)
		})
	}
}

func TestGitsOutputIsShortened(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Run(`git init -q; printf 'cache\nstate\n' >.git/info/exclude
		for i in 1 2 3 4 5; do seq -f 'line number %g' 50 >f$i; git add .; git -c user.name=Ann -c user.email=a commit -qm "Add f$i" -m 'The reason.'; done
		sed -i 's/number 25/changed/' f1 f2; git add f2; git mv f3 g3; touch new`)
	for line, want := range map[string][]string{
		"git status":    {"Staged:\nM f2\nR f3 -> g3\nNot staged:\nM f1\nUntracked:\nnew\n", "!git restore"},
		"git log":       {"<Ann> 20", " Add f1\n", "!The reason"},
		"git diff HEAD": {"=== f1\n@@ 24 line number 21\n line number 24\n-line number 25\n+line changed\n line number 26\n=== f2", "=== f3 -> g3"},
	} {
		short, original := shortened(b, 0, line)
		if short.Says(want...); original.Stdout != b.Run(line).Stdout {
			t.Errorf("%s does not come back as it was", line)
		}
	}
}

func TestGhsOutputIsShortened(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	pull := object{
		"number": 7, "title": "Add tax", "state": "OPEN", "headRefName": "tax", "createdAt": "2026-12-01T10:11:12Z", "author": object{"login": "ann"},
		"body": "<!-- Please say what this changes, why it does, and how it was tested. Link the issue that it closes. -->\n\nAdds the tax.\n",
	}
	check := func(name, conclusion string) object {
		return object{"__typename": "CheckRun", "name": name, "status": "COMPLETED", "conclusion": conclusion, "detailsUrl": "https://code.example/a/shop/actions/runs/1234567890/job/" + name}
	}
	checks := object{"nodes": []object{check("lint", "SUCCESS"), check("docs", "SUCCESS"), check("test", "FAILURE")}}
	answer := func(path, query string) []byte {
		switch {
		case !strings.HasSuffix(path, "/graphql"):
			return testbed.JSON(slices.Repeat([]object{{"name": "bug", "color": "d73a4a", "description": nil}}, 12))
		case strings.Contains(query, "PullRequestByNumber"):
			return testbed.JSON(object{"data": object{"repository": object{"pullRequest": pull}}})
		case strings.Contains(query, "PullRequestStatusChecks"):
			commit := object{"commit": object{"statusCheckRollup": object{"contexts": checks}}}
			return testbed.JSON(object{"data": object{"node": object{"statusCheckRollup": object{"nodes": []object{commit}}}}})
		}
		return []byte(`{"data": {}}`)
	}
	socket, err := (&net.ListenConfig{}).Listen(t.Context(), "unix", b.Path("gh"))
	b.Must(err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		query, _ := io.ReadAll(r.Body)
		_, _ = w.Write(answer(r.URL.Path, string(query)))
	}))
	_, server.Listener = server.Listener.Close(), socket
	server.Start()
	defer server.Close()
	b.Write("config/gh/config.yml", "version: 1\nhttp_unix_socket: "+b.Path("gh")+"\n")
	b.Setenv("GH_TOKEN=none", "GH_REPO=a/shop", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "DO_NOT_TRACK=1")
	short, _ := shortened(b, 0, "gh pr view 7")
	short.Says("title:\tAdd tax\n", "Adds the tax.", "!labels:", "!Please say")
	short, _ = shortened(b, 1, "gh pr checks 7")
	short.Says("test\tfail", "2 passed", "!lint")
	short, _ = shortened(b, 0, "gh api repos/a/shop/labels")
	short.Says("\"color\",\"description\",\"name\"\n\"d73a4a\",null,\"bug\"\n")
}
