package update

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"sort"

	"rolekit/indexer/internal/codec"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/resolve"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/syntax"
)

// source is the workspace's declarations, for several workers at once.
type source struct{ *update }

func (s source) blob(table store.Blobs, path string) []byte {
	s.storeLock.Lock()
	defer s.storeLock.Unlock()
	return s.Store.Blob(table, s.Catalog.ByPath[path].ID)
}

func (s source) File(path string) *resolve.File {
	file := s.Catalog.ByPath[path]
	if file == nil || !file.HasNodes() {
		return nil
	}
	return s.Cache.load(file, func() *resolve.File { return resolve.NewFile(s.unpack(s.blob(store.Declarations, path))) })
}

func (s source) Sharing(group graph.Key) (paths []string) {
	if s.Store.IsDraft() {
		return s.sharing[group]
	}
	s.storeLock.Lock()
	defer s.storeLock.Unlock()
	for _, id := range s.Store.Sharing(group) {
		if file := s.Catalog.ByID[id]; file != nil {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

type resolved struct {
	file *store.File
	resolve.Resolved
	needs   []byte
	trouble string
}

// batchSize bounds the sources that are resolved against one World, which keeps all that it loads.
const batchSize = 16 << 20

// resolveAll redoes the edges of the files just parsed, and of those that looked at something which has changed.
func (u *update) resolveAll(ctx context.Context) {
	paths := slices.Concat(u.parsed, u.affected())
	slices.Sort(paths)
	paths = slices.Compact(paths)
	u.Resolved = len(paths)
	if u.Store.IsDraft() {
		syntax.ReleaseMemory()
		u.Store.AddIndexes()
	}
	u.resolveFiles(ctx, paths)
	for _, path := range paths {
		u.touch(u.Catalog.ByPath[path])
	}
}

func (u *update) resolveFiles(ctx context.Context, paths []string) {
	for len(paths) > 0 && u.Store.Err() == nil && ctx.Err() == nil {
		count := 0
		for size := int64(0); count < len(paths) && size < batchSize; count++ {
			size += u.Catalog.ByPath[paths[count]].Size
		}
		u.resolveBatch(ctx, paths[:count])
		u.Cache.trim()
		paths = paths[count:]
	}
}

func (u *update) resolveBatch(ctx context.Context, paths []string) {
	from := source{u}
	world := resolve.NewWorld(from, filepath.Base(u.Root.Name()))
	newWorker := func(done func(resolved)) (func(string), func()) {
		return func(path string) { done(from.resolve(world, path)) }, func() {}
	}
	var runs []store.Run
	var changed []store.File
	pipeline(ctx, paths, newWorker, func(r resolved) {
		u.locked(func() {
			runs = append(runs, u.Store.PutEdges(r.file.ID, r.Edges)...)
			u.Store.PutBlob(store.Needs, r.file.ID, r.needs)
		})
		if file, summary := *r.file, u.summarize(r); summary != file.Resolution || r.trouble != "" {
			file.Resolution, file.Trouble = summary, cmp.Or(r.trouble, file.Trouble)
			changed = append(changed, file)
		}
	})
	for _, file := range changed { // only now, as the workers read the catalog
		u.Store.PutFile(u.Catalog, &file)
	}
	u.Store.AddRuns(runs)
}

func (u *update) locked(use func()) {
	u.storeLock.Lock()
	defer u.storeLock.Unlock()
	use()
}

func (s source) resolve(world *resolve.World, path string) (r resolved) {
	r.file = s.Catalog.ByPath[path]
	defer func() {
		if failure := recover(); failure != nil { // one odd file must not cost the whole index
			r.trouble = fmt.Sprint("roleindex failed to resolve it, which is a bug: ", failure)
		}
	}()
	sites, err := codec.ReadSites(s.blob(store.Sites, path))
	s.fail(err)
	r.Resolved = world.Resolve(s.Languages.Named(r.file.Language).Rules, path, sites, s.judged[path].Verdicts)
	for _, need := range r.Needs {
		r.needs = binary.LittleEndian.AppendUint32(r.needs, uint32(need))
	}
	r.needs = codec.Bytes(r.needs)
	return r
}

func (u *update) summarize(r resolved) store.Resolution {
	summary := store.Resolution{Project: r.Project, Epoch: u.judged[r.file.Path].Epoch}
	if r.Prefix != "" {
		summary.Prefix = r.Prefix + u.Languages.Named(r.file.Language).Separator
	}
	for _, edge := range r.Edges {
		switch {
		case edge.Confidence != graph.Unresolved && edge.Kind == graph.Calls:
			summary.Calls++
			fallthrough
		case edge.Confidence != graph.Unresolved:
			summary.Edges++
		case edge.Kind == graph.Calls:
			summary.Unresolved++
		}
	}
	return summary
}

// affected returns the files that needed something which has changed. After an edit inside a function there is no such thing.
func (u *update) affected() (paths []string) {
	if len(u.changed) == 0 {
		return nil
	}
	u.Store.EachBlob(store.Needs, func(id int64, blob []byte) {
		needs, err := codec.ReadBytes(blob)
		if u.Store.Fail(err); u.Catalog.ByID[id] != nil && u.hasChanged(needs) {
			paths = append(paths, u.Catalog.ByID[id].Path)
		}
	})
	return paths
}

// hasChanged takes packed needs, which are in order.
func (u *update) hasChanged(needs []byte) bool {
	count := len(needs) / 4
	at := func(i int) resolve.Need { return resolve.Need(binary.LittleEndian.Uint32(needs[4*i:])) }
	if len(u.changed)*8 > count {
		for i := range count {
			if u.changed[at(i)] {
				return true
			}
		}
		return false
	}
	for need := range u.changed {
		if i := sort.Search(count, func(i int) bool { return at(i) >= need }); i < count && at(i) == need {
			return true
		}
	}
	return false
}
