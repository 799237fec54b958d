package query

import (
	"context"
	"fmt"
	"strings"

	"rolekit/indexer/internal/store"
)

// Definitions answers Lookup.
type Definitions struct {
	Symbols []store.Symbol `json:"symbols"`
	Page
}

// Lookup finds where a name is defined.
func (s Source) Lookup(ctx context.Context, name string, cursor int) (answer Definitions, err error) {
	symbols, err := s.find(ctx, name)
	answer.Symbols, answer.Page = paginate(symbols, cursor, pageSize)
	return answer, err
}

func (d Definitions) String() string {
	if len(d.Symbols) == 0 {
		return "no such symbol\n"
	}
	var text strings.Builder
	for _, symbol := range d.Symbols {
		fmt.Fprintf(&text, "%s:%s %s: %s\n", symbol.Path, lines(symbol), symbol.Qualified, symbol.Signature)
	}
	return text.String() + d.footer()
}

func lines(symbol store.Symbol) string {
	if symbol.Line == symbol.EndLine {
		return fmt.Sprint(symbol.Line)
	}
	return fmt.Sprintf("%d-%d", symbol.Line, symbol.EndLine)
}
