package live_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/testindex"
	"rolekit/internal/seeded"
)

// The edits start from each language's fixture, where nearly every line takes part in resolving another.
func TestIndexEqualsAFreshOneAfterAnyEdits(t *testing.T) {
	for _, language := range languages.All() {
		t.Run(language.Name, func(t *testing.T) {
			t.Parallel()
			archive, err := os.ReadFile("../languages/testdata/" + language.Name + ".txtar")
			if err != nil {
				t.Fatal(err)
			}
			files := testindex.Files(string(archive))
			seeded.Check(t, func(rt *rapid.T) {
				w := testindex.New(t, files)
				defer w.Close()
				if w.Failer = rt; rapid.Bool().Draw(rt, "watched") {
					defer w.Follow(t.Context())()
				}
				w.Dump()
				for range rapid.IntRange(1, 4).Draw(rt, "rounds") {
					for range rapid.IntRange(1, 2).Draw(rt, "edits") {
						edit(rt, w, files)
					}
					w.Dump()
				}
				expectFresh(w)
			})
		})
	}
}

func expectFresh(w *testindex.Workspace) {
	w.Helper()
	fresh := w.Fresh()
	defer fresh.Close()
	got, want := w.Dump().Records, fresh.Dump().Records
	only := func(these, others []string) []string {
		return slices.DeleteFunc(slices.Clone(these), func(record string) bool { return slices.Contains(others, record) })
	}
	if !slices.Equal(got, want) {
		w.Fatalf("stale:\n%s\nmissing:\n%s", only(got, want), only(want, got))
	}
}

func edit(t *rapid.T, w *testindex.Workspace, original map[string]string) {
	names := slices.Sorted(maps.Keys(original))
	name, other := rapid.SampledFrom(names).Draw(t, "file"), rapid.SampledFrom(names).Draw(t, "other")
	content, _ := os.ReadFile(w.File(name))
	lines := strings.SplitAfter(string(content), "\n")
	line := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
	words := regexp.MustCompile(`\w+`).FindAllString(regexp.MustCompile(`(//|#) .*`).ReplaceAllString(original[name], ""), -1)
	switch rapid.SampledFrom([]string{"cut", "cut", "paste", "word", "word", "word", "restore", "delete", "rename", "folder", "ignore"}).Draw(t, "edit") {
	case "cut":
		w.Write(name, strings.Join(slices.Delete(lines, line, line+1), ""))
	case "paste":
		w.Write(name, strings.Join(slices.Insert(lines, line, rapid.SampledFrom(strings.SplitAfter(original[other], "\n")).Draw(t, "pasted")), ""))
	case "word":
		old := regexp.MustCompile(`\b` + rapid.SampledFrom(words).Draw(t, "old") + `\b`)
		w.Write(name, old.ReplaceAllString(string(content), rapid.SampledFrom(words).Draw(t, "new")))
	case "restore":
		w.Write(name, original[name])
	case "delete":
		_ = os.Remove(w.File(name)) // it may be gone already
	case "rename":
		_ = os.Rename(w.File(name), filepath.Join(filepath.Dir(w.File(other)), "moved"+filepath.Ext(name)))
		_ = os.Rename(w.File(other), w.File(name))
	case "folder":
		if dir := filepath.Dir(name); dir != "." {
			_ = os.Rename(w.File(dir), w.File(dir+"2"))
		}
	case "ignore":
		w.Write(".gitignore", strings.Split(name, "/")[line%(strings.Count(name, "/")+1)])
	}
}
