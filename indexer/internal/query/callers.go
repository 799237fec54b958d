package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// mostUnresolvedShown bounds the list of sites that may be callers.
const mostUnresolvedShown = 10

// CallSites answers Callers. It has either a Symbol, or the Candidates for a name that is ambiguous.
type CallSites struct {
	Symbol     *store.Symbol  `json:"symbol,omitempty"`
	Candidates []store.Symbol `json:"candidates,omitempty"`
	Callers    []store.Site   `json:"callers"`
	// Unresolved counts the calls of that name which may or may not reach the symbol. Possible holds the first of them.
	Unresolved int          `json:"unresolved"`
	Possible   []store.Site `json:"possible"`
	Page
}

// Callers finds the calls of a function.
func (s Source) Callers(ctx context.Context, name string, cursor int) (CallSites, error) {
	answer := CallSites{Callers: []store.Site{}, Possible: []store.Site{}}
	symbols, err := s.find(ctx, name)
	if functions := slices.DeleteFunc(slices.Clone(symbols), func(symbol store.Symbol) bool { return symbol.Kind != "fn" }); len(functions) > 0 {
		symbols = functions
	}
	if err != nil || len(symbols) != 1 {
		answer.Candidates, answer.Page = paginate(symbols, cursor, pageSize)
		return answer, err
	}
	answer.Symbol = &symbols[0]
	sites, err := s.Store.Sites(ctx, answer.Symbol.Name)
	for _, site := range sites {
		if site.Callee == answer.Symbol.ID {
			answer.Callers = append(answer.Callers, site)
		} else if site.Confidence == graph.Unresolved || site.Confidence == graph.Dynamic {
			if answer.Unresolved++; len(answer.Possible) < mostUnresolvedShown {
				answer.Possible = append(answer.Possible, site)
			}
		}
	}
	answer.Callers, answer.Page = paginate(answer.Callers, cursor, pageSize)
	return answer, err
}

func (c CallSites) String() string {
	if len(c.Candidates) > 0 {
		return "ambiguous; ask again with one of these names or places:\n" + Definitions{c.Candidates, c.Page}.String()
	}
	if c.Symbol == nil {
		return Definitions{}.String()
	}
	var text strings.Builder
	for _, site := range c.Callers {
		fmt.Fprintf(&text, "%s:%d %s\n", site.Path, site.Line, site.Caller)
	}
	if len(c.Callers) == 0 {
		fmt.Fprintf(&text, "no known callers of %s\n", c.Symbol.Qualified)
	}
	if text.WriteString(c.footer()); c.Unresolved > 0 {
		fmt.Fprintf(&text, "[%d unresolved, may also call it:", c.Unresolved)
		for _, site := range c.Possible {
			fmt.Fprintf(&text, " %s:%d", site.Path, site.Line)
		}
		text.WriteString("]\n")
	}
	return text.String()
}
