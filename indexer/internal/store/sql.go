package store

import (
	"context"
	"database/sql"
	"errors"
)

// Statements run with no context: the driver starts a goroutine for each call that can be cancelled, and none runs long.

func (s *Store) script(statements string) {
	if s.err == nil {
		_, s.err = s.conn.ExecContext(context.Background(), statements)
	}
}

func (s *Store) prepared(query string) *sql.Stmt {
	statement := s.statements[query]
	if statement == nil && s.err == nil {
		if statement, s.err = s.conn.PrepareContext(context.Background(), query); s.err == nil {
			s.statements[query] = statement
		}
	}
	return statement
}

// exec returns the id of the row that it inserted, if it did.
func (s *Store) exec(query string, args ...any) (row int64) {
	if statement := s.prepared(query); s.err == nil {
		var result sql.Result
		if result, s.err = statement.ExecContext(context.Background(), args...); s.err == nil {
			row, s.err = result.LastInsertId()
		}
	}
	return row
}

// each scans every row of a query into the same places, and calls use after each.
func (s *Store) each(query string, args, into []any, use func()) {
	statement := s.prepared(query)
	if s.err != nil {
		return
	}
	rows, err := statement.QueryContext(context.Background(), args...)
	if s.Fail(err); err != nil {
		return
	}
	defer rows.Close()
	for s.err == nil && rows.Next() {
		if err := rows.Scan(into...); err != nil {
			s.Fail(errors.Join(ErrUnusable, err)) // a value of another type than was written
			return
		}
		use()
	}
	s.Fail(rows.Err())
}

// column returns the values of a query with one column.
func column[Value any](s *Store, query string, args ...any) (values []Value) {
	var value Value
	s.each(query, args, []any{&value}, func() { values = append(values, value) })
	return values
}

// one returns the value of a query with one row, or the zero value if it has none.
func one[Value any](s *Store, query string, args ...any) (value Value) {
	s.each(query, args, []any{&value}, func() {})
	return value
}

type integer interface {
	~int | ~int64 | ~uint8 | ~uint32 | ~uint64
}

type numberScanner[Number integer] struct{ into *Number }

// number is a place to scan an integer into. database/sql would go through reflection, and for most types through text.
func number[Number integer](into *Number) sql.Scanner { return numberScanner[Number]{into} }

func (n numberScanner[Number]) Scan(value any) error {
	whole, ok := value.(int64)
	if *n.into = Number(whole); !ok {
		return ErrUnusable
	}
	return nil
}
