// Package meaning finds symbols by what they mean: it has a model turn each into vectors, and a query too.
package meaning

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/settings"
	"rolekit/indexer/internal/store"
)

// Searcher reads the vectors of one workspace. One goroutine uses it at a time.
type Searcher struct {
	folder   string
	settings settings.Settings
	model    model
	// missing says why there is no model.
	missing error

	encoder *encoder
	vectors store.Vectors
	opened  os.FileInfo
	table   table
}

// NewSearcher returns one for the index in a folder. It opens nothing yet.
func NewSearcher(folder string, configured settings.Settings) *Searcher {
	s := &Searcher{folder: filepath.Join(folder, "vectors"), settings: configured}
	s.model, s.missing = findModel(configured.Model)
	s.encoder = &encoder{model: s.model, settings: configured, isForQueries: true}
	return s
}

// HasModel reports whether there is one to make vectors with.
func (s *Searcher) HasModel() bool { return s.missing == nil }

func (s *Searcher) path() string {
	return filepath.Join(s.folder, fmt.Sprintf("v%d-%s-%d.db", store.VectorsVersion, s.model.identity, s.settings.MaxTokens))
}

// Close ends the model's process, and closes the vectors. A later search opens them again.
func (s *Searcher) Close() {
	s.encoder.stop()
	s.forget()
}

func (s *Searcher) forget() {
	if s.opened != nil {
		_ = s.vectors.Close() // nothing was written
	}
	s.opened, s.table = nil, table{}
}

// read runs work on the vectors at one moment, if there are any. Damaged ones are removed, to be made again.
func (s *Searcher) read(work func(store.Progress)) (err error) {
	now, _ := os.Stat(s.path())
	if !os.SameFile(now, s.opened) {
		s.forget()
	}
	if now == nil || now.Size() == 0 {
		work(store.Progress{})
		return nil
	}
	if s.opened == nil {
		if s.vectors, err = store.OpenVectors(s.path(), false); err == nil {
			s.opened = now
		}
	}
	if err == nil {
		err = s.vectors.Within(func() { work(s.vectors.Progress()) })
	}
	if store.IsDamaged(err) {
		s.forget()
		return cmp.Or(store.Remove(s.path()), err)
	}
	return err
}

// Found is the symbols that a search found, the best first.
type Found struct {
	Keys []graph.Key
	// Note says why there are none, or that some symbols have no vectors yet.
	Note string
}

// Search finds the symbols that a text describes.
func (s *Searcher) Search(ctx context.Context, text string, most int) Found {
	return s.find(most, func() (encoded, error) {
		query, err := s.encoder.encode(ctx, []string{s.model.queryOf(text)})
		if err != nil {
			return encoded{}, err
		}
		return query[0], nil
	})
}

// Like finds the symbols that are most like one.
func (s *Searcher) Like(key graph.Key, most int) Found {
	return s.find(most, func() (query encoded, _ error) {
		query.centroid = s.table.centroid(key)
		s.vectors.EachTokens([]graph.Key{key}, func(_ graph.Key, tokens []byte) { query.tokens = slices.Clone(tokens) })
		return query, nil
	})
}

func (s *Searcher) find(most int, queryOf func() (encoded, error)) (found Found) {
	const wordsOnly = "by words only: "
	if s.missing != nil {
		return Found{Note: wordsOnly + "no model"}
	}
	var failure error
	err := s.read(func(progress store.Progress) {
		if progress.Done <= 0 {
			found.Note = wordsOnly + "no vectors yet; see health"
			return
		} else if progress.Done < progress.Wanted*9/10 {
			found.Note = fmt.Sprintf("by meaning only among %d%% of the symbols so far", 100*progress.Done/progress.Wanted)
		}
		if len(s.table.keys) > progress.Wanted+progress.Wanted/10 { // many are of symbols that are gone
			s.table = table{}
		}
		s.table.last = s.vectors.EachCentroid(s.table.last, func(key graph.Key, centroid []byte) { s.table.put(key, centroid, progress.Wanted) })
		var query encoded
		if query, failure = queryOf(); len(query.centroid) > 0 {
			found.Keys = s.rank(query, most)
		}
	})
	if err = cmp.Or(err, failure); err != nil {
		return Found{Note: wordsOnly + err.Error()}
	}
	return found
}

// rank takes the symbols with the nearest centroids. Where there is a vector for each token, those then decide their order.
func (s *Searcher) rank(query encoded, most int) []graph.Key {
	keysOf := func(symbols []scored) (keys []graph.Key) {
		for _, symbol := range symbols {
			keys = append(keys, symbol.key)
		}
		return keys
	}
	if query.tokens == nil {
		const unrelated = 0.2 // below that cosine a symbol is only the least unlike
		return keysOf(slices.DeleteFunc(s.table.nearest(query.centroid, most), func(symbol scored) bool { return symbol.score < unrelated }))
	}
	var best []scored
	s.vectors.EachTokens(keysOf(s.table.nearest(query.centroid, most)), func(key graph.Key, tokens []byte) {
		best = append(best, scored{key, query.maxSim(tokens)})
	})
	slices.SortFunc(best, byScore)
	return keysOf(best)
}

// Status says how far the vectors have got.
type Status struct {
	Model    string `json:"model,omitempty"`
	Embedded int    `json:"embedded"`
	Symbols  int    `json:"symbols"`
	Trouble  string `json:"trouble,omitempty"`
}

// Status loads no model.
func (s *Searcher) Status() (status Status) {
	if s.missing != nil {
		return Status{Trouble: s.missing.Error()}
	}
	err := s.read(func(p store.Progress) { status = Status{Embedded: p.Done, Symbols: p.Wanted, Trouble: p.Trouble} })
	if status.Model = s.model.name; err != nil {
		status.Trouble = err.Error()
	}
	return status
}

func (s Status) String() string {
	text := fmt.Sprintf("vectors: %s has encoded %d of %d symbols", s.Model, s.Embedded, s.Symbols)
	switch {
	case s.Model == "":
		return "vectors: " + s.Trouble + "\n"
	case s.Trouble != "":
		return text + "; " + s.Trouble + "\n"
	case s.Symbols == 0:
		return "vectors: none yet; a server or `index --wait` makes them with " + s.Model + "\n"
	}
	return text + "\n"
}
