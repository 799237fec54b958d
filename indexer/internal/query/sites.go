package query

import (
	"cmp"
	"fmt"
	"strings"

	"rolekit/indexer/internal/graph"
)

// mostUnresolvedShown bounds the list of sites that may be uses of a symbol.
const mostUnresolvedShown = 10

// Site is a place that uses a symbol.
type Site struct {
	Callee     int            `json:"-"`
	Path       string         `json:"path"`
	Line       int            `json:"line"`
	Caller     string         `json:"caller"`
	Confidence string         `json:"confidence"`
	Edge       graph.EdgeKind `json:"edge"`
	Confirmation
	// Via is the caller that it calls, if it reaches the symbol only through others.
	Via string `json:"via,omitempty"`
}

func (s *Source) sites(edges []edge) []Site {
	s.load(each(edges, sourceOf))
	return each(edges, func(e edge) Site {
		source := s.node(e.Source)
		return Site{
			Callee: int(s.nodes[e.Target].Row), Path: s.shownPath(e.file.ID), Line: cmp.Or(int(e.Line), source.Line),
			Caller: s.qualified(source), Confidence: e.Confidence.String(), Edge: e.Kind, Confirmation: s.confirmation(e),
		}
	})
}

func (s Site) place() string { return fmt.Sprintf("%s:%d", printable(s.Path), s.Line) }

func (s Site) String() string {
	text := s.place() + " " + s.Caller
	if s.Via != "" {
		text += " -> " + s.Via
	}
	return text
}

// Doubt is the sites that may or may not mean a symbol.
type Doubt struct {
	// Unresolved counts them, and Possible holds the first.
	Unresolved int    `json:"unresolved"`
	Possible   []Site `json:"possible"`
}

func (s *Source) doubt(edges []edge) Doubt {
	return Doubt{len(edges), s.sites(edges[:min(len(edges), mostUnresolvedShown)])}
}

func (d Doubt) describe(verb string) string {
	if d.Unresolved == 0 {
		return ""
	}
	return aside(fmt.Sprintf("%d unresolved, may also %s it: %s", d.Unresolved, verb, strings.Join(each(d.Possible, Site.place), " ")))
}
