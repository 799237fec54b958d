package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/pathmatch"
	"rolekit/indexer/internal/store"
)

// FileLinks is the files that some others use, or are used by.
type FileLinks struct {
	Relation string     `json:"relation"`
	Files    []FileLink `json:"files"`
	// Unresolved counts the calls that may lead to other files.
	Unresolved int `json:"unresolved"`
	Page
}

// FileLink is a file, and how many edges or commits tie it to the subject.
type FileLink struct {
	Path     string `json:"path"`
	Count    int    `json:"count"`
	Distance int    `json:"distance"`
}

func (l FileLinks) String() string {
	var text strings.Builder
	for _, file := range l.Files {
		if fmt.Fprintf(&text, "%s %d", printable(file.Path), file.Count); file.Distance > 1 {
			fmt.Fprintf(&text, " (depth %d)", file.Distance)
		}
		text.WriteByte('\n')
	}
	if len(l.Files) == 0 {
		fmt.Fprintf(&text, "no known %s\n", l.Relation)
	}
	return text.String() + l.footer() + unresolvedNote(l.Unresolved)
}

func (s *Source) filesWhere(wanted func(*store.File) bool) (files []*store.File) {
	for _, file := range s.Catalog.ByPath {
		if wanted(file) {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b *store.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// sourcesAt returns the source files of a path: a file, a folder, a glob, or the manifest of a project.
func (s *Source) sourcesAt(written string) []*store.File {
	place, err := s.relative(written)
	if err != nil {
		return nil
	}
	if found := s.filesNamed(place); s.Languages.For(place) != nil && len(found) == 1 {
		place = found[0].Path
	}
	return s.filesWhere(func(file *store.File) bool {
		return file.HasNodes() && (pathmatch.Within(file.Path, place) || file.Project == place)
	})
}

// sourcesOf is sourcesAt that also takes the name of a module or a project, unless a symbol other than a module has that name.
func (s *Source) sourcesOf(written string) []*store.File {
	if files := s.sourcesAt(written); len(files) > 0 {
		return files
	}
	if nodes, _ := s.find(written); slices.ContainsFunc(nodes, anySymbol) {
		return nil
	}
	suffix := "." + strings.Join(nameParts(written), ".") + "."
	files := s.filesWhere(func(file *store.File) bool {
		return file.HasNodes() && strings.HasSuffix("."+strings.ReplaceAll(file.Prefix, "::", "."), suffix)
	})
	for _, node := range s.Store.NodesNamed(written) {
		if node.Class == graph.Project && len(files) == 0 {
			files = s.sourcesAt(s.file(node.File).Path)
		}
	}
	return files
}

// Dependencies finds the symbols that a symbol uses, or the files that a file, folder, module or project does.
func (s *Source) Dependencies(request Request) (fmt.Stringer, error) {
	if files := s.sourcesOf(request.Subject); len(files) > 0 {
		answer := s.fileLinks("dependencies", files, request, func(file *store.File, use func(int64)) {
			edges := slices.DeleteFunc(s.Store.EdgesOf(file.ID), func(e graph.Edge) bool { return e.Confidence == graph.Unresolved || !isDependence(e) })
			s.load(each(edges, func(e graph.Edge) graph.Key { return e.Target }))
			for _, e := range edges {
				use(s.node(e.Target).File)
			}
		})
		for _, file := range files {
			answer.Unresolved += file.Unresolved
		}
		return answer, nil
	}
	return s.relatives("dependencies", request, anySymbol, func(w *walker, node store.Node) []step {
		return w.walk(node, request.depth(), func(user store.Node) []step {
			return w.forward(s.crossing(user, func(inner store.Node) []edge { return s.edgesFrom(inner) }))
		})
	})
}

// Dependents is Dependencies the other way round.
func (s *Source) Dependents(request Request) (fmt.Stringer, error) {
	if files := s.sourcesOf(request.Subject); len(files) > 0 {
		return s.fileLinks("dependents", files, request, func(file *store.File, use func(int64)) {
			for _, node := range s.Store.NodesIn(file.ID) {
				for _, e := range s.edgesTo(node.Key) {
					if isDependence(e.Edge) {
						use(e.file.ID)
					}
				}
			}
		}), nil
	}
	return s.relatives("dependents", request, anySymbol, func(w *walker, node store.Node) []step {
		w.unresolved = len(s.namesakes(node.Name, s.file(node.File).Language))
		return w.walk(node, request.depth(), func(used store.Node) []step {
			return backward(s.crossing(used, func(inner store.Node) []edge { return s.edgesTo(inner.Key) }))
		})
	})
}

// isDependence leaves out the edges that no code states: a Go type fits an interface without knowing of it.
func isDependence(e graph.Edge) bool { return e.Line != 0 }

// crossing returns the edges between a node's family and the rest of the graph.
func (s *Source) crossing(node store.Node, edgesAt func(store.Node) []edge) (edges []edge) {
	family, isIn := []store.Node{node}, map[graph.Key]bool{}
	if !isWholeFile(node) {
		family = s.family(node)
	}
	for _, inner := range family {
		isIn[inner.Key], edges = true, append(edges, edgesAt(inner)...)
	}
	slices.SortStableFunc(edges, bySite)
	return slices.DeleteFunc(edges, func(e edge) bool {
		return isIn[e.Source] && isIn[e.Target] || !isDependence(e.Edge) || isUnresolved(e) && e.Kind != graph.Calls
	})
}

func (s *Source) fileLinks(relation string, level []*store.File, request Request, neighbours func(*store.File, func(id int64))) FileLinks {
	reached := map[int64]bool{}
	var links []FileLink
	for distance := 1; distance <= request.depth() && s.ctx.Err() == nil; distance++ {
		counts := map[int64]int{}
		for _, file := range level {
			reached[file.ID] = true
			neighbours(file, func(id int64) { counts[id]++ })
		}
		maps.DeleteFunc(counts, func(id int64, _ int) bool { return reached[id] })
		level = each(slices.Collect(maps.Keys(counts)), s.file)
		for _, file := range level {
			links = append(links, FileLink{file.Path, counts[file.ID], distance})
		}
	}
	return s.pageOfLinks(relation, links, request.Cursor)
}

func (s *Source) pageOfLinks(relation string, links []FileLink, cursor int) FileLinks {
	slices.SortFunc(links, func(a, b FileLink) int {
		return cmp.Or(a.Distance-b.Distance, b.Count-a.Count, strings.Compare(a.Path, b.Path))
	})
	links, page := paginate(s, links, cursor, results)
	return FileLinks{Relation: relation, Files: append([]FileLink{}, links...), Page: page}
}
