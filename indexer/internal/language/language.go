// Package language says what a language's folder provides.
package language

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/resolve"
	"rolekit/indexer/internal/syntax"
)

// Language is the syntax, the manifests and the import rules of one language.
type Language struct {
	Name string
	// Separator joins the parts of a qualified name.
	Separator string
	// Readers are by a file's extension.
	Readers map[string]Reader
	// Manifests are by a pattern for a file's name.
	Manifests map[string]func(text []byte) (graph.Manifest, error)
	// ShareManifest lists a project where other files will look for it. It may be nil.
	ShareManifest func(*graph.File) []graph.Share
	Rules         resolve.Rules
	Compiler      Compiler
}

// IsSource tells a file of the language from one of its manifests.
func (l *Language) IsSource(name string) bool {
	return l.Readers[strings.ToLower(path.Ext(name))] != nil
}

// Reader is made when it is first needed: most workspaces use one language or two.
type Reader func() *extract.Reader

// NewReader joins a grammar module's tables and a Spec.
func NewReader(tables unsafe.Pointer, spec func() extract.Spec) Reader {
	return sync.OnceValue(func() *extract.Reader { return extract.NewReader(syntax.NewGrammar(tables), spec()) })
}

// InFolder reports whether a path is below a folder with one of some names.
func InFolder(path string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains("/"+path, "/"+name+"/") })
}

// OneOf reports whether a word is in a list of words that blanks set apart.
func OneOf(word, list string) bool {
	for rest := list; word != ""; {
		i := strings.Index(rest, word)
		if i < 0 {
			return false
		}
		start := len(list) - len(rest) + i
		if end := start + len(word); (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return true
		}
		rest = rest[i+1:]
	}
	return false
}
