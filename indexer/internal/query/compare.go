package query

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"rolekit/indexer/internal/diff"
	"rolekit/indexer/internal/git"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/lineage"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/syntax"
	"rolekit/internal/textfile"
)

// comparison is the files on disk against a commit.
type comparison struct {
	commit  string
	changes []diff.Change
	// files are the changed ones that exist now. usesBefore counts, by name, the uses in the earlier versions.
	files      []string
	usesBefore map[string]int
}

func (s *Source) compare(ref string) (c comparison, err error) {
	repository := git.Repository{Root: s.Root.Name()}
	if c.commit, err = repository.Commit(s.ctx, cmp.Or(ref, "HEAD")); err != nil {
		return c, err
	}
	files, err := repository.Diff(s.ctx, c.commit)
	if err != nil {
		return c, err
	}
	untracked, err := repository.Untracked(s.ctx)
	if err != nil {
		return c, err
	}
	before, after, renames := map[string][]diff.Version{}, map[string][]diff.Version{}, map[string]string{}
	for _, file := range append(files, each(untracked, func(name string) git.Change { return git.Change{After: name} })...) {
		if file.Before != "" {
			before[file.Before] = nil
		}
		if file.After != "" {
			after[file.After] = s.versionsNow(file.After)
		}
		if file.Before != "" && file.After != "" && file.Before != file.After {
			renames[file.Before] = file.After
		}
	}
	c.files, c.usesBefore = sortedKeys(after), map[string]int{}
	// A file that the index leaves out today has no symbols to compare with.
	parsed := slices.DeleteFunc(sortedKeys(before), func(name string) bool {
		now, isPresent := after[cmp.Or(renames[name], name)]
		return s.Languages.For(name) == nil || isPresent && now == nil
	})
	parser := syntax.NewParser(s.ctx)
	defer parser.Close()
	err = repository.EachBlob(s.ctx, c.commit, parsed, languages.MaxSourceSize, func(name string, content []byte) {
		if facts, err := s.Languages.Read(parser, name, textfile.Clean(content)); err == nil {
			before[name] = versionsOf(name, store.NodesOf(facts))
			for _, site := range facts.Sites {
				c.usesBefore[site.Expr.HeadName()]++
			}
		}
	})
	c.changes = diff.Compare(flatten(before, "before"), flatten(after, "after"), renames, s.Settings.RenameSimilarity)
	return c, err
}

func (s *Source) versionsNow(name string) []diff.Version {
	file := s.Catalog.ByPath[name]
	if file == nil || !file.HasNodes() {
		return nil
	}
	s.seen[file] = true
	nodes := s.remember(s.Store.NodesWithPrints(file.ID))
	slices.SortFunc(nodes, s.byPlace)
	return versionsOf(name, nodes)
}

func versionsOf(name string, nodes []store.Node) []diff.Version {
	return each(nodes, func(node store.Node) diff.Version {
		return diff.Version{Entity: node.Entity(name), Key: node.Key, Parent: node.Parent}
	})
}

// flatten lets a file with no symbols stand for itself. Git has said that it differs, so each side has its own print.
func flatten(files map[string][]diff.Version, side string) (all []diff.Version) {
	for _, name := range sortedKeys(files) {
		if all = append(all, files[name]...); files[name] == nil {
			detail := graph.Detail{Kind: "file", Line: 1, EndLine: 1, Depth: -1, Print: graph.Print{Shape: xxh3.HashString(side)}}
			all = append(all, diff.Version{Entity: lineage.Entity{Path: name, Name: path.Base(name), Class: graph.Source, Detail: detail}, Key: graph.FileKey(name)})
		}
	}
	return all
}

// orphans returns the uses that still name a symbol which is gone or renamed. Where others have its
// name, only the files that use its old file count: an unresolved `new` is seldom about this one.
func (s *Source) orphans(old *diff.Version) []edge {
	language := s.Languages.For(old.Path)
	if language == nil || old.Depth < 0 {
		return nil
	}
	edges := s.namesakes(old.Name, language.Name)
	if len(edges) == 0 || len(s.matching(s.Store.NodesNamed(old.Name), []string{old.Name})) == 0 {
		return edges
	}
	isUser := map[string]bool{old.Path: true}
	for _, key := range []graph.Key{graph.FileKey(old.Path), old.Parent, s.whole(s.node(old.Parent)).Key} {
		for _, e := range s.edgesTo(key) {
			isUser[e.file.Path] = true
		}
	}
	return slices.DeleteFunc(edges, func(e edge) bool { return !isUser[e.file.Path] })
}

func sortedKeys[Value any](table map[string]Value) []string {
	return slices.Sorted(maps.Keys(table))
}
