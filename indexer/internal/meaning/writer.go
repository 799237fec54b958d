package meaning

import (
	"context"
	"errors"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// Writer brings the vectors in line with the symbols. The caller sees to it that there is one.
type Writer struct {
	vectors  store.Vectors
	path     string
	encoder  *encoder
	hashes   map[graph.Key]int64
	progress store.Progress
}

// NewWriter opens the vectors, and starts anew if they are damaged.
func (s *Searcher) NewWriter() (w *Writer, err error) {
	w = &Writer{path: s.path(), encoder: &encoder{model: s.model, settings: s.settings}}
	if w.vectors, err = store.OpenVectors(w.path, true); store.IsDamaged(err) && store.Remove(w.path) == nil {
		w.vectors, err = store.OpenVectors(w.path, true)
	}
	return w, err
}

// Close ends the model's process.
func (w *Writer) Close() {
	w.encoder.stop()
	_ = w.vectors.Close() // every write has been committed, or has failed before
}

// Plan takes the hash of each symbol's text. It removes the vectors of those that are gone, and returns those that lack a current one.
func (w *Writer) Plan(hashes map[graph.Key]int64) (due []graph.Key, err error) {
	w.hashes = hashes
	err = w.write(func() {
		stored := w.vectors.TextHashes()
		for key, hash := range hashes {
			if known, ok := stored[key]; !ok || known != hash {
				due = append(due, key)
			}
			delete(stored, key)
		}
		for key := range stored {
			w.vectors.Delete(key)
		}
		w.progress = store.Progress{Wanted: len(hashes), Done: len(hashes) - len(due)}
	})
	return due, err
}

// vectorsError is one that the index has no part in, and so must not be mended for.
type vectorsError struct{ cause error }

func (e vectorsError) Error() string { return e.cause.Error() }

func (w *Writer) write(change func()) error {
	err := w.vectors.Within(func() {
		change()
		w.vectors.PutProgress(w.progress)
	})
	if store.IsDamaged(err) {
		err = errors.Join(err, store.Remove(w.path))
	}
	if err != nil {
		return vectorsError{err}
	}
	return nil
}

// Embed encodes and stores some symbols.
func (w *Writer) Embed(ctx context.Context, symbols []Symbol) error {
	texts := make([]string, len(symbols))
	for i, symbol := range symbols {
		texts[i] = w.encoder.model.textOf(symbol)
	}
	all, err := w.encoder.encode(ctx, texts)
	if err != nil {
		return vectorsError{err}
	}
	return w.write(func() {
		for i, symbol := range symbols {
			w.vectors.Put(symbol.Key, w.hashes[symbol.Key], all[i].centroid, all[i].tokens)
		}
		w.progress.Done += len(symbols)
	})
}

// Finish leaves a failure of the model for Status to tell, and returns any other.
func (w *Writer) Finish(ctx context.Context, err error) error {
	if _, isOwn := errors.AsType[vectorsError](err); !isOwn || ctx.Err() != nil {
		return err
	}
	w.progress.Trouble = err.Error()
	return w.write(func() {})
}
