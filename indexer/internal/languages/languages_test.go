package languages_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/syntax"
	"rolekit/indexer/internal/testindex"
	"rolekit/internal/seeded"
)

// eachLanguage runs a test on every language's fixture. A language without one fails.
func eachLanguage(t *testing.T, test func(t *testing.T, files map[string]string)) {
	for _, language := range languages.All() {
		t.Run(language.Name, func(t *testing.T) {
			archive, err := os.ReadFile("testdata/" + language.Name + ".txtar")
			if err != nil {
				t.Fatal(err)
			}
			test(t, testindex.Files(string(archive)))
		})
	}
}

// marks returns the words after "->" in the comment that ends a line, by "path:line".
func marks(files map[string]string) map[string][]string {
	marked, comment := map[string][]string{}, regexp.MustCompile(`(?://|#) -> (.*)`)
	for name, content := range files {
		for i, line := range strings.Split(content, "\n") {
			if found := comment.FindStringSubmatch(line); found != nil {
				marked[fmt.Sprintf("%s:%d", name, i+1)] = strings.Fields(found[1])
			}
		}
	}
	return marked
}

// A mark NAME is a call of NAME, and there may be no other calls. Kind=NAME is another edge that must be there.
func TestEdgesReachTheRightDefinition(t *testing.T) {
	eachLanguage(t, func(t *testing.T, files map[string]string) {
		wanted := marks(files)
		for _, edge := range testindex.New(t, files).Dump().Edges {
			at := fmt.Sprintf("%s:%d", edge.Path, edge.Line)
			i := slices.IndexFunc(wanted[at], func(mark string) bool {
				kind, name, hasKind := strings.Cut(mark, "=")
				if !hasKind {
					kind, name = "Calls", mark
				}
				return kind == edge.Kind.String() && (edge.Target == name || strings.HasSuffix(edge.Target, "."+name) || strings.HasSuffix(edge.Target, "::"+name))
			})
			if i >= 0 {
				wanted[at] = slices.Delete(wanted[at], i, i+1)
			} else if edge.Kind == graph.Calls {
				t.Errorf("%s: a wrong edge to %s", at, edge.Target)
			}
		}
		for at, missing := range wanted {
			if missing = slices.DeleteFunc(missing, func(mark string) bool { return mark == "dead" }); len(missing) > 0 {
				t.Errorf("%s: no edge to %s", at, missing)
			}
		}
	})
}

func TestTheFixturesHaveEveryKindOfNodeAndEdge(t *testing.T) {
	seen := map[string]bool{graph.Contains.String(): true} // a node's Parent stands for it
	eachLanguage(t, func(t *testing.T, files map[string]string) {
		w := testindex.New(t, files)
		for _, edge := range w.Dump().Edges {
			seen[edge.Kind.String()] = true
		}
		for _, class := range graph.ClassNames() {
			seen[class] = seen[class] || len(testindex.Ask(w, (*query.Source).Filter, query.Request{Kind: class}).Symbols) > 0
		}
	})
	for _, kind := range append(graph.ClassNames(), graph.EdgeKindNames()...) {
		if !seen[kind] {
			t.Errorf("no %s", kind)
		}
	}
}

func TestOnlyWhatIsMarkedIsDead(t *testing.T) {
	eachLanguage(t, func(t *testing.T, files map[string]string) {
		var got, want []string
		for at, words := range marks(files) {
			if slices.Contains(words, "dead") {
				want = append(want, at)
			}
		}
		answer := testindex.Ask(testindex.New(t, files), (*query.Source).Dead, query.Request{})
		for _, symbol := range answer.Symbols {
			got = append(got, fmt.Sprintf("%s:%d", symbol.Path, symbol.Line))
		}
		if slices.Sort(want); len(want) == 0 || !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("got\n%swant %s", answer, want)
		}
	})
}

func TestLineEndsAndEncodingChangeNothing(t *testing.T) {
	eachLanguage(t, func(t *testing.T, files map[string]string) {
		w := testindex.New(t, files)
		clean := w.Dump()
		for name, content := range files {
			w.Write(name, "\ufeff"+strings.ReplaceAll(content, "\n", "\r\n"))
		}
		if w.Fresh().Dump().String() != clean.String() {
			t.Error("the index differs with a BOM and CRLF")
		}
	})
}

// The indexer recovers from a panic, so this calls the extractor itself.
func TestMangledCodeGivesSoundFacts(t *testing.T) {
	eachLanguage(t, func(t *testing.T, files map[string]string) {
		all, parser := languages.All(), syntax.NewParser(t.Context())
		defer parser.Close()
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return all.For(name) == nil || files[name] == "" })
		seeded.Check(t, func(rt *rapid.T) {
			name := rapid.SampledFrom(names).Draw(rt, "file")
			text := files[name]
			for range rapid.IntRange(1, 6).Draw(rt, "cuts") {
				at := rapid.IntRange(0, len(text)).Draw(rt, "at")
				text = text[:at] + rapid.SampledFrom([]string{"", "{", ")", "<", "\"", ".", "\n", "\xff"}).Draw(rt, "junk") + text[min(at+rapid.IntRange(0, 20).Draw(rt, "gap"), len(text)):]
			}
			facts, err := all.Read(parser, name, []byte(text))
			if err != nil {
				rt.Fatal(err)
			}
			isTaken := map[graph.Key]bool{}
			for i, symbol := range facts.Symbols {
				detail := facts.Details[i]
				if isTaken[symbol.Key] || symbol.Name == "" || i > 0 && int(symbol.Parent) >= i || detail.Line < 1 || detail.EndLine < detail.Line || detail.EndLine > strings.Count(text, "\n")+1 {
					rt.Fatalf("%+v %+v in\n%s", symbol, detail, text)
				}
				isTaken[symbol.Key] = true
			}
		})
	})
}
