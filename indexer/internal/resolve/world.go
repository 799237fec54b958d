// Package resolve turns sites into edges. Unless a compiler has judged them, a file's edges are a pure function of
// the declarations that it looks at, and each look is noted, so a change redoes only the files that it can affect.
package resolve

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"rolekit/indexer/internal/graph"
)

// Source gives the declarations of a workspace's files. Several goroutines call it.
type Source interface {
	// File returns nil for a path that is not indexed.
	File(path string) *File
	// Sharing returns the paths of the files with a Share in a group.
	Sharing(group graph.Key) []string
}

// World is a workspace at one moment. It loads what is asked for, once.
type World struct {
	// RootName is the name of the workspace's folder.
	RootName string
	source   Source
	files    sync.Map // path to func() *File
	groups   sync.Map // key to *group
	idle     chan *Session
}

// NewWorld returns the world of a source.
func NewWorld(source Source, rootName string) *World {
	return &World{RootName: rootName, source: source, idle: make(chan *Session, runtime.GOMAXPROCS(0))}
}

// File is a file's declarations, ready for looking names up.
type File struct {
	*graph.File
	key     graph.Key
	symbols map[scopedName][]int32
	imports map[scopedName][]int32
	byKey   func() map[graph.Key]int32
}

type scopedName struct {
	scope int32
	name  string
}

// NewFile returns nil for nil. A File never changes, so it may serve several worlds.
func NewFile(facts *graph.File) *File {
	if facts == nil {
		return nil
	}
	f := &File{File: facts, key: graph.FileKey(facts.Path), symbols: make(map[scopedName][]int32, len(facts.Symbols)), imports: map[scopedName][]int32{}}
	for i := 1; i < len(facts.Symbols); i++ {
		at := scopedName{facts.Symbols[i].Parent, facts.Symbols[i].Name}
		f.symbols[at] = append(f.symbols[at], int32(i))
	}
	f.byKey = sync.OnceValue(func() map[graph.Key]int32 {
		indexes := make(map[graph.Key]int32, len(facts.Symbols))
		for i, symbol := range facts.Symbols {
			indexes[symbol.Key] = int32(i)
		}
		return indexes
	})
	for i, imported := range facts.Imports {
		at := scopedName{imported.Scope, imported.Alias}
		f.imports[at] = append(f.imports[at], int32(i))
	}
	return f
}

func (w *World) file(path string) *File {
	load, ok := w.files.Load(path)
	if !ok {
		load, _ = w.files.LoadOrStore(path, sync.OnceValue(func() *File { return w.source.File(path) }))
	}
	return load.(func() *File)()
}

type group struct {
	paths func() []string
	table func() map[string][]Def
}

func (w *World) group(name string, key graph.Key) *group {
	if known, ok := w.groups.Load(key); ok {
		return known.(*group)
	}
	g := &group{paths: sync.OnceValue(func() []string { return w.source.Sharing(key) })}
	g.table = sync.OnceValue(func() map[string][]Def {
		table := map[string][]Def{}
		for _, path := range slices.Sorted(slices.Values(g.paths())) {
			if file := w.file(path); file != nil {
				for _, share := range file.Shares {
					if share.Group == name {
						table[share.Name] = append(table[share.Name], Def{file, share.Symbol})
					}
				}
			}
		}
		return table
	})
	known, _ := w.groups.LoadOrStore(key, g)
	return known.(*group)
}

// Def is a symbol in its file.
type Def struct {
	File  *File
	Index int32
}

// Top returns the file as a symbol.
func (f *File) Top() Def { return Def{File: f} }

// Symbol returns the declaration.
func (d Def) Symbol() *graph.Symbol { return &d.File.Symbols[d.Index] }

// Parent returns the symbol around d. That of a file is the file.
func (d Def) Parent() Def { return Def{d.File, d.Symbol().Parent} }

// Nearest returns the def whose path has most folders in common with a path. There must be one.
func Nearest(defs []Def, path string) Def {
	shared := func(def Def) int {
		n := 0
		for n < min(len(path), len(def.File.Path)) && path[n] == def.File.Path[n] {
			n++
		}
		return strings.Count(path[:n], "/")
	}
	return slices.MaxFunc(defs, func(a, b Def) int { return shared(a) - shared(b) })
}
