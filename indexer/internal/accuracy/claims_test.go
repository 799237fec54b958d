package accuracy

import (
	"database/sql"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/store"
)

// symbol is a definition as a tool gives it. Its name is somewhere in its lines.
type symbol struct {
	path, name  string
	first, last int
	// class is the name of the type that it constructs, or is.
	class string
}

type call struct {
	from place
	to   symbol
	// mayBeEarly says that from is where its chain of calls starts.
	mayBeEarly bool
}

// claims are what a tool says of a project.
type claims struct {
	calls []call
	// supertypes are pairs of a type or member, and one that it implements or overrides.
	supertypes [][2]symbol
}

func (claims) String() string { return "" }

func ours(b *testing.B, index *live.Index) claims {
	return ask(b, index, func(s *query.Source, _ query.Request) (all claims, _ error) {
		nodes := map[graph.Key]store.Node{}
		for id := range s.Catalog.ByID {
			for _, node := range s.Store.NodesIn(id) {
				nodes[node.Key] = node
			}
		}
		symbolOf := func(key graph.Key) symbol {
			node := nodes[key]
			found := symbol{path: s.Catalog.ByID[node.File].Path, name: node.Name, first: node.Line, last: node.EndLine}
			switch node.Class {
			case graph.Block:
				found.name = "impl"
			case graph.Constructor:
				found.class = nodes[node.Parent].Name
			}
			return found
		}
		s.Store.EachFileEdges(func(id int64, edges []graph.Edge) {
			file := s.Catalog.ByID[id]
			for _, e := range edges {
				// To a Python compiler, calling a class is a use of the class, which has an edge beside that of its __init__.
				isCreation := file.Language == "python" && e.Kind == graph.References && nodes[e.Target].Class == graph.Struct &&
					slices.ContainsFunc(edges, func(other graph.Edge) bool {
						return other.Line == e.Line && nodes[other.Target].Class == graph.Constructor
					})
				switch {
				case e.Confidence == graph.Unresolved:
				case e.Kind == graph.Calls || isCreation:
					to := symbolOf(e.Target)
					if file.Language == "python" {
						to.class = ""
					}
					all.calls = append(all.calls, call{place{file.Path, int(e.Line)}, to, false})
				case e.Kind == graph.Inherits && (file.Language == "go" || file.Language == "rust"): // embedding, and a trait's bounds
				case e.Kind == graph.Inherits || e.Kind == graph.Implements || e.Kind == graph.Overrides:
					all.supertypes = append(all.supertypes, [2]symbol{symbolOf(e.Source), symbolOf(e.Target)})
				}
			}
		})
		return all, nil
	}, query.Request{})
}

// codegraph runs with no network and an empty environment. What it has in place of overrides are made-up calls, from the base to each.
func codegraph(b *testing.B, p project) (all claims) {
	dir := b.TempDir()
	shell(b, dir, `cp -r '`+p.path("code")+`' code; env -i HOME="$PWD" DO_NOT_TRACK=1 PATH="$PATH" bwrap --dev-bind / / --unshare-net codegraph init --yes code`)
	db, err := sql.Open("sqlite", filepath.Join(dir, "code/.codegraph/codegraph.db"))
	must(b, err)
	defer db.Close()
	rows, err := db.QueryContext(b.Context(), `SELECT e.kind, coalesce(e.line, 0), coalesce(e.provenance, '') = 'heuristic',
		s.file_path, s.name, s.start_line, s.end_line, t.file_path, t.name, t.start_line, t.end_line
		FROM edges e JOIN nodes s ON s.id = e.source JOIN nodes t ON t.id = e.target`)
	must(b, err)
	defer rows.Close()
	for rows.Next() {
		var kind string
		var line int
		var isMadeUp bool
		var from, to symbol
		must(b, rows.Scan(&kind, &line, &isMadeUp, &from.path, &from.name, &from.first, &from.last, &to.path, &to.name, &to.first, &to.last))
		switch {
		case kind == "calls" && isMadeUp && from.name == to.name:
			all.supertypes = append(all.supertypes, [2]symbol{to, from})
		case kind == "instantiates":
			to.class = to.name
			fallthrough
		case kind == "calls" && !isMadeUp:
			all.calls = append(all.calls, call{place{from.path, line}, to, true})
		case kind == "implements" && p.language == "rust":
			all.supertypes = append(all.supertypes, [2]symbol{{path: from.path, name: "impl", first: line, last: line}, to})
		case kind == "implements" || kind == "overrides" || kind == "extends" && p.language != "go" && p.language != "rust":
			all.supertypes = append(all.supertypes, [2]symbol{from, to})
		}
	}
	must(b, rows.Err())
	return all
}

// wordHits returns the lines that `rg -nw NAME` shows, for every name.
func wordHits(b *testing.B, p project, t *truth) map[string][]place {
	hits := map[string][]place{}
	for hit := range strings.Lines(shell(b, p.path("code"), `rg -no '#?[\w$]+' .`)) {
		parts := strings.SplitN(strings.TrimSpace(strings.TrimPrefix(hit, "./")), ":", 3)
		line, err := strconv.Atoi(parts[1])
		must(b, err)
		if at, known := (place{parts[0], line}), hits[parts[2]]; t.files[at.path] != nil && (len(known) == 0 || known[len(known)-1] != at) {
			hits[parts[2]] = append(known, at)
		}
	}
	return hits
}
