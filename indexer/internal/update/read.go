package update

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"github.com/zeebo/xxh3"

	"rolekit/indexer/internal/codec"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/ngram"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/syntax"
	"rolekit/indexer/internal/workspace"
)

// largeSource is the size from which files are parsed one at a time. A tree takes some sixty times the size of its text.
const largeSource = 1 << 20

const manyChanges = 100

// reading is a changed file, with all the work done that needs no store.
type reading struct {
	Change
	before *store.File
	file   store.File
	isSame bool // only its stamp has changed

	ngrams, declarations, sites []byte
	nodes                       []store.Node
	words                       []store.Words
	groups                      []graph.Key
}

func (u *update) readAll(ctx context.Context, changes []Change) {
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	var small, large []*reading
	for _, change := range changes {
		r := &reading{Change: change, before: u.Catalog.ByPath[change.Path]}
		if change.Stamp.Size > largeSource && u.Languages.For(change.Path) != nil {
			large = append(large, r)
		} else {
			small = append(small, r)
		}
	}
	if len(changes) > manyChanges {
		// Little lives long here, so the collector would run after every few files. This is never touched, and so not resident.
		ballast := make([]byte, 24<<20)
		defer runtime.KeepAlive(ballast)
	}
	// One job has all the large files, and starts first, so that no worker is left alone with it at the end.
	jobs := slices.Insert(slices.Collect(slices.Chunk(small, 1)), 0, large)
	pipeline(ctx, jobs, func(done func(*reading)) (func([]*reading), func()) {
		parser, buffer := syntax.NewParser(ctx), make([]byte, 256<<10)
		return func(job []*reading) {
			for _, next := range job {
				r := *next // a copy, which is garbage once it is written
				if ctx.Err() != nil {
					return
				} else if !r.IsGone {
					u.read(parser, buffer, &r)
				}
				done(&r)
			}
		}, parser.Close
	}, u.write)
}

// read never fails: trouble is a reason to skip the file.
func (u *update) read(parser *syntax.Parser, buffer []byte, r *reading) {
	r.file = store.File{Path: r.Path, Stamp: r.Stamp}
	if language := u.Languages.For(r.Path); language != nil {
		r.file.Language = language.Name
	}
	text, err := workspace.ReadText(u.Root, r.Path, buffer)
	if failure := new(fs.PathError); errors.As(err, &failure) {
		err = failure.Err
	}
	if r.file.Hash = int64(xxh3.Hash(text)); err != nil {
		r.file.Hash = int64(xxh3.HashString("\x00" + err.Error()))
	}
	if r.isSame = r.before != nil && r.before.Hash == r.file.Hash; r.isSame {
		return
	}
	if r.file.IsText = err == nil; err == nil {
		r.ngrams, r.file.Lines = codec.Bytes(ngram.New(text)), bytes.Count(text, []byte{'\n'})
	}
	if err == nil && r.file.Language != "" {
		err = u.parse(parser, text, r)
	}
	if err != nil && (r.file.Language != "" || !errors.Is(err, workspace.ErrBinary)) {
		r.file.Skipped = err.Error()
	}
}

func (u *update) parse(parser *syntax.Parser, text []byte, r *reading) (err error) {
	defer func() {
		if failure := recover(); failure != nil { // one odd file must not cost the whole index
			err = fmt.Errorf("roleindex failed on it, which is a bug: %v", failure)
		}
	}()
	if len(text) > largeSource {
		defer syntax.ReleaseMemory()
	}
	facts, err := u.Languages.Read(parser, r.Path, text)
	if err != nil {
		return err
	}
	nodes, words := store.NodesOf(facts), make([]store.Words, len(facts.Symbols))
	for i, node := range nodes {
		words[i] = store.WordsOf(node, r.Path)
	}
	r.declarations, r.sites, r.nodes, r.words, r.groups = codec.Declarations(facts), codec.Sites(facts.Sites), nodes, words, groupsOf(facts)
	r.file.Symbols, r.file.Trouble = len(facts.Symbols)-1, facts.Trouble
	return nil
}

func groupsOf(facts *graph.File) (groups []graph.Key) {
	if facts != nil {
		for _, share := range facts.Shares {
			groups = append(groups, graph.GroupKey(share.Group))
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
