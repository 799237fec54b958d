package meaning

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"rolekit/indexer/internal/graph"
	"rolekit/internal/seeded"
)

func unitVectors(dimensions int) *rapid.Generator[[][]float32] {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) []float32 {
		vector := rapid.SliceOfN(rapid.Float32Range(-1, 1), dimensions, dimensions).Draw(t, "numbers")
		vector[0] += 2 // so that it has a direction
		length := math.Sqrt(dot(vector, vector))
		for i := range vector {
			vector[i] /= float32(length)
		}
		return vector
	}), 2, 12)
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestMaxSimOnBytesIsThatOnFloats(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		vectors := unitVectors(rapid.SampledFrom([]int{3, 48, 129}).Draw(t, "dimensions"))
		query, document, want := vectors.Draw(t, "query"), vectors.Draw(t, "document"), 0.0
		for _, token := range query {
			best := -1.0
			for _, other := range document {
				best = max(best, dot(token, other))
			}
			want += best
		}
		if got := float64(encode(query).maxSim(encode(document).tokens)); math.Abs(got-want) > 0.02*float64(len(query)) {
			t.Fatalf("%v, and not %v", got, want)
		}
	})
}

func TestThePrefilterKeepsTheNearest(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var all table
		latest := map[graph.Key]quantised{}
		for _, vector := range slices.Concat(rapid.SliceOfN(unitVectors(4), 1, 8).Draw(t, "vectors")...) {
			key, centroid := graph.Key(rapid.IntRange(0, 40).Draw(t, "key")), quantised(nil).append(vector)
			all.put(key, centroid, 1)
			latest[key] = centroid
		}
		query, most := quantised(nil).append(unitVectors(4).Draw(t, "query")[0]), rapid.IntRange(1, 10).Draw(t, "most")
		var want []scored
		for key, centroid := range latest {
			want = append(want, scored{key, centroid.cosines(query, nil)[0]})
		}
		slices.SortFunc(want, byScore)
		if got := all.nearest(query, most); !slices.Equal(got, want[:min(len(want), most)]) {
			t.Fatalf("%v, and not the first of %v", got, want)
		}
	})
}

func TestALargeTableIsScoredToItsEnds(t *testing.T) {
	const count = 50_001
	var all table
	for i := range count {
		all.put(graph.Key(i), quantised(nil).append([]float32{1, float32(i)/count - 0.5}), count)
	}
	for _, key := range []graph.Key{0, count / 2, count - 1} {
		all.put(key, quantised(nil).append([]float32{-1, 0}), count)
	}
	for i, found := range all.nearest(quantised(nil).append([]float32{-1, 0}), 3) {
		if found.key != graph.Key(i*(count/2)) || found.score < 0.99 {
			t.Errorf("number %d is %v", i, found)
		}
	}
}
