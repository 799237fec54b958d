package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/store"
)

// FileOutline answers Outline.
type FileOutline struct {
	Path    string         `json:"path"`
	Symbols []store.Symbol `json:"symbols"`
	Page
}

// Outline lists a file's definitions.
func (s Source) Outline(ctx context.Context, file string, cursor int) (answer FileOutline, err error) {
	var symbols []store.Symbol
	answer.Path, symbols, err = s.inFile(ctx, file)
	symbols = slices.DeleteFunc(symbols, func(symbol store.Symbol) bool { return symbol.Kind == "field" || symbol.Kind == "variant" })
	answer.Symbols, answer.Page = paginate(symbols, cursor, outlinePageSize)
	return answer, err
}

func (o FileOutline) String() string {
	var text strings.Builder
	fmt.Fprintln(&text, o.Path)
	for _, symbol := range o.Symbols {
		fmt.Fprintf(&text, "%s%s %s\n", strings.Repeat(" ", symbol.Depth), lines(symbol), symbol.Signature)
	}
	return text.String() + o.footer()
}
