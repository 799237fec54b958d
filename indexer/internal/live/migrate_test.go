package live_test

import (
	"compress/gzip"
	"io"
	"os"
	"testing"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/testindex"
)

// The sample was written by the last release with version 2, after `wire` was renamed and `gone` deleted. It is never made again.
func TestAnIndexOfVersion2KeepsItsIdsAndJournal(t *testing.T) {
	w := testindex.New(t, map[string]string{
		"a.ts": "export class Sink { put() {} }\nexport function connect(use: (sink: Sink) => void) { use(new Sink()); return 1; }\nconnect((sink) => sink.put());\n",
	})
	packed, err := os.Open("testdata/version2.db.gz")
	w.Must(err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	w.Must(err)
	sample, err := io.ReadAll(unpacked)
	w.Must(err)
	w.Must(os.WriteFile(w.Path, sample, 0o600))

	frozen := live.Frozen(w.Root, w.Path)
	callers, err := live.Ask(t.Context(), frozen, (*query.Source).Callers, testindex.About("connect"))
	frozen.Close()
	if after, _ := os.ReadFile(w.Path); err != nil || callers.String() != "a.ts:3 a\n" || string(after) != string(sample) {
		t.Fatalf("looking inside gave %q and %v, or has changed it", callers, err)
	}

	testindex.Expect(w, (*query.Source).Callers, testindex.About("put"), "a.ts:3 a") // which that release could not resolve
	testindex.Expect(w, (*query.Source).Lookup, testindex.About("gone"), "no such symbol", "[gone was deleted from a.ts:4]")
	expectIn(w, "f0b15e362bf21ccf", "a.ts")
	expectFresh(w.Again())
}
