package indexer

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

func write(t rapid.TB, root, name, content string) {
	path := filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func newIndex(t *testing.T, files map[string]string) *Index {
	index := &Index{root: t.TempDir(), dir: t.TempDir()}
	for name, content := range files {
		write(t, index.root, name, content)
	}
	return index
}

func callersOf(t *testing.T, index *Index, name string) (places []string) {
	answer, err := index.Callers(t.Context(), name, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, site := range answer.Callers {
		places = append(places, fmt.Sprintf("%s:%d", site.Path, site.Line))
	}
	return places
}

// In the fixture, "// -> NAME" marks each line that calls NAME. No other line may.
func TestCallsReachTheRightDefinition(t *testing.T) {
	fixture, err := txtar.ParseFile("testdata/calls.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files, want := map[string]string{}, map[string][]string{}
	for _, file := range fixture.Files {
		files[file.Name] = string(file.Data)
		for i, line := range strings.Split(string(file.Data), "\n") {
			_, names, _ := strings.Cut(line, "// -> ")
			for name := range strings.FieldsSeq(names) {
				want[name] = append(want[name], fmt.Sprintf("%s:%d", file.Name, i+1))
			}
		}
	}
	index := newIndex(t, files)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if got := callersOf(t, index, name); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want[name]))) {
			t.Errorf("%s\n got %v\nwant %v", name, got, want[name])
		}
	}
	if answer, _ := index.Callers(t.Context(), "A::m", 0); answer.Unresolved != 4 {
		t.Errorf("the calls that might reach A::m: %+v", answer.Possible)
	}
	if answer, _ := index.Callers(t.Context(), "m", 0); len(answer.Candidates) != 5 {
		t.Errorf("an ambiguous name gave %s", answer)
	}
}

func TestIndexEqualsAFreshOneAfterAnyEdits(t *testing.T) {
	contents := []string{"mod a; mod b; fn top() { a::f(); b::f(); }", "pub fn f() {}", "pub fn g() {}", "pub use crate::a::*;", "pub fn f() { crate::b::f( }"}
	seeded.Check(t, func(rt *rapid.T) {
		index := newIndex(t, map[string]string{"lib.rs": contents[0]})
		for range 3 {
			name := rapid.SampledFrom([]string{"a.rs", "b.rs", "lib.rs"}).Draw(rt, "file")
			switch rapid.IntRange(0, 4).Draw(rt, "edit") {
			case 0:
				_ = os.Remove(filepath.Join(index.root, name))
			case 1:
				_ = os.Rename(filepath.Join(index.root, "a.rs"), filepath.Join(index.root, name))
			default:
				write(rt, index.root, name, rapid.SampledFrom(contents).Draw(rt, "content"))
			}
			if _, err := index.Refresh(t.Context()); err != nil {
				rt.Fatal(err)
			}
		}
		fresh := &Index{root: index.root, dir: t.TempDir()}
		for _, name := range []string{"f", "a::f"} {
			got, _ := index.Callers(t.Context(), name, 0)
			if want, err := fresh.Callers(t.Context(), name, 0); err != nil || got.String() != want.String() {
				rt.Fatalf("got\n%s\nwant\n%s%v", got, want, err)
			}
		}
	})
}

func TestOddFilesAreIndexedOrSkipped(t *testing.T) {
	index := newIndex(t, map[string]string{
		"bom.rs": "\ufefffn found() {}\r\n", "wide.rs": "\xff\xfef\x00n\x00 \x00f\x00o\x00u\x00n\x00d\x00(\x00)\x00;\x00",
		"broken.rs": "fn broken( {{ }}\nfn found() {}", "a b'é.rs": "fn found() {}",
		"deep.rs":   "fn found() {" + strings.Repeat("(", 50_000) + strings.Repeat(")", 50_000) + "}",
		"cycle.rs":  "mod cycle; use a::*; use b as a; use a as b; type T = U; type U = T; fn found(t: T) { t.m(); a::f(); }",
		"binary.rs": "fn found() {}\x00", "huge.rs": strings.Repeat(" ", maxSourceSize+1),
		".gitignore": "/ignored/\r\n*.gen.rs\n!kept.gen.rs", "ignored/a.rs": "fn found() {}", "a.gen.rs": "fn found() {}", "kept.gen.rs": "fn found() {}",
		"target/CACHEDIR.TAG": "", "target/a.rs": "fn found() {}",
	})
	outside := t.TempDir()
	write(t, outside, "a.rs", "fn found() {}")
	for name, target := range map[string]string{"loop": ".", "out": outside, "out.rs": outside + "/a.rs"} {
		if err := os.Symlink(target, filepath.Join(index.root, name)); err != nil {
			t.Fatal(err)
		}
	}
	status, err := index.Refresh(t.Context())
	if err != nil || !slices.Equal(slices.Sorted(maps.Keys(status.Skipped)), []string{"binary.rs", "huge.rs"}) {
		t.Fatalf("%s%v", status, err)
	}
	var paths []string
	answer, _ := index.Lookup(t.Context(), "found", 0)
	for _, symbol := range answer.Symbols {
		paths = append(paths, symbol.Path)
	}
	if want := []string{"a b'é.rs", "bom.rs", "broken.rs", "cycle.rs", "deep.rs", "kept.gen.rs", "wide.rs"}; !slices.Equal(paths, want) {
		t.Errorf("found in %q", paths)
	}
	for _, name := range []string{"out.rs", outside + "/a.rs", "../" + filepath.Base(outside) + "/a.rs"} {
		if outline, err := index.Outline(t.Context(), name, 0); err == nil {
			t.Errorf("%s is outside the root, and gave %s", name, outline)
		}
	}
}

func TestManyUsersShareOneIndexAndMendIt(t *testing.T) {
	index := newIndex(t, map[string]string{"lib.rs": "fn f() {}\nfn g() {\n" + strings.Repeat("f();\n", 60) + "}"})
	write(t, index.dir, "index.db", strings.Repeat("not a database", 1000))
	var group sync.WaitGroup
	for range 12 {
		group.Go(func() {
			if answer, err := index.Callers(t.Context(), "lib.rs:1", 0); err != nil || !strings.HasSuffix(answer.String(), "lib.rs:52 lib::g\n[10 more; cursor 50]\n") {
				t.Errorf("%s%v", answer, err)
			}
		})
	}
	group.Wait()
	if status, err := index.Refresh(t.Context()); err != nil || status.Parsed != 0 || status.Calls != 60 {
		t.Errorf("%s%v", status, err)
	}
}
