package query_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/testindex"
	"rolekit/internal/seeded"
	"rolekit/internal/tokens"
)

func TestSearchSplitsNamesAndReadsDocs(t *testing.T) {
	w := newShop(t)
	w.Write("web.ts", "export function parseHTTPHeader() {}\nexport function parse() {}")
	for text, want := range map[string]string{
		"http header": "parseHTTPHeader", "parse_http_header": "parseHTTPHeader", "parse": "parse", "grandTotal": "grand_total",
		"amount due": "grand_total", "rounding": "round_cents", "subt": "subtotal", `NEAR("cents" OR) -x* ^`: "round_cents",
	} {
		if found := testindex.Ask(w, (*source).Search, about(text)); len(found.Symbols) == 0 || found.Symbols[0].Name != want {
			t.Errorf("%s gave\n%s", text, found)
		}
	}
	testindex.Expect(w, (*source).Search, query.Request{Subject: "cart", Kind: "struct", Path: "src/*.rs", Limit: 1},
		"src/cart.rs:5 shop::cart::Cart: pub struct Cart", "[1 more; cursor 1]")
}

func TestTextComesDefinitionsFirstAndThenByUse(t *testing.T) {
	w := committedShop(t)
	places := func() (all []string) {
		for _, match := range testindex.Ask(w, (*source).FindText, about("subtotal")).Matches {
			all = append(all, match.Path[:1])
		}
		return all
	}
	expect := func(want string) {
		t.Helper()
		if got := strings.Join(places(), ""); got != want {
			t.Fatalf("the files start with %s, and not %s", got, want)
		}
	}
	expect("sdst")
	testindex.Ask(w, (*source).Read, about("tests/checkout.rs"))
	expect("stds")
	w.Replace("src/cart.rs", "Hidden", "Secret")
	expect("sstd")
	testindex.Expect(w, (*source).FindText, about("THE SUBTOTAL"), "docs/Pricing Notes.md:1 The subtotal has no tax.", "[in another case]")
	if _, err := live.Ask(t.Context(), w.Index, (*source).FindRegexp, about("apply(")); err == nil {
		t.Error("a broken expression was taken")
	}
}

func TestTextSearchAgreesWithAPlainScan(t *testing.T) {
	w := testindex.New(t, nil)
	seeded.Check(t, func(rt *rapid.T) {
		w.Failer = rt
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"abc", "ABC", "bcd", "é", "É", " ", "\n", "x.y", "xzy"}), 0, 30).Draw(rt, "text"), "")
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"abc", "bcd", "(abc|xzy)", "(bcd)?", "(?:abc)+", "(?i:abc)", "(?i:é)", "x.y", `\b`, "^", "$", " *", "|"}), 1, 4).Draw(rt, "pattern")
		pattern := strings.Join(parts, "")
		w.Write("a.txt", text)
		found := testindex.Ask(w, (*source).FindRegexp, about(pattern))
		if found.IsFolded {
			pattern = "(?i)" + pattern
		}
		var got, want []int
		for _, match := range found.Matches {
			got = append(got, match.Line)
		}
		for i, line := range slices.Collect(strings.Lines(text)) {
			if regexp.MustCompile(pattern).MatchString(strings.TrimSuffix(line, "\n")) {
				want = append(want, i+1)
			}
		}
		if !slices.Equal(got, want) {
			rt.Fatalf("%q in %q: lines %d, and not %d", pattern, text, got, want)
		}
	})
}

func TestPathsAreFoundDespiteTypos(t *testing.T) {
	w := newShop(t)
	for text, want := range map[string]string{
		"cart": "src/cart.rs", "crat.rs": "src/cart.rs", "tests chekout": "tests/checkout.rs", "pricing": "docs/Pricing Notes.md", "chkt": "tests/checkout.rs", "*.md": "docs/Pricing Notes.md",
	} {
		if found := testindex.Ask(w, (*source).FindFiles, about(text)); len(found.Entries) == 0 || found.Entries[0].Path != want {
			t.Errorf("%s gave\n%s", text, found)
		}
	}
	testindex.Expect(w, (*source).FindFiles, about("zebra"), "no files")
	testindex.Expect(w, (*source).List, query.Request{}, "Cargo.toml", "docs/ 1", "src/ 3", "tests/ 1")
}

func TestReadingStaysInsideTheRoot(t *testing.T) {
	w, outside := newShop(t), testindex.New(t, map[string]string{"a.rs": "fn secret() {}"})
	w.Write(".hidden", "inside\n")
	w.Shell("mkfifo pipe; ln -s " + outside.Root + " out; ln -s " + outside.File("a.rs") + " out.rs; ln -s " + w.File(".hidden") + " in")
	testindex.Expect(w, (*source).Read, about("Cart"), "src/cart.rs:4-5", "#[derive(Default)]", "pub struct Cart { prices: Vec<u32> }", "[also at src/cart.rs:7-15]")
	testindex.Expect(w, (*source).Read, about("lib.rs:2-99"), "src/lib.rs:2-3", "pub mod tax;", "pub use cart::Cart;")
	testindex.Expect(w, (*source).Read, about("in"), ".hidden:1", "inside")
	for _, name := range []string{"out.rs", "out/a.rs", "out.rs:1", outside.File("a.rs"), "../" + outside.Root, "src/../../" + outside.Root[len(outside.Root)-3:] + "/a.rs", "./pipe", "src/lib.rs:90-99"} {
		for _, question := range []query.Question{query.Any((*source).Read), query.Any((*source).ReadFile), query.Any((*source).Outline), query.Any((*source).List)} {
			if answer, err := live.Ask(t.Context(), w.Index, question, about(name)); err == nil {
				t.Errorf("%s gave %s", name, answer)
			}
		}
	}
}

func TestContextKeepsToItsBudget(t *testing.T) {
	w := newShop(t)
	const task = "the amount due from `grand_total` is wrong"
	roomy := testindex.Ask(w, (*source).Context, about(task))
	if text := roomy.String(); !strings.HasPrefix(text, "src/cart.rs:12-14\n") || !strings.Contains(text, "self.prices.iter().sum()") || roomy.More != 0 {
		t.Errorf("it should start with the function, and hold its callee:\n%s", text)
	}
	for budget := 50; budget < roomy.Tokens; budget += 13 {
		packed := testindex.Ask(w, (*source).Context, query.Request{Subject: task, Budget: budget})
		if count, _ := tokens.Count(packed.String()); count > budget || count != packed.Tokens || !strings.Contains(packed.String(), "grand_total") {
			t.Errorf("%d tokens for a budget of %d:\n%s", count, budget, packed)
		}
	}
}

func TestTheMostCentralSymbolsAreEncodedFirst(t *testing.T) {
	w := testindex.New(t, map[string]string{"a.py": "def rare(): core()\ndef core(): pass\ndef other(): core(); rare()\n", "test_a.py": "def helper(): pass\ndef test_a(): helper(); helper()\n"})
	testindex.Ask(w, func(s *query.Source, _ query.Request) (none query.Definitions, _ error) {
		keys := slices.Collect(maps.Keys(s.Store.TextHashes()))
		s.SortByRank(keys)
		var names []string
		for _, key := range keys[:3] {
			names = append(names, s.ToEmbed([]graph.Key{key})[0].Name)
		}
		if !slices.Equal(names, []string{"core", "rare", "other"}) {
			t.Errorf("the first are %s", names)
		}
		return none, nil
	}, query.Request{})
}
