package update

import (
	"context"
	"maps"
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// Judged is a compiler's verdicts on one version of a file, in one epoch of its project.
type Judged struct {
	Path        string
	Hash, Epoch int64
	graph.Verdicts
}

// Confirm resolves files again with a compiler's verdicts, but for those that have changed since. The verdicts
// are not kept: once an edit has a file resolved again, they may be wrong. It is part of the caller's transaction.
func Confirm(ctx context.Context, target Target, files []Judged) {
	u := &update{Target: target, judged: map[string]Judged{}}
	for _, judged := range files {
		if file := u.Catalog.ByPath[judged.Path]; file != nil && file.Hash == judged.Hash && file.HasNodes() {
			u.judged[judged.Path] = judged
		}
	}
	u.resolveFiles(ctx, slices.Sorted(maps.Keys(u.judged)))
}

// touch notes that what a compiler has said of a file's project may no longer hold.
func (u *update) touch(file *store.File) {
	if file != nil && file.Language != "" && !u.Store.IsDraft() {
		u.touched[file.OwnProject()] = true
	}
}
