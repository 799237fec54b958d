package live_test

import (
	"strings"
	"testing"

	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/testindex"
)

const body = "(order, rates):\n    net = sum(line.price * line.count for line in order.lines)\n    return round(net * rates[order.country] + order.shipping, 2)\n"

func idOf(w *testindex.Workspace, name string) string {
	w.Helper()
	found := testindex.Ask(w, (*query.Source).Lookup, testindex.About(name))
	if len(found.Symbols) != 1 {
		w.Fatalf("%s gave %s", name, found)
	}
	return found.Symbols[0].Identity.String()
}

func TestIdentityOutlastsEditsRenamesAndMoves(t *testing.T) {
	w := testindex.New(t, map[string]string{"a.py": "def total" + body, "b.py": ""})
	id := idOf(w, "total")
	expectSame := func(name string) {
		t.Helper()
		if idOf(w, name) != id || idOf(w, id) != id {
			t.Fatalf("%s has a new id", name)
		}
	}
	w.Write("a.py", "\n\ndef first(): pass\ndef total"+strings.Replace(body, "2)", "3)", 1))
	expectSame("total")
	w.Replace("a.py", "total", "gross")
	expectSame("gross")
	w.Shell("mv a.py c.py")
	expectSame("c.gross")
	w.Write("c.py", "") // a cut, and later a paste
	testindex.Expect(w, (*query.Source).Lookup, testindex.About("gross"), "no such symbol", "[gross was deleted from c.py:4]")
	w.Write("b.py", "def gross"+strings.Replace(body, "2)", "3)", 1))
	expectSame("b.gross")
	w.Write("a.py", "def total(): pass")
	if idOf(w, "total") == id {
		t.Error("a new symbol in the old place has the id of the one that moved")
	}
	w.Write("b.py", "def unrelated(path):\n    return open(path).read().splitlines()\n")
	if idOf(w, "unrelated") == id {
		t.Error("other code in its place has its id")
	}
}

func TestGitTellsOfARenameThatTokensCannot(t *testing.T) {
	notes := strings.Repeat("# a long comment that stays as it is\n", 30)
	w := testindex.New(t, map[string]string{"a.py": notes + "def total" + body})
	w.Shell("git init -q; git add .; git commit -qm one")
	id := idOf(w, "total")
	w.Shell("git mv a.py b.py")
	w.Write("b.py", notes+"def total(): pass\n")
	if idOf(w, "b.total") != id {
		t.Error("it has a new id")
	}
}

func TestOverloadsKeepTheirOwnIdentities(t *testing.T) {
	w := testindex.New(t, map[string]string{"A.cs": "class A {\nvoid Put(int a) {}\nvoid Put(string a) {}\n}"})
	number, text := idOf(w, "A.cs:2"), idOf(w, "A.cs:3")
	w.Write("A.cs", "class A {\nvoid Put(bool a) {}\nvoid Put(string a) {}\nvoid Put(int a) {}\n}")
	if number == text || idOf(w, "A.cs:4") != number || idOf(w, "A.cs:3") != text {
		t.Error("the ids follow the order")
	}
}
