// Package update brings a store in line with the files: parse what changed, keep identities
// across renames, resolve what the change can affect, and journal what is gone.
package update

import (
	"context"
	"os"
	"runtime"
	"sync"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/resolve"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/workspace"
)

// Change is a file whose stamp is not the stored one.
type Change struct {
	Path   string
	Stamp  workspace.Stamp
	IsGone bool
}

// Result counts the source files that an update dealt with.
type Result struct{ Parsed, Removed, Resolved int }

// Target is what an update works on.
type Target struct {
	Root             *os.Root
	Store            *store.Store
	Catalog          *store.Catalog
	Languages        languages.Set
	RenameSimilarity float64
	Cache            *Cache
}

// update is one run. Workers parse and resolve; only the goroutine that called Apply writes.
type update struct {
	Target
	Result
	storeLock            sync.Mutex
	parsed               []string
	changed              map[resolve.Need]bool
	oldShares, newShares []store.Membership
	sharing              map[graph.Key][]string // of a draft, which has them nowhere else yet
	removedNodes         []store.Deletion
	addedNodes           []store.Node
	hasGainedFile        bool
	touched              map[store.Project]bool
	judged               map[string]Judged
}

// Apply writes the changes in one transaction. After an error the catalog is no longer true.
func Apply(ctx context.Context, target Target, changes []Change) (Result, error) {
	u := &update{Target: target, changed: map[resolve.Need]bool{}, sharing: map[graph.Key][]string{}, touched: map[store.Project]bool{}}
	u.Store.Begin()
	u.readAll(ctx, changes)
	u.Store.ChangeShares(u.oldShares, u.newShares)
	u.oldShares, u.newShares = nil, nil
	u.keepIdentities(ctx)
	u.resolveAll(ctx)
	for project := range u.touched {
		u.Store.NextEpoch(u.Catalog, project)
	}
	u.Store.NextGeneration(u.Catalog)
	return u.Result, u.Store.End(ctx.Err())
}

// pipeline has workers turn jobs into results, and gives each to use on the caller's goroutine.
// Each worker is made by newWorker, and ends with its stop.
func pipeline[Job, Done any](ctx context.Context, jobs []Job, newWorker func(done func(Done)) (work func(Job), stop func()), use func(Done)) {
	const backlog = 64 // bounds the memory of results that wait for the writer
	queue, results := make(chan Job, len(jobs)), make(chan Done, backlog)
	for _, job := range jobs {
		queue <- job
	}
	close(queue)
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(jobs)) {
		workers.Go(func() {
			work, closeWorker := newWorker(func(result Done) { results <- result })
			defer closeWorker()
			for job := range queue {
				if ctx.Err() == nil {
					work(job)
				}
			}
		})
	}
	go func() {
		workers.Wait()
		close(results)
	}()
	for result := range results {
		use(result)
	}
}
