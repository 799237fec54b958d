package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/gob"
	"errors"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/workspace"
)

// Entry is what the index knows of a file.
type Entry struct {
	Path    string
	Stamp   workspace.Stamp
	SHA256  string
	Skipped string
	// File is nil in an update that changes only the stamp.
	File *graph.File
}

// Entries returns every file, without its facts.
func (s *Store) Entries(ctx context.Context) ([]Entry, error) {
	return collect(ctx, s, func(rows *sql.Rows, e *Entry) error {
		return rows.Scan(&e.Path, &e.Stamp.Size, &e.Stamp.ModTime, &e.SHA256, &e.Skipped)
	}, "SELECT path, size, mod_time, sha256, skipped FROM files ORDER BY path")
}

// Files returns every file's facts.
func (s *Store) Files(ctx context.Context) ([]graph.File, error) {
	return collect(ctx, s, func(rows *sql.Rows, file *graph.File) error {
		var facts []byte
		if err := rows.Scan(&facts); err != nil {
			return err
		}
		if err := gob.NewDecoder(bytes.NewReader(facts)).Decode(file); err != nil {
			return errors.Join(ErrUnusable, err)
		}
		return nil
	}, "SELECT facts FROM files")
}

// Update writes changed files and, unless it is nil, the graph that they now make. It is all or nothing.
func (s *Store) Update(ctx context.Context, changed []Entry, removed []string, resolved *graph.Graph) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	for _, path := range removed {
		if _, err := tx.ExecContext(ctx, "DELETE FROM files WHERE path = ?", path); err != nil {
			return err
		}
	}
	for _, entry := range changed {
		if err := writeEntry(ctx, tx, entry); err != nil {
			return err
		}
	}
	if resolved != nil {
		if err := writeGraph(ctx, tx, resolved); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func writeEntry(ctx context.Context, tx *sql.Tx, entry Entry) (err error) {
	if entry.File == nil {
		_, err = tx.ExecContext(ctx, "UPDATE files SET size = ?, mod_time = ? WHERE path = ?", entry.Stamp.Size, entry.Stamp.ModTime, entry.Path)
		return err
	}
	var facts bytes.Buffer
	if err = gob.NewEncoder(&facts).Encode(entry.File); err == nil {
		_, err = tx.ExecContext(ctx, "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", entry.Path, entry.Stamp.Size, entry.Stamp.ModTime, entry.SHA256, entry.Skipped, facts.Bytes())
	}
	return err
}

// writeGraph builds the indexes after the rows, which is several times faster than keeping them up.
func writeGraph(ctx context.Context, tx *sql.Tx, resolved *graph.Graph) error {
	if _, err := tx.ExecContext(ctx, `
		DROP INDEX IF EXISTS nodes_by_name; DROP INDEX IF EXISTS nodes_by_path; DROP INDEX IF EXISTS calls_by_name;
		DELETE FROM nodes; DELETE FROM calls`); err != nil {
		return err
	}
	if err := insert(ctx, tx, "nodes", len(resolved.Nodes), func(i int) []any {
		n := resolved.Nodes[i]
		return []any{i, n.Name, n.Qualified, n.Kind, n.Path, n.Line, n.EndLine, n.Depth, n.Signature}
	}); err != nil {
		return err
	}
	if err := insert(ctx, tx, "calls", len(resolved.Edges), func(i int) []any {
		e := resolved.Edges[i]
		return []any{e.Name, e.Callee, e.Caller, e.Path, e.Line, string(e.Confidence)}
	}); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `
		CREATE INDEX nodes_by_name ON nodes (name COLLATE NOCASE); CREATE INDEX nodes_by_path ON nodes (path);
		CREATE INDEX calls_by_name ON calls (name)`)
	return err
}

func insert(ctx context.Context, tx *sql.Tx, table string, count int, row func(int) []any) error {
	if count == 0 {
		return nil
	}
	statement, err := tx.PrepareContext(ctx, "INSERT INTO "+table+" VALUES ("+strings.Join(slices.Repeat([]string{"?"}, len(row(0))), ",")+")") //nolint:gosec // our own names
	if err != nil {
		return err
	}
	defer statement.Close()
	uncancelled := context.WithoutCancel(ctx) // the driver starts a goroutine for each cancellable call
	for i := 0; i < count && err == nil; i++ {
		_, err = statement.ExecContext(uncancelled, row(i)...)
	}
	return err
}
