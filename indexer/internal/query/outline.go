package query

import (
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/markdown"
	"rolekit/indexer/internal/store"
)

// FileOutline answers Outline.
type FileOutline struct {
	Path    string   `json:"path"`
	Symbols []Symbol `json:"symbols"`
	// Trouble says why the file may have more symbols.
	Trouble string `json:"trouble,omitempty"`
	Page
}

// Outline lists a file's definitions, or a document's sections.
func (s *Source) Outline(request Request) (FileOutline, error) {
	if markdown.Is(request.Subject) {
		return s.outlineDocument(request)
	}
	file, err := s.sourceNamed(request.Subject)
	if err != nil {
		return FileOutline{}, err
	}
	s.Memory.Visit(file.Path)
	nodes := slices.DeleteFunc(s.Store.Headings(file), func(node store.Node) bool {
		return isDetail(node) || isWholeFile(node) || request.Depth > 0 && node.Depth >= request.Depth
	})
	slices.SortFunc(nodes, s.byPlace)
	nodes, page := paginate(s, nodes, request.Cursor, outlineLines)
	return FileOutline{Path: file.Path, Symbols: each(nodes, s.symbol), Trouble: file.Trouble, Page: page}, nil
}

func (o FileOutline) String() string {
	var text strings.Builder
	text.Grow(64 * len(o.Symbols))
	fmt.Fprintln(&text, printable(o.Path))
	for _, symbol := range o.Symbols {
		text.WriteString(symbol.heading())
		text.WriteByte('\n')
	}
	return text.String() + o.footer() + aside(o.Trouble)
}
