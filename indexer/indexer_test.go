package indexer_test

import (
	"os"
	"path/filepath"
	"testing"

	"rolekit/indexer"
)

// Programs are written against these names and fields, so this may only grow.
func TestTheGoAPI(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "lib.rs"), []byte("fn a() {}\nfn b<T>(t: T) { a(); t.a() }\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	index, err := indexer.New(root)
	if err != nil {
		t.Fatal(err)
	}
	if status, err := index.Refresh(t.Context()); err != nil || status.Files != 1 || status.Parsed != 1 || status.Symbols != 2 || status.Calls != 1 || status.Unresolved != 1 {
		t.Errorf("%+v, %v", status, err)
	}
	if found, err := index.Lookup(t.Context(), "a", 0); err != nil || found.Symbols[0].Qualified != "lib::a" || found.More != 0 {
		t.Errorf("%+v, %v", found, err)
	}
	if outline, err := index.Outline(t.Context(), "lib.rs", 1); err != nil || outline.Path != "lib.rs" || outline.Symbols[0].Signature != "fn b<T>(t: T)" {
		t.Errorf("%+v, %v", outline, err)
	}
	calls, err := index.Callers(t.Context(), "a", 0)
	if err != nil || calls.Callers[0].Callee != calls.Symbol.ID || calls.Callers[0].Confidence != "certain" || calls.Unresolved != 1 || calls.Possible[0].Line != 2 {
		t.Errorf("%+v, %v", calls, err)
	}
}
