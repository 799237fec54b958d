package query

import (
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// mostFollowed bounds the symbols that a question with a depth goes on from.
const mostFollowed = 5000

// CallSites answers Callers.
type CallSites struct {
	Subject
	Callers []Site `json:"callers"`
	Doubt
	// Overrides are the methods whose callers may run the symbol. Those come first in Possible.
	Overrides []string `json:"overrides,omitempty"`
	// IsCut says that the search stopped short of its depth.
	IsCut bool `json:"cut,omitempty"`
}

func isCallable(node store.Node) bool { return node.Class.IsCallable() }

// Callers finds the calls of a function, and to a depth those of its callers. Those of a class are where it is constructed.
func (s *Source) Callers(request Request) (CallSites, error) {
	node, subject, err := s.subject(request, isCallable)
	answer := CallSites{Subject: subject, Callers: []Site{}, Doubt: s.doubt(nil)}
	if subject.Symbol == nil {
		return answer, err
	}
	s.remember([]store.Node{node})
	calls := s.edgesTo(node.Key, graph.Calls)
	if node.Class.HasMembers() {
		for _, member := range s.members(node) {
			if member.Class == graph.Constructor {
				calls = append(calls, s.edgesTo(member.Key, graph.Calls)...)
			}
		}
		slices.SortStableFunc(calls, bySite)
	}
	direct := len(calls)
	calls, followed, isCut := s.followCallers(node.Key, calls, request.depth())
	answer.IsCut = isCut
	calls, answer.Page = paginate(s, calls, request.Cursor, results)
	answer.Callers = s.sites(calls)
	for i := max(direct-max(request.Cursor, 0), 0); i < len(calls); i++ {
		answer.Callers[i].Via = s.node(calls[i].Target).Local
	}
	var doubtful []edge
	for _, base := range s.overridden(node) {
		if dispatched := slices.DeleteFunc(s.edgesTo(base.Key, graph.Calls), func(e edge) bool { return e.Source == node.Key }); len(dispatched) > 0 {
			doubtful, answer.Overrides = append(doubtful, dispatched...), append(answer.Overrides, s.qualified(base))
		}
	}
	answer.Doubt = s.doubt(append(doubtful, s.namesakesOfAny(append([]graph.Key{node.Key}, followed...))...))
	return answer, nil
}

// namesakesOfAny returns the unresolved calls that may be of some functions, the nearest first.
func (s *Source) namesakesOfAny(functions []graph.Key) (calls []edge) {
	const mostNames = 200
	functions, isAsked := functions[:min(len(functions), mostNames)], map[string]bool{}
	s.load(functions)
	for i, key := range functions {
		if node := s.node(key); !isAsked[node.Name] && (i == 0 || isCallable(node)) {
			isAsked[node.Name], calls = true, append(calls, s.namesakes(node.Name, s.file(node.File).Language, graph.Calls)...)
		}
	}
	return calls
}

// followCallers appends the calls of the callers, level by level, and returns those callers too.
func (s *Source) followCallers(start graph.Key, calls []edge, depth int) (all []edge, callers []graph.Key, isCut bool) {
	followed := map[graph.Key]bool{start: true}
	for level := calls; depth > 1 && len(level) > 0; depth-- {
		known := len(calls)
		for _, call := range level {
			if len(followed) > mostFollowed {
				return calls, callers, true
			}
			if !followed[call.Source] {
				followed[call.Source], callers = true, append(callers, call.Source)
				calls = append(calls, s.edgesTo(call.Source, graph.Calls)...)
			}
		}
		level = calls[known:]
	}
	return calls, callers, false
}

func (c CallSites) String() string {
	if c.Symbol == nil {
		return c.Subject.String()
	}
	var text strings.Builder
	for _, site := range c.Callers {
		fmt.Fprintln(&text, site)
	}
	if len(c.Callers) == 0 {
		fmt.Fprintf(&text, "no known callers of %s\n", c.Symbol.Qualified)
	}
	if text.WriteString(c.footer() + unconfirmedNote(c.Callers) + c.describe("call") + cutNote(c.IsCut)); len(c.Overrides) > 0 {
		text.WriteString(aside("it runs through the callers of " + strings.Join(c.Overrides, " and ")))
	}
	return text.String()
}

func cutNote(isCut bool) string {
	if !isCut {
		return ""
	}
	return aside(fmt.Sprintf("stopped after %d symbols", mostFollowed))
}
