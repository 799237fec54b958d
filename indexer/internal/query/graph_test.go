package query_test

import (
	"fmt"
	"strings"
	"testing"

	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/testindex"
	"rolekit/internal/tokens"
)

func TestASymbolIsNamedAsAPersonWould(t *testing.T) {
	w := newShop(t)
	id := testindex.Ask(w, (*source).Lookup, about("subtotal")).Symbols[0].Identity.String()
	for _, name := range []string{
		"subtotal", "Cart::subtotal", "Cart.subtotal()", "crate::cart::Cart::subtotal", "Cart<T>::subtotal", " CART.SUBTOTAL ",
		"src/cart.rs:8", "cart.rs:9", "cart.rs:8-10", "./src/cart.rs:subtotal", w.File("src/cart.rs") + ":8", id,
	} {
		testindex.Expect(w, (*source).Lookup, about(name), "src/cart.rs:8-10 shop::cart::Cart::subtotal: pub fn subtotal(&self) -> u32")
	}
	for _, name := range []string{"", "::", "Flat::subtotal", "'; DROP TABLE nodes; --", "%", "sub*", `"`, "\x00"} {
		testindex.Expect(w, (*source).Lookup, about(name), "no such symbol")
	}
	testindex.Expect(w, (*source).Callers, about("apply"), "ambiguous; ask again with one of these names or places:",
		"src/tax.rs:1 shop::tax::Rate::apply: fn apply(&self, net: u32) -> u32", "src/tax.rs:5 shop::tax::Flat::apply: fn apply(&self, net: u32) -> u32")
}

func TestCallsAreFollowedToADepth(t *testing.T) {
	w := newShop(t)
	testindex.Expect(w, (*source).Callers, query.Request{Subject: "grand_total", Depth: 3},
		"tests/checkout.rs:4 checkout::check", "tests/checkout.rs:3 checkout::empty_cart_is_free -> check")
	testindex.Expect(w, (*source).Callers, about("Flat::apply"), "no known callers of shop::tax::Flat::apply",
		"[1 unresolved, may also call it: src/cart.rs:13]", "[it runs through the callers of shop::tax::Rate::apply]")
	testindex.Expect(w, (*source).Callees, query.Request{Subject: "check", Depth: 2},
		"src/cart.rs:12-14 shop::cart::Cart::grand_total", " src/cart.rs:8-10 shop::cart::Cart::subtotal", " src/tax.rs:1 shop::tax::Rate::apply (dynamic)")
	w.Write("src/lib.rs", "fn a<T>(t: T) { b(); t.unknown() }\nfn b() { a(1) }")
	testindex.Expect(w, (*source).Callees, query.Request{Subject: "a", Depth: 1000}, "src/lib.rs:2 shop::b", "[1 unresolved]")
}

func TestTypesAndTheirRelatives(t *testing.T) {
	w := newShop(t)
	testindex.Expect(w, (*source).Implementations, about("Rate"), "src/tax.rs:2 shop::tax::Regional", "src/tax.rs:4-6 impl Rate for Flat")
	testindex.Expect(w, (*source).Implementations, about("Rate::apply"), "src/tax.rs:5 shop::tax::Flat::apply")
	testindex.Expect(w, (*source).Hierarchy, about("Flat"), "src/tax.rs:1 shop::tax::Rate (super)")
	testindex.Expect(w, (*source).References, about("Rate"), "src/cart.rs:1 shop::cart imports", "src/cart.rs:12 shop::cart::Cart::grand_total accepts",
		"src/tax.rs:2 shop::tax::Regional inherits", "src/tax.rs:4 shop::tax::Flat implements")
	w.Write("Parts.cs", "partial class Whole { void A() {} }\npartial class Whole { void B() {} }")
	if details := testindex.Ask(w, (*source).Describe, about("Whole")); len(details.Spans) != 1 || len(details.Members) != 2 || details.Parent.Name != "Parts.cs" {
		t.Errorf("a partial class is not one node:\n%s", details)
	}
	if project := testindex.Ask(w, (*source).Filter, query.Request{Kind: "project"}).Symbols; len(project) != 1 ||
		testindex.Ask(w, (*source).Describe, about(project[0].Identity.String())).Outgoing["Contains"] != 4 {
		t.Errorf("the project: %+v", project)
	}
}

func TestDependenciesOfFilesAndSymbols(t *testing.T) {
	w := newShop(t)
	testindex.Expect(w, (*source).Dependencies, about("cart.rs"), "src/tax.rs 3")
	testindex.Expect(w, (*source).Dependencies, about("Cart"), "src/tax.rs:1 shop::tax::Rate", "src/tax.rs:1 shop::tax::Rate::apply (dynamic)")
	testindex.Expect(w, (*source).Dependents, about("src"), "tests/checkout.rs 7")
	testindex.Expect(w, (*source).Dependents, query.Request{Subject: "round_cents"}, "src/tax.rs:5 shop::tax::Flat::apply")
	w.Write("tests/checkout.rs", "use shop::Cart;")
	testindex.Expect(w, (*source).Dependents, query.Request{Subject: "shop::tax", Depth: 2}, "src/cart.rs 3", "src/lib.rs 1", "tests/checkout.rs 1 (depth 2)")
}

func TestTheAPIHasWhatIsPublicOrReexported(t *testing.T) {
	w := newShop(t)
	names := func(subject string) (listed string) {
		for _, symbol := range testindex.Ask(w, (*source).API, about(subject)).(query.Definitions).Symbols {
			listed += symbol.Name + " "
		}
		return listed
	}
	for subject, want := range map[string]string{"src/lib.rs": "tax Cart ", "cart": "Cart subtotal grand_total ", "Cart": "subtotal grand_total "} {
		if got := names(subject); got != want {
			t.Errorf("%s has %q", subject, got)
		}
	}
}

func TestRankPutsFirstWhatMuchReliesOn(t *testing.T) {
	w := testindex.New(t, map[string]string{"a.py": `
def core(): pass
def hub(): core()
def a(): hub()
def b(): hub()
def c(): hub()
def leaf(): pass
def d(): leaf()
`, "test_a.py": "from a import d\n" + strings.Repeat("def test_it(): d()\n", 20)})
	ranked := testindex.Ask(w, (*source).Central, query.Request{})
	if got := fmt.Sprint(ranked.Symbols[0].Name, ranked.Symbols[1].Name, ranked.Symbols[2].Name, len(ranked.Symbols)); got != "corehubleaf7" {
		t.Error(ranked)
	}
}

func TestAnswersArePagedWithinTheCeiling(t *testing.T) {
	w := testindex.New(t, map[string]string{"lib.rs": "fn f() {}\nfn g() {\n" + strings.Repeat("f();\n", 60) + "}"})
	if text := testindex.Ask(w, (*source).Callers, about("f")).String(); !strings.HasSuffix(text, "lib.rs:52 lib::g\n[10 more; cursor 50]\n") {
		t.Error(text)
	}
	w.Settings.MaxOutputTokens = 100
	var lines []int
	for request := about("f"); ; {
		page := testindex.Ask(w, (*source).Callers, request)
		if count, _ := tokens.Count(page.String()); count > 100 {
			t.Fatalf("%d tokens:\n%s", count, page)
		}
		for _, site := range page.Callers {
			lines = append(lines, site.Line)
		}
		if request.Cursor = page.Cursor; page.More == 0 {
			break
		}
	}
	if len(lines) != 60 || lines[59] != 62 {
		t.Error(lines)
	}
}
