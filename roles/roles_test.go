package roles

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

const header = "schema = 1\nname = \"demo\"\n"

func writeRole(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustLoad(t *testing.T, ref string) *Role {
	t.Helper()
	role, err := Load(ref)
	if err != nil {
		t.Fatal(err)
	}
	return role
}

func TestMistakesNameTheirPlaceAndFix(t *testing.T) {
	for manifest, want := range map[string]string{
		header + "[tools.fff]\nsource = \"npm:x\"\nvresion = \"1\"":         `:5:1: unknown key "vresion" in [tools.fff]; did you mean "version"?`,
		header + "tools.\"é\" = { source = \"npm:x\", mcp = { arg = [] } }": `:3:41: unknown key "arg" in [tools."é".mcp]; did you mean "args"?`,
		header + "  [imgae]": `:3:4: unknown key "imgae"; did you mean "image"?`,
		header + "[tools.a]\nsource = \"npm:x\"\nversion = 1.2":               `:5:1: tools.a.version takes a string in quotes, not 1.2`,
		header + "agents = \"claude\"":                                        `:3:1: agents takes a list in [brackets]`,
		header + "[[tools]]\nsource = \"npm:x\"":                              `:3:3: tools takes a table, not a list`,
		header + "[tools.a]\nsource = \"npm:x\"\nversion = \"^1.2\"":          `:5:1: the version "^1.2" is neither exact nor a constraint`,
		header + "[tools.a]\nbin = [\"a\"]":                                   `:3:8: [tools.a] has no source`,
		header + "[tools.a]\nsource = \"npm:x\"\nbin = [\"../a\"]":            `:5:1: "../a" must be a command's name`,
		header + "[tools.\"../a\"]\nsource = \"npm:x\"":                       `:3:8: the tool name "../a" must be`,
		header + "[tools.rg]\nsource = \"npm:x\"\n[routes]\nt = [\"rgg\"]":    `:6:1: the route for "t" names the unknown tool "rgg"; did you mean "rg"?`,
		header + "[env]\n\"A B\" = \"1\"":                                     `:4:1: "A B" cannot name an environment variable`,
		header + "[guidance]\nfile = \"gone.md\"":                             `:4:1: `,
		header + "[guidance]\nfile = \"../secret\"":                           `:4:1: "../secret" is outside the role's folder`,
		header + "extends = \"rust-bsae\"":                                    `:3:1: "rust-bsae" is neither a folder with a rolekit.toml nor an embedded role; did you mean "rust-base"?`,
		header + "extends = \".\"":                                            `:3:1: extending "." leads back here`,
		header + "description = “x”":                                          `:3:15: not valid TOML: U+201C '“' cannot stand here`,
		header + "name = \"again\"":                                           `:3:1: `,
		header + "x = " + strings.Repeat("[", 200) + strings.Repeat("]", 200): `:3:1: nested more than 100 deep`,
		header + "description = \"caf\xe9\"":                                  `:3:19: this is not UTF-8 text`,
		header + "description = \"open":                                       `:3:`,
		"name = \"demo\"":                                                     `:1:1: the key "schema" is missing`,
		"schema = 2\nfuture = true":                                           `:1:1: schema 2 is newer than this rolekit`,
		header + strings.Repeat("#\n", 1<<20):                                 `: 2097177 bytes is over the limit of 1 MiB`,
	} {
		_, err := Load(writeRole(t, manifestName, manifest))
		if err == nil || !strings.Contains(err.Error(), manifestName+want) {
			t.Errorf("%.90q\n got %v\nwant %s", manifest, err, want)
		}
	}
}

func TestManifestReadsAsPeopleSaveIt(t *testing.T) {
	const clean = header + "agents = [\"claude\"]\n[guidance]\nmax_tokens = 9\n[tools.a]\nsource = \"npm:x\"\nnotes = [\"\"\"two\nlines\"\"\"]\n"
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for name, text := range map[string]string{
		"clean": clean, "bom": "\xef\xbb\xbf" + clean, "crlf": strings.ReplaceAll(clean, "\n", "\r\n"), "utf-16": wide,
		"case": strings.NewReplacer("name", "Name", "claude", "Claude", "max_tokens", "Max-Tokens", "npm:", "NPM: ", "[tools", "[Tools").Replace(clean),
	} {
		role := mustLoad(t, writeRole(t, manifestName, text))
		tool := role.Tools["a"]
		if role.Name != "demo" || role.Agents[0] != "claude" || role.Guidance.MaxTokens != 9 || tool.Source != "npm:x" || tool.Notes[0] != "two\nlines" {
			t.Errorf("%s: read as %+v", name, role)
		}
	}
}

func TestExtendsMergesKeyByKey(t *testing.T) {
	dir := writeRole(t,
		"base/rolekit.toml", header+`retired = ["old"]
[tools.a]
source = "path:bin/a"
env = { X = "1", Y = "1" }
[tools.b]
source = "conda:b"
version = "1.0"
bin = ["bee"]
[tools.c]
source = "npm:c"
[routes]
one = ["c", "a"]`,
		"base/guidance.md", "from the base",
		"child/rolekit.toml", `schema = 1
name = "child"
extends = "../base"
without = ["c"]
retired = ["older"]
tools.a.env.Y = "2"
tools.b.source = "deb:b"
routes.first = ["b"]`,
		"child/guidance.md", "from the child")
	role := mustLoad(t, filepath.Join(dir, "child"))
	got := []any{
		role.Tools["a"].Env, role.Tools["a"].Path(), role.Tools["b"].Version, role.Tools["b"].Bin, len(role.Tools), role.Routes["one"],
		role.SortedJobs(), role.Retired, role.Prose()[0].Text, role.Prose()[1].Text, role.At("tools", "a", "source").String(),
	}
	want := []any{
		map[string]string{"X": "1", "Y": "2"}, filepath.Join(dir, "base/bin/a"), "", []string{"bee"}, 2, []string{"a"},
		[]string{"one", "first"}, []string{"old", "older"}, "from the base", "from the child", filepath.Join(dir, "base/rolekit.toml:5:1"),
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func TestVersions(t *testing.T) {
	releases := []string{"0.9.1", "0.10.2", "v1.2.0", "1.3.0-rc.1", "nightly"}
	for version, want := range map[string]string{"": "v1.2.0", "~> 0.9": "0.10.2", "~> 0.9.0": "0.9.1", "1.2.0": "v1.2.0", "1.3.0-rc.1": "1.3.0-rc.1", "> 2": ""} {
		if got, _ := (Tool{Version: version}).Newest(releases); got != want {
			t.Errorf("%q chose %q, want %q", version, got, want)
		}
	}
	for version, want := range map[string]bool{">= 1.95": true, "1.100.1": true, "1:1.100.1+dfsg1-1~bpo13+1": true, "~> 1.99.0": false} {
		if got := (Tool{Source: "deb:rustc", Version: version}).Allows("1:1.100.1+dfsg1-1~bpo13+1"); got != want {
			t.Errorf("%q allows the backport: %v", version, got)
		}
	}
}

func TestLockSurvivesAnyText(t *testing.T) {
	path := filepath.Join(t.TempDir(), lockName)
	text := rapid.Map(rapid.String(), func(s string) string { return "x" + strings.ReplaceAll(s, "\x00", "") })
	seeded.Check(t, func(rt *rapid.T) {
		pin := Pin{Name: text.Draw(rt, "name"), Version: text.Draw(rt, "version"), File: "a/b", SHA256: strings.Repeat("0a", 32)}
		lock := &Lock{Schema: 1, Tools: map[string]Entry{text.Draw(rt, "tool"): {
			Source: text.Draw(rt, "source"), Packages: []string{text.Draw(rt, "package")},
			Assets: map[string]string{"linux/arm64": text.Draw(rt, "asset")}, Files: map[Platform][]Pin{"linux/amd64": {pin, pin}},
		}}}
		if err := os.WriteFile(path, []byte(lock.String()), 0o644); err != nil {
			rt.Fatal(err)
		}
		if read, err := ReadLockFile(path); err != nil || !reflect.DeepEqual(read, lock) {
			rt.Fatalf("read %+v, %v from\n%s", read, err, lock)
		}
	})
}

func TestDamagedManifestNeverPanics(t *testing.T) {
	whole, _ := embedded.ReadFile("rust-base/rolekit.toml")
	dir := t.TempDir()
	seeded.Check(t, func(rt *rapid.T) {
		at := rapid.IntRange(0, len(whole)).Draw(rt, "at")
		junk := rapid.StringMatching(`[\[\]{}"=,.\n#a1]{0,3}`).Draw(rt, "junk")
		text := string(whole[:at]) + junk + string(whole[min(at+rapid.IntRange(0, 30).Draw(rt, "cut"), len(whole)):])
		if err := os.WriteFile(filepath.Join(dir, manifestName), []byte(text), 0o644); err != nil {
			rt.Fatal(err)
		}
		if _, err := Load(dir); err != nil && !strings.HasPrefix(err.Error(), filepath.Join(dir, manifestName)+":") {
			rt.Fatalf("the error names no place: %v", err)
		}
	})
}

func TestLockRefusesWhatIsNoPin(t *testing.T) {
	for pin, want := range map[string]string{
		`name = "a", file = "a", sha256 = "abc"`:                                  "must be 64 hex digits",
		`name = "a", file = "../a", sha256 = "` + strings.Repeat("a", 64) + `"`:   `have no ".."`,
		`name = "--flag", file = "a", sha256 = "` + strings.Repeat("a", 64) + `"`: "is not a package",
	} {
		dir := writeRole(t, lockName, "schema = 1\n[tools.a]\nfiles.\"linux/amd64\" = [{ "+pin+" }]")
		if _, err := ReadLockFile(filepath.Join(dir, lockName)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), lockName+":3:7") {
			t.Errorf("%s: %v", pin, err)
		}
	}
}

func TestEmbeddedLocksAreFreshAndNameNoAddress(t *testing.T) {
	for _, name := range Embedded() {
		role := mustLoad(t, name)
		lock, err := role.ReadLock()
		if err != nil {
			t.Fatal(err)
		}
		for _, tool := range role.Tools {
			if reason := tool.Stale(lock.Tools[tool.Name]); reason != "" && tool.Scheme() != "builtin" {
				t.Errorf("%s: %s: %s", name, tool.Name, reason)
			}
		}
		if strings.Contains(lock.String(), "://") {
			t.Errorf("the lock of %s holds an address", name)
		}
	}
}
