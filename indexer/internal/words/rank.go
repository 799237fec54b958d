package words

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Rank returns the items whose texts have any word of a query, the best first by BM25. Equals stay in their order.
// A word also counts for a longer one that starts with it. It is for lists too short to be worth an index.
func Rank[Item any](query string, items []Item, textOf func(Item) string) []Item {
	const saturation, lengthWeight, shortestStem = 1.2, 0.75, 3
	terms := strings.Fields(strings.ToLower(cmp.Or(Telling(query), Spaced(query), query)))
	type scored struct {
		item          Item
		counts        []float64
		length, score float64
	}
	var found []scored
	holders, meanLength := make([]float64, len(terms)), 0.0
	for _, item := range items {
		text := strings.ToLower(Spaced(textOf(item)))
		all, s := strings.Fields(text), scored{item: item, counts: make([]float64, len(terms))}
		for i, term := range terms {
			for _, word := range all {
				// Scripts with no blanks between words are searched inside them.
				if word == term || len(term) >= shortestStem && strings.HasPrefix(word, term) || term[0] >= 0xe0 && strings.Contains(word, term) {
					s.counts[i]++
				}
			}
			holders[i] += min(s.counts[i], 1)
		}
		if s.length, meanLength = float64(len(all)), meanLength+float64(len(all))/float64(len(items)); slices.Max(append(s.counts, 0)) > 0 {
			found = append(found, s)
		}
	}
	for j, s := range found {
		for i, count := range s.counts {
			rarity := math.Log(1 + (float64(len(items))-holders[i]+0.5)/(holders[i]+0.5))
			found[j].score += rarity * count / (count + saturation*(1-lengthWeight+lengthWeight*s.length/meanLength))
		}
	}
	slices.SortStableFunc(found, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	ranked := make([]Item, len(found))
	for i, s := range found {
		ranked[i] = s.item
	}
	return ranked
}
