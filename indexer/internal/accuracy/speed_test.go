package accuracy

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
)

// BenchmarkWarmSearch times a search among the symbols of most of Go's own source, beside one by words alone.
// The query's own encoding is a search by meaning in a workspace of one symbol.
func BenchmarkWarmSearch(b *testing.B) {
	const fewestSymbols = 100_000
	dir, tiny := filepath.Join(os.Getenv("ACCURACY_DIR"), "large"), b.TempDir()
	must(b, os.MkdirAll(dir, 0o700))
	shell(b, dir, `[ -e code ] || { cp -r "$(go env GOROOT)/src" draft; chmod -R u+w draft; rm -r draft/{cmd/compile,cmd/vendor,syscall}; mv draft code; }`)
	shell(b, tiny, `echo 'def one(): pass' >one.py`)
	configured := withModel()
	configured.MaxTokens = 8 // sooner made, and as long to search
	large, small := open(b, filepath.Join(dir, "code"), dir, configured), open(b, tiny, b.TempDir(), configured)
	symbols := embedAll(b, large)
	if embedAll(b, small); symbols < fewestSymbols {
		b.Fatalf("only %d symbols", symbols)
	}
	b.Cleanup(large.Follow(b.Context()))
	b.Cleanup(small.Follow(b.Context()))

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(symbols), "symbols")
	for name, queries := range map[string][]string{
		"phrases":   {"verify certificate chain", "escape html", "retry backoff", "gzip checksum", "leap year"},
		"sentences": {"read a line of text from a buffered stream", "wait until all of the goroutines have finished", "turn a value into its json encoding", "find the longest match of a pattern in a string", "close the idle connections of a server"},
	} {
		var words, fused, encoding float64
		for _, text := range queries {
			large.Settings.Weights.Meaning = 0
			words += medianMilliseconds(b, large, text) / float64(len(queries))
			large.Settings.Weights = configured.Weights
			fused += medianMilliseconds(b, large, text) / float64(len(queries))
			encoding += medianMilliseconds(b, small, text) / float64(len(queries))
		}
		for unit, figure := range map[string]float64{"words-ms": words, "fused-ms": fused, "encoding-ms": encoding, "allowed-ms": 3*words + encoding} {
			b.ReportMetric(figure, name+"-"+unit)
		}
	}
}

// medianMilliseconds pauses between runs, as an agent does.
func medianMilliseconds(b *testing.B, index *live.Index, text string) float64 {
	var times []time.Duration
	for range 15 {
		time.Sleep(20 * time.Millisecond)
		began := time.Now()
		found := ask(b, index, (*query.Source).Search, query.Request{Subject: text})
		if times = append(times, time.Since(began)); found.Hint != "" {
			b.Fatal(found.Hint)
		}
	}
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
