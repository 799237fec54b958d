package meaning

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"rolekit/indexer/internal/graph"
)

// mostExpected guards against a damaged count.
const mostExpected = 1 << 20

// table is every centroid, in memory.
type table struct {
	keys      []graph.Key
	index     map[graph.Key]int32
	centroids quantised
	// last is the latest row that has been read.
	last   int64
	scores []float32
}

func (t *table) width() int { return len(t.centroids) / max(len(t.keys), 1) }

// put takes the number of symbols that are expected, to spare a large table from growing.
func (t *table) put(key graph.Key, centroid quantised, expected int) {
	if t.index == nil {
		expected = min(max(expected, 0), mostExpected)
		t.index, t.centroids = make(map[graph.Key]int32, expected), make(quantised, 0, (expected+expected/16)*len(centroid))
	}
	if known := t.centroid(key); known != nil {
		copy(known, centroid)
		return
	}
	t.index[key], t.keys, t.centroids = int32(len(t.keys)), append(t.keys, key), append(t.centroids, centroid...)
}

func (t *table) centroid(key graph.Key) quantised {
	if i, ok := t.index[key]; ok {
		return t.centroids[int(i)*t.width():][:t.width()]
	}
	return nil
}

type scored struct {
	key   graph.Key
	score float32
}

func byScore(a, b scored) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.key, b.key))
}

// score shares a large table among the cores: one alone waits for memory.
func (t *table) score(centroid quantised) {
	const smallestShare = 20_000
	t.scores = slices.Grow(t.scores[:0], len(t.keys))[:len(t.keys)]
	share := max(len(t.keys)/runtime.GOMAXPROCS(0)+1, smallestShare)
	var workers sync.WaitGroup
	for first := 0; first < len(t.keys); first += share {
		end := min(first+share, len(t.keys))
		workers.Go(func() { t.centroids[first*len(centroid):end*len(centroid)].cosines(centroid, t.scores[first:end]) })
	}
	workers.Wait()
}

// nearest returns the symbols whose centroids are most like one, the best first.
func (t *table) nearest(centroid quantised, most int) (best []scored) {
	if len(centroid) != t.width() {
		return nil
	}
	t.score(centroid)
	lowest := float32(-2)
	for i, score := range t.scores {
		if score < lowest {
			continue
		}
		if best = append(best, scored{t.keys[i], score}); len(best) == 2*most {
			slices.SortFunc(best, byScore)
			best, lowest = best[:most], best[most-1].score
		}
	}
	slices.SortFunc(best, byScore)
	return best[:min(len(best), most)]
}
