// Package lineage finds which of the symbols that are gone have become which of the new ones.
package lineage

import (
	"cmp"
	"slices"

	"rolekit/indexer/internal/graph"
)

const (
	// leastTokens are needed to know a symbol by its code alone, under another name and in another place.
	leastTokens = 5
	// mostComparisons bounds each round. What a larger change leaves over counts as removed and added.
	mostComparisons = 4_000_000
)

// Entity is one version of a symbol.
type Entity struct {
	Path, Name string
	Class      graph.Class
	graph.Detail
}

// Match returns, by the index of each added entity that has one, the index of the removed one that it was.
// Files are those that git knows to have been renamed, from the old path to the new.
func Match(removed, added []Entity, files map[string]string, threshold float64) map[int]int {
	m := &matcher{removed: removed, added: added, files: files, was: map[int]int{}, isTaken: map[int]bool{}}
	// One name in one file is one symbol whatever became of its code, such as a method whose parameters changed.
	m.round(func(e Entity, path string) string { return path + "\n" + e.Local }, func(_, _ Entity, _ float64) bool { return true })
	m.round(func(e Entity, _ string) string { return e.Name }, func(_, _ Entity, similarity float64) bool { return similarity >= threshold })
	isSimilar := func(before, after Entity, similarity float64) bool {
		isInPlace := m.pathOf(before) == after.Path && before.Line == after.Line
		return similarity >= threshold && (len(after.Tokens) >= leastTokens || isInPlace)
	}
	m.round(func(_ Entity, path string) string { return path }, isSimilar)
	m.round(func(Entity, string) string { return "" }, isSimilar)
	return m.was
}

type matcher struct {
	removed, added []Entity
	files          map[string]string
	was            map[int]int
	isTaken        map[int]bool
}

func (m *matcher) pathOf(before Entity) string { return cmp.Or(m.files[before.Path], before.Path) }

type pair struct {
	before, after int
	score         float64
}

// round pairs the entities of one class and bucket that it accepts, the most alike first.
func (m *matcher) round(bucketOf func(e Entity, path string) string, accepts func(before, after Entity, similarity float64) bool) {
	type bucket struct {
		class graph.Class
		name  string
	}
	candidates := map[bucket][]int{}
	for i, before := range m.removed {
		if at := (bucket{before.Class, bucketOf(before, m.pathOf(before))}); !m.isTaken[i] {
			candidates[at] = append(candidates[at], i)
		}
	}
	var pairs []pair
	budget := mostComparisons
	for j, after := range m.added {
		if _, ok := m.was[j]; ok {
			continue
		}
		found := candidates[bucket{after.Class, bucketOf(after, after.Path)}]
		if budget -= len(found); budget < 0 {
			break
		}
		for _, i := range found {
			if before, alike := m.removed[i], similarity(m.removed[i], after); accepts(before, after, alike) {
				pairs = append(pairs, pair{i, j, alike + m.tieBreak(before, after)})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	for _, p := range pairs {
		if _, ok := m.was[p.after]; !ok && !m.isTaken[p.before] {
			m.was[p.after], m.isTaken[p.before] = p.before, true
		}
	}
}

func similarity(before, after Entity) float64 {
	if before.Shape == after.Shape && slices.Equal(before.Tokens, after.Tokens) {
		return 1
	}
	return before.Tokens.Jaccard(after.Tokens)
}

func (m *matcher) tieBreak(before, after Entity) (bonus float64) {
	for _, isSame := range []bool{before.Shape == after.Shape, before.Local == after.Local, m.pathOf(before) == after.Path, before.Line == after.Line} {
		if isSame {
			bonus += 0.001
		}
	}
	return bonus
}
