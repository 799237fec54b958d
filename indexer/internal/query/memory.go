package query

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rolekit/indexer/internal/codec"
	"rolekit/indexer/internal/frecency"
	"rolekit/indexer/internal/git"
	"rolekit/indexer/internal/ngram"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/workspace"
)

// Memory is what a process keeps from one question to the next.
type Memory struct {
	visits  *frecency.Log
	filters map[int64]hashedFilter
	dirty   map[string]bool
	// dirtyAt is the state of the index and of git that dirty is true for.
	dirtyAt string
}

type hashedFilter struct {
	hash int64
	ngram.Filter
}

// NewMemory returns one that notes visits in a folder, or for "" nowhere.
func NewMemory(dir string) *Memory { return &Memory{visits: frecency.In(dir)} }

// Visit notes that a file was read or edited.
func (m *Memory) Visit(name string) { m.visits.Visit(name) }

// heat returns how likely a file is to be the one wanted, from 0 to 2: for being used, and for having uncommitted changes.
func (s *Source) heat() func(name string) float64 {
	state, gitDir := fmt.Sprint(s.Catalog.Generation), workspace.GitDir(s.Root.Name())
	for _, name := range []string{"index", "HEAD", "logs/HEAD"} {
		if info, err := os.Stat(filepath.Join(gitDir, name)); err == nil {
			state += fmt.Sprint(" ", info.ModTime().UnixNano())
		}
	}
	if s.Memory.dirtyAt != state {
		if s.Memory.dirty = (git.Repository{Root: s.Root.Name()}).Dirty(s.ctx); s.ctx.Err() == nil {
			s.Memory.dirtyAt = state
		}
	}
	visits := s.Memory.visits.Scores()
	return func(name string) float64 {
		heat := visits[name] / (visits[name] + 2)
		if s.Memory.dirty[name] {
			heat++
		}
		return heat
	}
}

// filter returns the ngrams of a text file.
func (s *Source) filter(file *store.File) ngram.Filter {
	if s.Memory.filters == nil || len(s.Memory.filters) > 2*len(s.Catalog.ByID) { // many are of files that are gone
		s.Memory.filters = make(map[int64]hashedFilter, len(s.Catalog.ByID))
		s.Store.EachBlob(store.Ngrams, func(id int64, blob []byte) { s.keepFilter(s.file(id), slices.Clone(blob)) })
	}
	if known, ok := s.Memory.filters[file.ID]; !ok || known.hash != file.Hash {
		s.keepFilter(file, s.Store.Blob(store.Ngrams, file.ID))
	}
	return s.Memory.filters[file.ID].Filter
}

func (s *Source) keepFilter(file *store.File, blob []byte) {
	filter, err := codec.ReadBytes(blob)
	if s.Store.Fail(err); s.Store.Err() == nil {
		s.Memory.filters[file.ID] = hashedFilter{file.Hash, filter}
	} else {
		delete(s.Memory.filters, file.ID)
	}
}
