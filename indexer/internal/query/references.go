package query

import (
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
)

// Uses answers References.
type Uses struct {
	Subject
	References []Site `json:"references"`
	Doubt
}

// References finds every use of a symbol: calls, imports, types and overrides.
func (s *Source) References(request Request) (Uses, error) {
	node, subject, err := s.subject(request, anySymbol)
	answer := Uses{Subject: subject, References: []Site{}, Doubt: s.doubt(nil)}
	if subject.Symbol == nil {
		return answer, err
	}
	edges := slices.DeleteFunc(s.edgesTo(node.Key), func(e edge) bool { return e.Kind == graph.PartOf })
	edges, answer.Page = paginate(s, slices.Compact(edges), request.Cursor, results)
	answer.References, answer.Doubt = s.sites(edges), s.doubt(s.namesakes(node.Name, s.file(node.File).Language))
	return answer, nil
}

func (u Uses) String() string {
	if u.Symbol == nil {
		return u.Subject.String()
	}
	var text strings.Builder
	for _, site := range u.References {
		if site.Edge == graph.References {
			fmt.Fprintln(&text, site)
		} else {
			fmt.Fprintln(&text, site, strings.ToLower(site.Edge.String()))
		}
	}
	if len(u.References) == 0 {
		fmt.Fprintf(&text, "no known references to %s\n", u.Symbol.Qualified)
	}
	return text.String() + u.footer() + unconfirmedNote(u.References) + u.describe("mean")
}
