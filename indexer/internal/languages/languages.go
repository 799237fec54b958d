// Package languages lists the languages that are indexed.
package languages

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/zeebo/xxh3"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/languages/csharp"
	"rolekit/indexer/internal/languages/golang"
	"rolekit/indexer/internal/languages/python"
	"rolekit/indexer/internal/languages/rust"
	"rolekit/indexer/internal/languages/typescript"
	"rolekit/indexer/internal/syntax"
)

// MaxSourceSize bounds a file that is parsed.
const MaxSourceSize = 4 << 20

// Set is the languages.
type Set []*language.Language

// All returns the languages.
func All() Set { return Set{rust.New(), typescript.New(), csharp.New(), golang.New(), python.New()} }

// For returns the language of a source file or a manifest, or nil.
func (s Set) For(name string) *language.Language {
	extension := strings.ToLower(path.Ext(name))
	for _, l := range s {
		if l.Readers[extension] != nil || manifestReader(l, name) != nil {
			return l
		}
	}
	return nil
}

// Named returns a language by its name, or nil.
func (s Set) Named(name string) *language.Language {
	for _, l := range s {
		if l.Name == name {
			return l
		}
	}
	return nil
}

func manifestReader(l *language.Language, name string) func([]byte) (graph.Manifest, error) {
	for pattern, read := range l.Manifests {
		if isMatch, _ := path.Match(pattern, path.Base(name)); isMatch {
			return read
		}
	}
	return nil
}

// Read returns the facts of a file that For knows. An error says why it has none.
func (s Set) Read(parser *syntax.Parser, name string, text []byte) (file *graph.File, err error) {
	l := s.For(name)
	switch read := manifestReader(l, name); {
	case len(text) > MaxSourceSize:
		return nil, errors.New("it is larger than 4 MiB")
	case read != nil:
		file = project(l, name, text, read)
	case isMinified(name, text):
		return nil, errors.New("it is minified")
	default:
		if file, err = l.Readers[strings.ToLower(path.Ext(name))]().Read(parser, name, string(text)); err != nil {
			return nil, err
		}
	}
	file.Language = l.Name
	return file, nil
}

// project returns a manifest's facts. One that does not parse still marks the root of a project.
func project(l *language.Language, name string, text []byte, read func([]byte) (graph.Manifest, error)) *graph.File {
	manifest, err := read(text)
	file := &graph.File{Path: name, Manifest: manifest}
	if err != nil {
		file.Trouble = err.Error()
	}
	title := cmp.Or(manifest.Name, strings.TrimSuffix(path.Base(name), path.Ext(name)))
	file.Symbols = []graph.Symbol{{Key: graph.FileKey(name), Name: title, Class: graph.Project}}
	file.Details = []graph.Detail{{Kind: "project", Local: title, Line: 1, EndLine: 1, Depth: -1, Print: graph.Print{Text: xxh3.Hash(text)}}}
	if l.ShareManifest != nil {
		file.Shares = l.ShareManifest(file)
	}
	return file
}

// isMinified knows the output of a bundler, whose names mean nothing, by its long lines.
func isMinified(name string, text []byte) bool {
	const longLine = 1000
	extension := path.Ext(name)
	isScript := extension == ".js" || extension == ".mjs" || extension == ".cjs"
	return isScript && (strings.HasSuffix(name, ".min"+extension) || len(text)/(strings.Count(string(text), "\n")+1) > longLine)
}
