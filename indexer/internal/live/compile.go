package live

import (
	"context"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"rolekit/indexer/internal/compiler"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/update"
)

// mostHeld bounds the verdicts that wait to be written. Those written stay, even if the compiler then fails.
const mostHeld = 20_000

// sources are a language's files at one moment.
type sources struct {
	// hashes have the manifests too, and epochs only what a compiler can take.
	hashes, epochs map[string]int64
	// due are those that it has yet to see.
	due  []string
	last store.Compilation
}

func sourcesByLanguage(s *query.Source) map[string]*sources {
	all := map[string]*sources{}
	for _, name := range slices.Sorted(maps.Keys(s.Catalog.ByPath)) {
		file := s.Catalog.ByPath[name]
		if file.Language == "" {
			continue
		}
		if all[file.Language] == nil {
			all[file.Language] = &sources{hashes: map[string]int64{}, epochs: map[string]int64{}, last: s.Catalog.Compilations[file.Language]}
		}
		own := all[file.Language]
		if own.hashes[name] = file.Hash; !s.IsCompilable(file) {
			continue
		}
		if own.epochs[name] = s.Catalog.Epoch(file.OwnProject()); !s.Catalog.IsCompiled(file) {
			own.due = append(own.due, name)
		}
	}
	return all
}

// compiling runs each language's compiler on the files that are due.
type compiling struct {
	// tried is, by language, the work that is not to be repeated until something changes.
	tried map[string]graph.Key
	// isAskedFor also redoes what a compiler had trouble with, such as dependencies that were not yet fetched.
	isAskedFor bool
}

func (c compiling) all(ctx context.Context, x *Index, folder string) error {
	var all map[string]*sources
	if err := x.inspect(ctx, func(s *query.Source) error { all = sourcesByLanguage(s); return nil }); err != nil {
		return err
	}
	root, err := os.OpenRoot(x.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, l := range x.languages {
		if own := all[l.Name]; own != nil && len(own.epochs) > 0 {
			job := compiler.Job{Root: root, Language: l, Settings: x.Settings, Folder: filepath.Join(folder, l.Name), Hashes: own.hashes, Paths: own.due}
			if err := c.one(ctx, x, job, own); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c compiling) one(ctx context.Context, x *Index, job compiler.Job, own *sources) error {
	program, stamp, failure := job.Find()
	isReplaced := failure == nil && own.last.Stamp != "" && own.last.Stamp != importStamp && own.last.Stamp != stamp
	if isReplaced || failure == nil && c.isAskedFor && len(own.due) == 0 && own.last.Trouble != "" {
		job.Paths = slices.Sorted(maps.Keys(own.epochs))
	}
	work := graph.NameKey(stamp)
	for _, name := range job.Paths {
		work = work.With(name).Mix(graph.Key(own.hashes[name])).Mix(graph.Key(own.epochs[name]))
	}
	if len(job.Paths) == 0 || c.tried[job.Language.Name] == work {
		return nil
	}
	c.tried[job.Language.Name] = work
	if own.last.Trouble != "" { // a file that it fails on must not keep it from all those after
		start := rand.IntN(len(job.Paths)) //nolint:gosec // any will do
		job.Paths = slices.Concat(job.Paths[start:], job.Paths[:start])
	}

	r := &recorder{Index: x, sources: own, language: job.Language, run: store.Compilation{Compiler: job.Language.Compiler.Program, Stamp: own.last.Stamp}, stamp: stamp}
	if failure == nil {
		r.run.Trouble, failure = job.Run(ctx, program, func(path string, verdicts graph.Verdicts) error { return r.add(ctx, path, verdicts) })
	}
	if failure != nil {
		r.run.Trouble = failure.Error()
	} else if r.judged > 0 && !isReplaced { // two servers with different compilers must not take turns for ever
		delete(c.tried, job.Language.Name)
	}
	return r.flush(ctx)
}

// recorder writes a compiler's verdicts in batches.
type recorder struct {
	*Index
	*sources
	language *language.Language
	run      store.Compilation
	// stamp becomes the run's with the first verdict.
	stamp string
	held  []update.Judged
	// size counts the verdicts that are held, and judged all files.
	size, judged int
}

func (r *recorder) add(ctx context.Context, path string, verdicts graph.Verdicts) error {
	r.held, r.run.Stamp = append(r.held, update.Judged{Path: path, Hash: r.hashes[path], Epoch: r.epochs[path], Verdicts: verdicts}), r.stamp
	r.judged++
	if r.size += len(verdicts.Sites); r.size < mostHeld {
		return nil
	}
	return r.flush(ctx)
}

func (r *recorder) flush(ctx context.Context) error {
	if len(r.held) == 0 && r.run == r.last {
		return ctx.Err()
	}
	defer func() { r.held, r.size, r.last = nil, 0, r.run }()
	return r.write(ctx, func() {
		update.Confirm(ctx, r.target(), r.held)
		r.store.PutCompilation(r.catalog, r.language.Name, r.run)
	})
}
