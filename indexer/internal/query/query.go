// Package query answers questions from a store. Each answer is data for JSON, and compact text for a model.
package query

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/store"
)

// pageSize bounds an answer. An outline's lines are short, so it gets more.
const (
	pageSize        = 50
	outlinePageSize = 200
)

// Page says what an answer left out.
type Page struct {
	More   int `json:"more"`
	Cursor int `json:"cursor,omitempty"` // gives the next page
}

func paginate[Item any](items []Item, cursor, size int) ([]Item, Page) {
	start := min(max(cursor, 0), len(items))
	if end := start + size; end < len(items) {
		return items[start:end], Page{More: len(items) - end, Cursor: end}
	}
	return items[start:], Page{}
}

func (p Page) footer() string {
	if p.More == 0 {
		return ""
	}
	return fmt.Sprintf("[%d more; cursor %d]\n", p.More, p.Cursor)
}

// Source is an index and the folder that it describes.
type Source struct {
	Store *store.Store
	Root  string
}

// find returns the symbols that a person means by `name`, `Type::name`, `Type.name` or `path:line`.
func (s Source) find(ctx context.Context, written string) ([]store.Symbol, error) {
	written = strings.TrimSuffix(strings.TrimSpace(written), "()")
	if i := strings.LastIndexByte(written, ':'); i > 0 {
		if line, err := strconv.Atoi(written[i+1:]); err == nil {
			return s.findAt(ctx, written[:i], line)
		}
	}
	parts := strings.Split(strings.TrimPrefix(strings.ReplaceAll(strings.TrimSuffix(written, "!"), ".", "::"), "crate::"), "::")
	named, err := s.Store.Named(ctx, parts[len(parts)-1])
	suffix := "::" + strings.Join(parts, "::")
	for _, fold := range []func(string) string{strings.Clone, strings.ToLower} {
		matching := slices.DeleteFunc(slices.Clone(named), func(symbol store.Symbol) bool {
			return !strings.HasSuffix(fold("::"+symbol.Qualified), fold(suffix))
		})
		if len(matching) > 0 {
			return matching, err
		}
	}
	return []store.Symbol{}, err
}

func (s Source) findAt(ctx context.Context, file string, line int) ([]store.Symbol, error) {
	_, symbols, err := s.inFile(ctx, file)
	for _, symbol := range slices.Backward(symbols) {
		if symbol.Line <= line && line <= symbol.EndLine && symbol.Kind != "field" {
			return []store.Symbol{symbol}, err
		}
	}
	return []store.Symbol{}, err
}

// inFile finds an indexed file by its path, or by the end of that if only one fits.
func (s Source) inFile(ctx context.Context, written string) (string, []store.Symbol, error) {
	name := path.Clean(written)
	if resolved, err := filepath.EvalSymlinks(name); err == nil && filepath.IsAbs(name) {
		name = strings.TrimPrefix(resolved, s.Root+"/")
	}
	entries, err := s.Store.Entries(ctx)
	if err != nil {
		return "", nil, err
	}
	if i := slices.IndexFunc(entries, func(e store.Entry) bool { return e.Path == name }); i >= 0 {
		entries = entries[i : i+1]
	} else {
		entries = slices.DeleteFunc(entries, func(e store.Entry) bool { return !strings.HasSuffix(e.Path, "/"+name) })
	}
	switch {
	case len(entries) == 0:
		return "", nil, fmt.Errorf("%s is not indexed: name a Rust file below %s that is not ignored", written, s.Root)
	case len(entries) > 1:
		return "", nil, fmt.Errorf("%d files end in %s, such as %s and %s; give more of the path", len(entries), written, entries[0].Path, entries[1].Path)
	case entries[0].Skipped != "":
		return "", nil, fmt.Errorf("%s is not indexed: %s", entries[0].Path, entries[0].Skipped)
	}
	symbols, err := s.Store.InFile(ctx, entries[0].Path)
	return entries[0].Path, symbols, err
}
