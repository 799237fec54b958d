package accuracy

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/settings"
)

const (
	mostQueries   = 300
	shortestQuery = 4 // words
)

// searchTask is a doc comment, and the symbol that had it.
type searchTask struct {
	text string
	want query.Symbol
}

type tasks []searchTask

func (tasks) String() string { return "" }

func withModel() settings.Settings {
	configured := settings.Default()
	configured.RunsCompilers, configured.Model, configured.Runtime = false, os.Getenv("MODEL"), os.Getenv("ONNXRUNTIME")
	return configured
}

func embedAll(b *testing.B, index *live.Index) (symbols int) {
	must(b, index.Complete(b.Context()))
	vectors := ask(b, index, (*query.Source).Status, query.Request{}).Vectors
	if vectors.Embedded == 0 || vectors.Embedded < vectors.Symbols {
		b.Fatal(vectors)
	}
	return vectors.Embedded
}

// variants are each channel alone, their fusion, and that with the boosts.
func variants() map[string]settings.Weights {
	boosted := settings.Default().Weights
	plain, public, references := boosted, boosted, boosted
	plain.Public, plain.References, public.References, references.Public = 0, 0, 0, 0
	return map[string]settings.Weights{
		"name": {Name: 1}, "words": {Words: 1}, "meaning": {Meaning: 1}, "fusion": plain, "public-boost": public, "reference-boost": references, "both-boosts": boosted,
	}
}

// BenchmarkSearch gives MRR@10 for doc comments as queries, on a copy of the project with no comments.
func BenchmarkSearch(b *testing.B) {
	totals := map[string]map[string]float64{"tuned": {}, "reported": {}}
	eachProject(b, func(b *testing.B, p project) {
		queries := docComments(b, open(b, p.path("code"), b.TempDir(), withModel()))
		// The vectors are kept, as they take most of the time.
		index := open(b, withoutComments(b, p), p.path("search"), withModel())
		embedAll(b, index)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(len(queries)), "queries")
		for name, weights := range variants() {
			index.Settings.Weights = weights
			sum := 0.0
			for _, q := range queries {
				found := ask(b, index, (*query.Source).Search, query.Request{Subject: q.text, Limit: 10})
				if i := slices.IndexFunc(found.Symbols, func(s query.Symbol) bool { return s.Path == q.want.Path && s.Line == q.want.Line }); i >= 0 {
					sum += 1 / float64(i+1)
				}
			}
			b.ReportMetric(sum/float64(len(queries)), name)
			totals[p.use][name] += sum
		}
		totals[p.use]["queries"] += float64(len(queries))
	})
	for use, sums := range totals {
		report(b, use+"/all", func(*testing.B) map[string]float64 {
			for name := range variants() {
				sums[name] /= sums["queries"]
			}
			return sums
		})
	}
}

// docComments returns the first sentence of those of types and functions, less the symbol's own name. One that several have is left out.
func docComments(b *testing.B, index *live.Index) tasks {
	markup, counts := regexp.MustCompile(`<[^>]*>|\(https?:[^)]*\)`), map[string]int{}
	all := ask(b, index, func(s *query.Source, _ query.Request) (all tasks, _ error) {
		for id, file := range s.Catalog.ByID {
			for _, node := range s.Store.NodesIn(id) {
				sentence, _, _ := strings.Cut(markup.ReplaceAllString(node.Doc, ""), ". ")
				words := slices.DeleteFunc(strings.Fields(sentence), func(word string) bool { return strings.Trim(word, "`[]().,:*'{}") == node.Name })
				isMajor := node.Class.IsCallable() || node.Class.HasMembers() && node.Class != graph.Block && node.Kind != "variant"
				if text := strings.Join(words, " "); isMajor && !node.Flags.Has(graph.Test|graph.Generated) && len(words) >= shortestQuery {
					all, counts[text] = append(all, searchTask{text, query.Symbol{Identity: node.Key, Path: file.Path, Line: node.Line}}), counts[text]+1
				}
			}
		}
		return all, nil
	}, query.Request{})
	all = slices.DeleteFunc(all, func(q searchTask) bool { return counts[q.text] > 1 })
	slices.SortFunc(all, func(a, b searchTask) int { return cmp.Compare(a.want.Identity, b.want.Identity) }) // a hash, so a fair sample
	return all[:min(len(all), mostQueries)]
}

// withoutComments keeps every line where it is. It fails if any doc comment is left.
func withoutComments(b *testing.B, p project) string {
	byIsPython := map[bool]*regexp.Regexp{
		false: regexp.MustCompile(`(?m)^[ \t]*(//.*|/\*(?s:.*?)\*/)`), true: regexp.MustCompile(`(?m)^[ \t]*(#.*|r?"""(?s:.*?)""")`),
	}
	dir := b.TempDir()
	for name := range strings.Lines(shell(b, dir, `cp -r '`+p.path("code")+`/.' .; rg --files -g '*.{rs,ts,js,cs,go,py}'`)) {
		name = filepath.Join(dir, strings.TrimSpace(name))
		isPython := filepath.Ext(name) == ".py"
		text, err := os.ReadFile(name)
		must(b, err)
		must(b, os.WriteFile(name, []byte(byIsPython[isPython].ReplaceAllStringFunc(string(text), func(found string) string {
			blanks := strings.Repeat("\n", strings.Count(found, "\n"))
			if indentation, _, isString := strings.Cut(found, `"""`); isString && isPython && !strings.Contains(indentation, "#") {
				return indentation + `""` + blanks // it may be all of a body
			}
			return blanks
		})), 0o600))
	}
	if left := docComments(b, open(b, dir, b.TempDir(), withModel())); len(left) > 0 {
		b.Fatal("a doc comment is left:", left[0].text, left[0].want.Path)
	}
	return dir
}
