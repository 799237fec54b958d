// Package languages lists the languages that are indexed.
package languages

import (
	"context"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/languages/rust"
)

// Language turns its files into a graph.
type Language interface {
	// Claims reports whether a path is one of the language's sources or manifests.
	Claims(path string) bool
	// Extract reads one file. Broken syntax gives fewer facts, not an error.
	Extract(ctx context.Context, path string, text []byte) (graph.File, error)
	// Resolve adds the files' symbols and calls to a graph.
	Resolve(files []graph.File, into *graph.Graph)
}

// All returns the languages.
func All() []Language { return []Language{rust.Language{}} }

// For returns the language that claims a path, or nil.
func For(path string) Language {
	for _, language := range All() {
		if language.Claims(path) {
			return language
		}
	}
	return nil
}
