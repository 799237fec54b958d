package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/diff"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/pathmatch"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/whole"
)

// mostReachShown bounds each list in a line of text. JSON has mostUnresolvedShown.
const mostReachShown = 3

// Changes answers the question of that name.
type Changes struct {
	Commit  string   `json:"commit"`
	Changes []Change `json:"changes"`
	Page
}

// Change is what became of one symbol, or of a file.
type Change struct {
	Fate      diff.Fate `json:"change"`
	Name      string    `json:"name"`
	Qualified string    `json:"qualified"`
	Kind      string    `json:"kind"`
	Path      string    `json:"path"`
	Line      int       `json:"line"`
	EndLine   int       `json:"end_line"`
	// From is the earlier name or place of what was renamed or moved, and IsEdited says that its code changed too.
	From     string `json:"from,omitempty"`
	IsEdited bool   `json:"edited,omitempty"`
	// Callers use it, Tests reach it at any remove, and Broken still use its old name.
	Callers Reach `json:"callers"`
	Tests   Reach `json:"tests"`
	Broken  Reach `json:"broken"`
}

// Reach counts some sites, and holds the first of them.
type Reach struct {
	Count int    `json:"count"`
	First []Site `json:"first"`
}

// Changes compares the files on disk with a commit, HEAD by default.
func (s *Source) Changes(request Request) (Changes, error) {
	place, err := s.relative(request.Path)
	if err != nil {
		return Changes{}, err
	}
	compared, err := s.compare(request.Subject)
	if err != nil {
		return Changes{}, err
	}
	changes := slices.DeleteFunc(compared.changes, func(change diff.Change) bool { return !pathmatch.Within(change.Latest().Path, place) })
	changes, page := paginate(s, changes, request.Cursor, results)
	var all *whole.Graph
	if len(changes) > 0 {
		all = s.wholeGraph()
	}
	return Changes{compared.commit, each(changes, func(change diff.Change) Change { return s.change(change, all) }), page}, nil
}

func (s *Source) change(c diff.Change, all *whole.Graph) Change {
	latest := c.Latest()
	change := Change{Fate: c.Fate, Name: latest.Name, Qualified: latest.Local, Kind: latest.Kind, Path: latest.Path, Line: latest.Line, EndLine: latest.EndLine, IsEdited: c.IsEdited}
	if file := s.Catalog.ByPath[latest.Path]; file != nil && latest.Depth >= 0 {
		change.Qualified = file.Prefix + latest.Local
	}
	var users, broken []edge
	var reached []graph.Key
	if c.Fate == diff.Moved || c.Fate == diff.Renamed {
		change.From = strings.TrimSuffix(strings.TrimPrefix(printable(c.Before.Path)+":"+c.Before.Local, printable(latest.Path)+":"), ":")
	}
	if c.HasLeft() {
		broken = s.orphans(c.Before)
		reached = each(broken, sourceOf)
	}
	if c.After != nil && latest.Depth >= 0 && c.Fate != diff.Reformatted {
		node := s.node(latest.Key)
		users, reached = s.users(node), append(reached, node.Key)
		if c.Fate != diff.Modified {
			reached = append(reached, each(s.family(node), func(inner store.Node) graph.Key { return inner.Key })...)
		}
	}
	tests := each(all.Tests(reached), func(key graph.Key) edge {
		return edge{Edge: graph.Edge{Source: key, Kind: graph.References, Confidence: graph.Inferred}}
	})
	for i := range tests[:min(len(tests), mostUnresolvedShown)] {
		tests[i].file = s.file(s.node(tests[i].Source).File)
	}
	change.Callers, change.Tests, change.Broken = s.reach(users), s.reach(tests), s.reach(broken)
	return change
}

// users returns the sites that use a node, or a method that it overrides.
func (s *Source) users(node store.Node) (edges []edge) {
	for _, used := range append([]store.Node{node}, s.overridden(node)...) {
		edges = append(edges, s.edgesTo(used.Key, graph.Calls, graph.References, graph.Accepts, graph.Inherits, graph.Implements)...)
	}
	return slices.DeleteFunc(edges, func(e edge) bool { return e.Source == node.Key })
}

func (s *Source) reach(edges []edge) Reach {
	return Reach{len(edges), s.sites(edges[:min(len(edges), mostUnresolvedShown)])}
}

func (r Reach) describe(title string, show func(Site) string) string {
	if r.Count == 0 {
		return ""
	}
	return "; " + title + " " + firstOf(each(r.First, show), r.Count, mostReachShown)
}

func (c Change) String() string {
	text := fmt.Sprintf("%s:%s %s %s %s", printable(c.Path), lineRange(c.Line, c.EndLine), c.Fate, c.Kind, c.Qualified)
	if c.Kind == "file" || c.Kind == "project" {
		text = fmt.Sprintf("%s %s", printable(c.Path), c.Fate)
	}
	if c.From != "" {
		text += " from " + c.From
	}
	if c.IsEdited {
		text += ", and edited"
	}
	return text + c.Broken.describe("still used at", Site.place) + c.Callers.describe("callers", Site.place) +
		c.Tests.describe("tests", func(test Site) string { return test.Caller }) + "\n"
}

func (c Changes) String() string {
	return cmp.Or(strings.Join(each(c.Changes, Change.String), ""), "no changes\n") + c.footer()
}
