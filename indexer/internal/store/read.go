package store

import (
	"context"
	"database/sql"

	"rolekit/indexer/internal/graph"
)

// Symbol is a node, as answers show it.
type Symbol struct {
	ID        int    `json:"-"`
	Name      string `json:"name"`
	Qualified string `json:"qualified"`
	Kind      string `json:"kind"`
	Path      string `json:"path"`
	Line      int    `json:"line"`
	EndLine   int    `json:"end_line"`
	Depth     int    `json:"depth"`
	Signature string `json:"signature"`
}

// Site is a call site.
type Site struct {
	Callee     int              `json:"-"`
	Path       string           `json:"path"`
	Line       int              `json:"line"`
	Caller     string           `json:"caller"`
	Confidence graph.Confidence `json:"confidence"`
}

// Counts are the sizes of the graph.
type Counts struct {
	Symbols    int `json:"symbols"`
	Calls      int `json:"calls"`
	Unresolved int `json:"unresolved"`
}

func (s *Store) symbols(ctx context.Context, condition, argument string) ([]Symbol, error) {
	return collect(ctx, s, func(rows *sql.Rows, n *Symbol) error {
		return rows.Scan(&n.ID, &n.Name, &n.Qualified, &n.Kind, &n.Path, &n.Line, &n.EndLine, &n.Depth, &n.Signature)
	}, "SELECT * FROM nodes WHERE "+condition+" ORDER BY id", argument)
}

// Named returns the definitions of a name, in any case.
func (s *Store) Named(ctx context.Context, name string) ([]Symbol, error) {
	return s.symbols(ctx, "name = ? COLLATE NOCASE AND kind != 'impl'", name)
}

// InFile returns a file's symbols in order.
func (s *Store) InFile(ctx context.Context, path string) ([]Symbol, error) {
	return s.symbols(ctx, "path = ?", path)
}

// Sites returns the calls of a name, whatever they resolve to.
func (s *Store) Sites(ctx context.Context, name string) ([]Site, error) {
	return collect(ctx, s, func(rows *sql.Rows, site *Site) error {
		return rows.Scan(&site.Callee, &site.Path, &site.Line, &site.Caller, &site.Confidence)
	}, `SELECT callee, calls.path, calls.line, coalesce(qualified, ''), confidence
		FROM calls LEFT JOIN nodes ON id = caller WHERE calls.name = ? ORDER BY calls.path, calls.line`, name)
}

// Count returns the sizes of the graph.
func (s *Store) Count(ctx context.Context) (counts Counts, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT (SELECT count(*) FROM nodes), count(*) FILTER (WHERE callee >= 0), count(*) FILTER (WHERE callee < 0) FROM calls`).
		Scan(&counts.Symbols, &counts.Calls, &counts.Unresolved)
	return counts, err
}
