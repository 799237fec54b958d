package query

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/meaning"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/words"
)

const (
	// searchDepth is how many of each ranking are fused. A search that is narrowed afterwards takes more.
	searchDepth         = 100
	narrowedSearchDepth = 5000
	mostTerms           = 32
	// searchPage is shorter than other pages: the list is ranked, and its tail is seldom read.
	searchPage = 15
)

// fusion adds rankings up by their reciprocal ranks, which needs no scale that they share.
type fusion struct {
	*Source
	scores map[graph.Key]float64
	// note says why meaning had less say than it could.
	note string
}

func (f fusion) add(weight float64, ranking []store.Node) {
	if weight == 0 {
		return
	}
	for i, node := range f.remember(ranking) {
		f.scores[node.Key] += weight / float64(f.Settings.RRFK+i+1)
	}
}

func (f fusion) addWords(terms []string, needsAll bool, most int) {
	hits := f.Store.Search(terms, needsAll, most)
	slices.SortFunc(hits, func(a, b store.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), f.byPlace(a.Node, b.Node)) })
	f.add(f.Settings.Weights.Words, each(hits, func(hit store.Hit) store.Node { return hit.Node }))
}

func (f fusion) ranked() (nodes []store.Node) {
	for key := range f.scores {
		if node := f.node(key); node.Class != graph.Block && !isWholeFile(node) && node.Kind != "namespace" {
			nodes = append(nodes, node)
		}
	}
	slices.SortFunc(nodes, func(a, b store.Node) int { return cmp.Or(cmp.Compare(f.score(b), f.score(a)), f.byPlace(a, b)) })
	return nodes
}

func (f fusion) score(node store.Node) float64 {
	score := f.scores[node.Key]
	if isMinor(node) {
		score *= 0.6
	}
	if isDetail(node) || node.Class == graph.Module {
		score *= 0.8
	}
	return score
}

func termsOf(text string) []string {
	terms := strings.Fields(cmp.Or(words.Telling(text), words.Spaced(text)))
	return terms[:min(len(terms), mostTerms)]
}

func (s *Source) fuse(request Request) fusion {
	text, most, nearest := request.Subject, searchDepth, s.Settings.PrefilterK
	if request.Path != "" || request.Kind != "" {
		most, nearest = narrowedSearchDepth, max(nearest, narrowedSearchDepth)
	}
	f, terms, weights := fusion{Source: s, scores: map[graph.Key]float64{}}, termsOf(text), s.Settings.Weights
	name := strings.TrimSpace(text)
	isPhrase := strings.Contains(name, " ")
	if !isPhrase {
		named, _ := s.find(name) // what is no name may still be words
		f.add(3*weights.Name, named)
		f.add(0.5*weights.Name, s.Store.NodesStarting(name, most))
	}
	var byMeaning sync.WaitGroup
	var found meaning.Found
	if len(f.scores) == 0 && weights.Meaning > 0 { // a name needs no model
		byMeaning.Go(func() { found = s.Meaning.Search(s.ctx, text, nearest) })
	}
	if f.addWords(terms, false, most); len(terms) > 1 {
		f.addWords(terms, true, most)
	}
	byMeaning.Wait()
	if f.addMeaning(found); isPhrase {
		f.note = found.Note
	}
	f.boost()
	return f
}

func (f fusion) addMeaning(found meaning.Found) {
	f.load(found.Keys)
	isGone := func(node store.Node) bool { return node.Row == 0 } // its vector outlives it for a while
	f.add(f.Settings.Weights.Meaning, slices.DeleteFunc(each(found.Keys, func(key graph.Key) store.Node { return f.nodes[key] }), isGone))
}

// boost favours the public API, and what many files use.
func (f fusion) boost() {
	weights, users := f.Settings.Weights, map[graph.Key]int{}
	if weights.References > 0 {
		users = f.Store.CountUsers(slices.Collect(maps.Keys(f.scores)))
	}
	for key := range f.scores {
		if f.scores[key] *= 1 + weights.References*math.Log1p(float64(users[key])); f.nodes[key].Flags.Has(graph.Public) {
			f.scores[key] *= 1 + weights.Public
		}
	}
}

// Search finds symbols by their names, by the words of their names, signatures and docs, and by meaning.
func (s *Source) Search(request Request) (Definitions, error) {
	if strings.TrimSpace(request.Subject) == "" {
		return Definitions{}, errors.New("give a name or some words to search for")
	}
	f := s.fuse(request)
	return f.found(f.ranked(), request)
}

func (f fusion) found(nodes []store.Node, request Request) (Definitions, error) {
	nodes, err := f.narrow(nodes, request)
	f.pageSize = cmp.Or(f.pageSize, min(searchPage, f.Settings.MaxResults))
	answer := f.definitions(nodes, request.Cursor)
	answer.Hint = f.note
	return answer, err
}

// Similar finds the symbols that are most like a named one, or like a description.
func (s *Source) Similar(request Request) (Definitions, error) {
	named, _ := s.find(request.Subject) // what is no name is a description
	if len(named) != 1 {
		return s.Search(request)
	}
	model := named[0]
	found := s.Meaning.Like(model.Key, s.Settings.PrefilterK)
	f := fusion{s, map[graph.Key]float64{}, found.Note}
	f.addMeaning(found)
	f.addWords(termsOf(model.Name), false, searchDepth)
	f.addWords(termsOf(model.Signature+" "+model.Doc), false, searchDepth)
	delete(f.scores, model.Key)
	return f.found(slices.DeleteFunc(f.ranked(), func(node store.Node) bool { return node.Class != model.Class }), request)
}
