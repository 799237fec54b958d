package query_test

import (
	"strings"
	"testing"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/testindex"
)

const reachedTest = "; tests checkout::empty_cart_is_free"

func TestChangesNameEachFate(t *testing.T) {
	w := committedShop(t)
	expect := func(lines ...string) {
		t.Helper()
		testindex.Expect(w, (*source).Changes, query.Request{}, lines...)
		w.Shell("git reset -q --hard; git clean -qfd")
	}
	expect("no changes")

	w.Replace("src/tax.rs", "% 5", "% 10")
	expect("src/tax.rs:7-10 modified fn shop::tax::round_cents; callers src/tax.rs:5" + reachedTest)

	w.Replace("src/tax.rs", "let rest = amount % 5;", "let rest=amount%5; // Swiss")
	expect("src/tax.rs:7-10 reformatted fn shop::tax::round_cents")

	w.Replace("src/tax.rs", "fn round_cents", "fn round")
	expect("src/tax.rs:7-10 renamed fn shop::tax::round from round_cents; still used at src/tax.rs:5" + reachedTest)

	w.Shell("tail -4 src/tax.rs >>src/cart.rs; sed -i 7,10d src/tax.rs; sed -i 's/round_cents(net/crate::cart::&/' src/tax.rs")
	expect("src/cart.rs:19-22 moved fn shop::cart::round_cents from src/tax.rs:round_cents; callers src/tax.rs:5"+reachedTest,
		"src/tax.rs:5 modified fn shop::tax::Flat::apply; callers src/cart.rs:13"+reachedTest)

	w.Replace("src/cart.rs", "struct Hidden;\nimpl Hidden { pub fn peek() {} }", "enum Coupon { Free, Half }")
	w.Write("docs/Pricing Notes.md", "")
	w.Write("new.py", "class A:\n    def b(self): pass")
	expect("docs/Pricing Notes.md modified", "new.py added", "new.py:1-2 added class new.A",
		"src/cart.rs:17 added enum shop::cart::Coupon", "src/cart.rs:17 removed struct shop::cart::Hidden", "src/cart.rs:18 removed fn shop::cart::Hidden::peek")

	w.Shell("mv tests/checkout.rs tests/till.rs")
	expect("tests/till.rs moved from tests/checkout.rs")
}

func TestChangesTakeARefAsTextAlone(t *testing.T) {
	w := committedShop(t)
	w.Shell("git checkout -qb topic; echo 'fn mine() {}' >>src/lib.rs; git commit -qam mine; git checkout -q main; echo 'fn theirs() {}' >>src/tax.rs; git commit -qam theirs; git checkout -q topic")
	testindex.Expect(w, (*source).Changes, about("main..."), "src/lib.rs:4 added fn shop::mine")
	testindex.Expect(w, (*source).Changes, about("main"), "src/lib.rs:4 added fn shop::mine", "src/tax.rs:11 removed fn shop::tax::theirs")
	for _, ref := range []string{"--output=written", "nothing", "$(touch written)"} {
		if _, err := live.Ask(t.Context(), w.Index, (*source).Changes, about(ref)); err == nil || !strings.Contains(err.Error(), "is not a commit") {
			t.Errorf("%s: %v", ref, err)
		}
	}
	w.Shell("test ! -e written")
}

func TestLeftoversAreThoseOfThisChange(t *testing.T) {
	w := committedShop(t)
	w.Replace("src/tax.rs", "round_cents(net * 119 / 100)", "net")
	w.Replace("src/cart.rs", "    pub fn subtotal(&self) -> u32 {\n        self.prices.iter().sum()\n    }\n", "")
	testindex.Expect(w, (*source).Leftovers, query.Request{},
		"These are gone or renamed, but still used:", "src/cart.rs:8-10 removed fn shop::cart::Cart::subtotal; still used at src/cart.rs:10 tests/checkout.rs:3"+reachedTest,
		"Nothing uses these after the uncommitted changes:", "src/tax.rs:7-10 shop::tax::round_cents: fn round_cents(amount: u32) -> u32")
}

func TestFilesThatChangeTogether(t *testing.T) {
	w := committedShop(t)
	w.Shell("for other in src/tax.rs src/tax.rs src/lib.rs; do echo >>src/cart.rs; echo >>$other; git commit -qam more; done")
	testindex.Expect(w, (*source).CoChanges, query.Request{Subject: "cart.rs", Limit: 2}, "src/tax.rs 3", "src/lib.rs 2", "[3 more; cursor 2]")
}
