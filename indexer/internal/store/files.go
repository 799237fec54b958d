package store

import (
	"database/sql"
	"math/rand/v2"

	"rolekit/indexer/internal/workspace"
)

// File is what the index knows of a file.
type File struct {
	ID   int64
	Path string
	workspace.Stamp
	Hash int64
	// Language is empty for a file that is only searched as text.
	Language       string
	IsText         bool
	Lines, Symbols int
	// Skipped says why it has no symbols, and Trouble why it may have more.
	Skipped, Trouble string
	Resolution
}

// Resolution is what a file gets once the others are known.
type Resolution struct {
	// Prefix starts the qualified names of its symbols. Project is the path of its manifest.
	Prefix, Project          string
	Edges, Calls, Unresolved int
	// Epoch is that of its project when a compiler judged its edges, or 0.
	Epoch int64
}

// HasNodes reports whether the file is in the graph.
func (f *File) HasNodes() bool { return f.Language != "" && f.Skipped == "" }

// Catalog is the files of an index at one generation, held in memory.
type Catalog struct {
	Generation int64
	ByPath     map[string]*File
	ByID       map[int64]*File
	// Compilations are by language.
	Compilations map[string]Compilation
	edits        map[Project]int64
}

// Generation returns a number that each write changes.
func (s *Store) Generation() int64 { return one[int64](s, "SELECT number FROM generation") }

// Catalog reads the list of files.
func (s *Store) Catalog() *Catalog {
	c := &Catalog{Generation: s.Generation(), ByPath: map[string]*File{}, ByID: map[int64]*File{}}
	var f File
	var sum int64
	s.each("SELECT * FROM files", nil, []any{
		&f.ID, &f.Path, &f.Size, &f.Modified, &f.Changed, &f.Hash, &f.Language, &f.IsText, number(&f.Lines), number(&f.Symbols), &f.Skipped, &f.Trouble,
		&f.Prefix, &f.Project, number(&f.Edges), number(&f.Calls), number(&f.Unresolved), &sum, &f.Epoch,
	}, func() {
		s.verify(sum == f.sum())
		file := f
		c.ByPath[f.Path], c.ByID[f.ID] = &file, &file
	})
	s.readCompilations(c)
	return c
}

// NextGeneration marks a write.
func (s *Store) NextGeneration(c *Catalog) {
	c.Generation = rand.Int64() //nolint:gosec // it only has to differ
	s.exec("UPDATE generation SET number = ?", c.Generation)
}

// PutFile writes a file, which gets an ID if it has none.
func (s *Store) PutFile(c *Catalog, f *File) {
	f.ID = s.exec("REPLACE INTO files VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		f.ID, f.Path, f.Size, f.Modified, f.Changed, f.Hash, f.Language, f.IsText, f.Lines, f.Symbols, f.Skipped, f.Trouble,
		f.Prefix, f.Project, f.Edges, f.Calls, f.Unresolved, f.sum(), f.Epoch)
	c.ByPath[f.Path], c.ByID[f.ID] = f, f
}

// DeleteFile removes a file that has no nodes, edges, shares or blobs left.
func (s *Store) DeleteFile(c *Catalog, f *File) {
	s.exec("DELETE FROM files WHERE id = ?", f.ID)
	delete(c.ByPath, f.Path)
	delete(c.ByID, f.ID)
}

// PutBlob writes a file's blob, or for nil removes it.
func (s *Store) PutBlob(table Blobs, file int64, data []byte) {
	if data != nil {
		s.exec("REPLACE INTO "+string(table)+" VALUES (?, ?)", file, data)
	} else if !s.isDraft {
		s.exec("DELETE FROM "+string(table)+" WHERE file = ?", file)
	}
}

// Blob returns a file's blob, or nil.
func (s *Store) Blob(table Blobs, file int64) []byte {
	return one[[]byte](s, "SELECT data FROM "+string(table)+" WHERE file = ?", file)
}

// EachBlob gives use each blob of a table, which lasts until use returns.
func (s *Store) EachBlob(table Blobs, use func(file int64, data []byte)) {
	var file int64
	var data sql.RawBytes
	s.each("SELECT file, data FROM "+string(table), nil, []any{&file, &data}, func() { use(file, data) })
}
