// Package store keeps the graph of one workspace in one SQLite file.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// version covers the tables and the extractors. An index holds nothing that the
// sources do not, so one of any other version is migrated by building it again.
const version = 1

const schema = `
CREATE TABLE files (
	path TEXT PRIMARY KEY, size INTEGER, mod_time INTEGER, sha256 TEXT,
	skipped TEXT, -- why the file has no facts
	facts BLOB
);
CREATE TABLE nodes (
	id INTEGER PRIMARY KEY, name TEXT, qualified TEXT, kind TEXT,
	path TEXT, line INTEGER, end_line INTEGER, depth INTEGER, signature TEXT
);
CREATE TABLE calls (name TEXT, callee INTEGER, caller INTEGER, path TEXT, line INTEGER, confidence TEXT);
`

// ErrUnusable says that the file is corrupt or of another version. Remove it, and open it again.
var ErrUnusable = errors.New("the index is damaged or of another version")

// Store is an open index. The caller sees to it that there is one writer.
type Store struct{ db *sql.DB }

// Open opens or creates the index at path.
func Open(ctx context.Context, path string) (*Store, error) {
	address := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_pragma=busy_timeout(10000)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	var found, tables int
	err = db.QueryRowContext(ctx, "SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version").Scan(&found, &tables)
	if err == nil && tables == 0 {
		_, err = db.ExecContext(ctx, fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT;", schema, version))
	} else if err == nil && found != version {
		err = ErrUnusable
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{db}, nil
}

// Close closes the index, which also empties its write-ahead log.
func (s *Store) Close() error { return s.db.Close() }

// IsUnusable reports whether err calls for a new index.
func IsUnusable(err error) bool {
	var failure *sqlite.Error
	if errors.As(err, &failure) {
		code := failure.Code() & 0xff
		return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || code == sqlite3.SQLITE_ERROR
	}
	return errors.Is(err, ErrUnusable)
}

// Remove deletes the index at path.
func Remove(path string) (err error) {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if failure := os.Remove(path + suffix); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// collect runs a query, and returns what scan makes of each row.
func collect[Row any](ctx context.Context, s *Store, scan func(*sql.Rows, *Row) error, query string, args ...any) ([]Row, error) {
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []Row{}
	for rows.Next() {
		var row Row
		if err := scan(rows, &row); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
