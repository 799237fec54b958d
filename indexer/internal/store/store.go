// Package store keeps the graph of one workspace in one SQLite file.
package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"rolekit/indexer/internal/codec"
)

// ErrUnusable says that the file is missing, damaged or of another version.
var ErrUnusable = errors.New("the index is missing, damaged or of another version")

// draftSuffix marks a first index while it is written. It has one name, so a killed writer's is overwritten by the next.
const draftSuffix = ".new"

// Store is an open index. One goroutine uses it at a time, and the caller sees to it that there is one writer.
// Its first error sticks: later calls do nothing, and End returns it.
type Store struct {
	path       string
	db         *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	isDraft    bool
	isFormer   bool
	err        error
}

func connect(path, pragmas string) *Store {
	address := url.URL{Scheme: "file", Path: path, RawQuery: pragmas}
	s := &Store{path: path, statements: map[string]*sql.Stmt{}}
	if s.db, s.err = sql.Open("sqlite", address.String()); s.err == nil {
		s.conn, s.err = s.db.Conn(context.Background())
	}
	return s
}

// Open opens the index at path.
func Open(path string) (*Store, error) {
	// The log is cut back once it has been copied in. No reader outlives a query, so nothing holds that up for long.
	s := connect(path, "mode=rw&_pragma=busy_timeout(10000)&_pragma=synchronous(normal)&_pragma=journal_size_limit(4194304)&_pragma=cache_size(-4000)")
	if found := one[int](s, "PRAGMA user_version"); found == formerVersion {
		s.readAsCurrent()
	} else {
		s.verify(found == version)
	}
	if s.err != nil {
		return nil, errors.Join(ErrUnusable, s.Close())
	}
	return s, nil
}

// Draft starts a new index for path, with no log and no indexes. Publish puts it in place.
func Draft(path string) (*Store, error) {
	if err := RemoveDraft(path); err != nil {
		return nil, err
	}
	s := connect(path+draftSuffix, "_pragma=page_size(8192)&_pragma=journal_mode(off)&_pragma=synchronous(off)&_pragma=temp_store(memory)&_pragma=cache_size(-16000)")
	s.path, s.isDraft = path, true
	s.script(schema)
	if s.finishSchema(); s.err != nil {
		return nil, errors.Join(s.err, s.Close())
	}
	return s, nil
}

// IsDraft reports whether the store was empty when the write began.
func (s *Store) IsDraft() bool { return s.isDraft }

// AddIndexes is for a draft whose nodes are all written.
func (s *Store) AddIndexes() { s.script(indexes) }

// Publish closes a draft, and replaces the index with it.
func (s *Store) Publish() error {
	s.script("PRAGMA journal_mode = wal")
	if err := errors.Join(s.err, s.Close()); err != nil {
		return err
	}
	file, err := os.Open(s.path + draftSuffix)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close(), Remove(s.path)); err != nil {
		return err
	}
	return os.Rename(s.path+draftSuffix, s.path)
}

// Close closes the index.
func (s *Store) Close() error {
	for _, statement := range s.statements {
		_ = statement.Close()
	}
	if s.conn != nil {
		_ = s.conn.Close()
	}
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

// Remove deletes the index at path. The file goes first: it is never seen without its log.
func Remove(path string) (err error) {
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		if failure := os.Remove(path + suffix); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// RemoveDraft deletes what a writer of path that was killed has left.
func RemoveDraft(path string) error { return Remove(path + draftSuffix) }

// IsUnusable reports whether err calls for a new index.
func IsUnusable(err error) bool {
	var failure *sqlite.Error
	if errors.As(err, &failure) {
		switch failure.Code() & 0xff {
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT:
			return true
		}
	}
	return errors.Is(err, ErrUnusable) || errors.Is(err, codec.ErrDamaged)
}

// IsDamaged is IsUnusable for a file that may be seen before it has its tables.
func IsDamaged(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return IsUnusable(err) && (!ok || failure.Code()&0xff != sqlite3.SQLITE_ERROR)
}

// Begin starts a transaction, which sees the index at one moment.
func (s *Store) Begin() {
	s.err = nil
	s.exec("BEGIN")
}

// End commits, unless there has been an error or one is given.
func (s *Store) End(err error) error {
	if s.Fail(err); s.err == nil {
		s.exec("COMMIT")
	}
	if err = s.err; err != nil {
		s.err = nil
		s.exec("ROLLBACK")
		s.err = nil
	}
	return err
}

// Fail makes an error stick, unless there is one already.
func (s *Store) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Err returns the error that has stuck.
func (s *Store) Err() error { return s.err }
