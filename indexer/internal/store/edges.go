package store

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"

	"rolekit/indexer/internal/codec"
	"rolekit/indexer/internal/graph"
)

// batchRows go into one statement. The driver's cost of binding grows with the square of their number.
const batchRows = 16

// insertAll inserts rows of some width, several to a statement.
func (s *Store) insertAll(table string, width, count int, appendRow func(args []any, i int) []any) {
	row := "(?" + strings.Repeat(", ?", width-1) + ")"
	single, batch := "INSERT INTO "+table+" VALUES "+row, "INSERT INTO "+table+" VALUES "+row+strings.Repeat(", "+row, batchRows-1)
	var args []any
	for i := range count {
		if args = appendRow(args, i); i >= count-count%batchRows {
			s.exec(single, args...)
			args = args[:0]
		} else if len(args) == width*batchRows {
			s.exec(batch, args...)
			args = args[:0]
		}
	}
}

// Run is the edges that one file has to one target.
type Run struct {
	File  int64
	Edges []graph.Edge
}

// EdgesOf returns the edges whose sites are in a file, in the order of their targets.
func (s *Store) EdgesOf(file int64) []graph.Edge {
	blob := s.Blob(Outgoing, file)
	if blob == nil {
		return nil
	}
	edges, err := codec.AppendEdges(nil, blob)
	s.Fail(err)
	return edges
}

// EachFileEdges gives use the edges of each file, which last until it returns.
func (s *Store) EachFileEdges(use func(file int64, edges []graph.Edge)) {
	var edges []graph.Edge
	s.EachBlob(Outgoing, func(file int64, blob []byte) {
		var err error
		edges, err = codec.AppendEdges(edges[:0], blob)
		s.Fail(err)
		use(file, edges)
	})
}

// EdgesTo returns the edges to a target.
func (s *Store) EdgesTo(target graph.Key) (runs []Run) {
	var file int64
	var blob sql.RawBytes
	s.each("SELECT file, edges FROM incoming WHERE target = ?", []any{int64(target)}, []any{&file, &blob}, func() {
		edges, err := codec.AppendEdges(nil, blob)
		s.Fail(err)
		runs = append(runs, Run{file, edges})
	})
	return runs
}

// PutEdges replaces a file's edges, and returns the runs that AddRuns has to write for it.
func (s *Store) PutEdges(file int64, edges []graph.Edge) (added []Run) {
	old := map[graph.Key][]graph.Edge{}
	if !s.isDraft {
		for run := range codec.ByTarget(s.EdgesOf(file)) {
			old[run[0].Target] = run
		}
	}
	for run := range codec.ByTarget(edges) {
		if slices.Equal(old[run[0].Target], run) {
			delete(old, run[0].Target)
		} else {
			added = append(added, Run{file, run})
		}
	}
	for target := range old {
		s.exec("DELETE FROM incoming WHERE target = ? AND file = ?", int64(target), file)
	}
	if len(edges) == 0 {
		s.PutBlob(Outgoing, file, nil)
	} else if len(added)+len(old) > 0 {
		s.PutBlob(Outgoing, file, codec.Edges(edges))
	}
	return added
}

// AddRuns writes runs in the order of the table, which for many is several times faster.
func (s *Store) AddRuns(runs []Run) {
	type position struct {
		target graph.Key
		file   int64
		index  int
	}
	order := make([]position, len(runs))
	for i, run := range runs {
		order[i] = position{run.Edges[0].Target, run.File, i}
	}
	slices.SortFunc(order, func(a, b position) int {
		if a.target != b.target {
			return cmp.Compare(a.target, b.target)
		}
		return cmp.Compare(a.file, b.file)
	})
	s.insertAll("incoming", 3, len(order), func(args []any, i int) []any {
		return append(args, int64(order[i].target), order[i].file, codec.Edges(runs[order[i].index].Edges))
	})
}

// Sharing returns the files with a share in a group.
func (s *Store) Sharing(group graph.Key) []int64 {
	return column[int64](s, "SELECT file FROM shares WHERE name = ?", int64(group))
}

// Membership says that a file has a share in a group.
type Membership struct {
	Group graph.Key
	File  int64
}

// ChangeShares removes some memberships and adds others.
func (s *Store) ChangeShares(removed, added []Membership) {
	for _, m := range removed {
		s.exec("DELETE FROM shares WHERE name = ? AND file = ?", int64(m.Group), m.File)
	}
	slices.SortFunc(added, func(a, b Membership) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.File, b.File)) })
	s.insertAll("shares", 2, len(added), func(args []any, i int) []any { return append(args, int64(added[i].Group), added[i].File) })
}

// CountUsers returns how many files have edges to each of some targets.
func (s *Store) CountUsers(targets []graph.Key) map[graph.Key]int {
	counts := map[graph.Key]int{}
	var target graph.Key
	var count int
	s.each("SELECT target, count(*) FROM incoming WHERE target IN (SELECT value FROM json_each(?)) GROUP BY target", []any{jsonList(targets)},
		[]any{number(&target), number(&count)}, func() { counts[target] = count })
	return counts
}
