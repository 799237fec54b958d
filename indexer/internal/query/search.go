package query

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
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
}

func (f fusion) add(weight float64, ranking []store.Node) {
	for i, node := range f.remember(ranking) {
		f.scores[node.Key] += weight / float64(f.Settings.RRFK+i+1)
	}
}

func (f fusion) addWords(terms []string, needsAll bool, most int) {
	hits := f.Store.Search(terms, needsAll, most)
	slices.SortFunc(hits, func(a, b store.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), f.byPlace(a.Node, b.Node)) })
	f.add(1, each(hits, func(hit store.Hit) store.Node { return hit.Node }))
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
	text, most := request.Subject, searchDepth
	if request.Path != "" || request.Kind != "" {
		most = narrowedSearchDepth
	}
	f, terms := fusion{s, map[graph.Key]float64{}}, termsOf(text)
	if name := strings.TrimSpace(text); !strings.Contains(name, " ") {
		named, _ := s.find(name) // what is no name may still be words
		f.add(3, named)
		f.add(0.5, s.Store.NodesStarting(name, most))
	}
	if f.addWords(terms, false, most); len(terms) > 1 {
		f.addWords(terms, true, most)
	}
	return f
}

// Search finds symbols by their names, and by the words of their names, signatures and docs.
func (s *Source) Search(request Request) (Definitions, error) {
	if strings.TrimSpace(request.Subject) == "" {
		return Definitions{}, errors.New("give a name or some words to search for")
	}
	return s.found(s.fuse(request).ranked(), request)
}

func (s *Source) found(nodes []store.Node, request Request) (Definitions, error) {
	nodes, err := s.narrow(nodes, request)
	s.pageSize = cmp.Or(s.pageSize, min(searchPage, s.Settings.MaxResults))
	return s.definitions(nodes, request.Cursor), err
}

// Similar finds the symbols that are most like a named one, or like a description, by the words that they share.
func (s *Source) Similar(request Request) (Definitions, error) {
	named, _ := s.find(request.Subject) // what is no name is a description
	if len(named) != 1 {
		return s.Search(request)
	}
	model, f := named[0], fusion{s, map[graph.Key]float64{}}
	f.addWords(termsOf(model.Name), false, searchDepth)
	f.addWords(termsOf(model.Signature+" "+model.Doc), false, searchDepth)
	delete(f.scores, model.Key)
	return s.found(slices.DeleteFunc(f.ranked(), func(node store.Node) bool { return node.Class != model.Class }), request)
}
