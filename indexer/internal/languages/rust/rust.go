// Package rust extracts and resolves Rust, with no compiler.
package rust

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"github.com/BurntSushi/toml"
	sitter "github.com/tree-sitter/go-tree-sitter"
	grammar "github.com/tree-sitter/tree-sitter-rust/bindings/go"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// Language is Rust.
type Language struct{}

// Claims takes .rs files and Cargo manifests.
func (Language) Claims(name string) bool {
	return path.Ext(name) == ".rs" || path.Base(name) == "Cargo.toml"
}

// Extract reads a source file's facts, or a manifest's crate name.
func (Language) Extract(ctx context.Context, name string, text []byte) (graph.File, error) {
	if path.Ext(name) != ".rs" {
		var manifest struct{ Package, Lib struct{ Name string } }
		err := toml.Unmarshal(text, &manifest)
		return graph.File{Path: name, Project: strings.ReplaceAll(cmp.Or(manifest.Lib.Name, manifest.Package.Name), "-", "_")}, err
	}
	language := sitter.NewLanguage(grammar.Language())
	e := &extractor{scope: graph.NoSymbol}
	e.parse = func(text string, line int, use func(syntax.Node)) bool {
		return syntax.Parse(ctx, language, []byte(text), line, use)
	}
	if !e.parse(string(text), 1, e.walkChildren) {
		return graph.File{Path: name}, errors.New("parsing it took too long")
	}
	return graph.File{Path: name, Facts: e.facts}, nil
}
