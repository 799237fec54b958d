package query

import (
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// Relatives is the symbols that edges lead to from a subject.
type Relatives struct {
	Subject
	Relation  string     `json:"relation"`
	Relatives []Relative `json:"symbols"`
	// Unresolved counts the sites that may lead to others.
	Unresolved int  `json:"unresolved"`
	IsCut      bool `json:"cut,omitempty"`
}

// Relative is a symbol, and the edge that it was reached by.
type Relative struct {
	Symbol
	Edge       graph.EdgeKind   `json:"edge"`
	Confidence graph.Confidence `json:"confidence"`
	Confirmation
	// Distance counts the edges from the subject. It is negative for a supertype.
	Distance int `json:"distance"`
}

// step is a node that a walk has reached.
type step struct {
	key      graph.Key
	edge     edge
	distance int
}

// walker finds relatives: each once, by its shortest way.
type walker struct {
	*Source
	unresolved int
	isCut      bool
}

func (w *walker) forward(edges []edge) (steps []step) {
	for _, e := range edges {
		if isUnresolved(e) {
			w.unresolved++
		} else {
			steps = append(steps, step{key: e.Target, edge: e})
		}
	}
	return steps
}

func backward(edges []edge) []step {
	return each(edges, func(e edge) step { return step{key: e.Source, edge: e} })
}

// walk returns the steps as a tree, each before those that it leads to.
func (w *walker) walk(start store.Node, depth int, next func(store.Node) []step) (tree []step) {
	w.remember([]store.Node{start})
	children, reached := map[graph.Key][]step{}, map[graph.Key]bool{start.Key: true}
	for queue := []step{{key: start.Key}}; len(queue) > 0 && queue[0].distance < depth; queue = queue[1:] {
		if w.isCut = queue[0].distance > 0 && len(reached) > mostFollowed; w.isCut {
			break
		}
		from := queue[0]
		for _, found := range next(w.node(from.key)) {
			if found.distance = from.distance + 1; !reached[found.key] {
				reached[found.key], queue, children[from.key] = true, append(queue, found), append(children[from.key], found)
			}
		}
	}
	var visit func(graph.Key)
	visit = func(key graph.Key) {
		for _, child := range children[key] {
			tree = append(tree, child)
			visit(child.key)
		}
	}
	visit(start.Key)
	return tree
}

func (s *Source) relatives(relation string, request Request, suits func(store.Node) bool, search func(*walker, store.Node) []step) (Relatives, error) {
	node, subject, err := s.subject(request, suits)
	answer := Relatives{Subject: subject, Relation: relation, Relatives: []Relative{}}
	if subject.Symbol == nil {
		return answer, err
	}
	w := &walker{Source: s}
	steps, page := paginate(s, search(w, node), request.Cursor, results)
	s.load(each(steps, func(found step) graph.Key { return found.key }))
	answer.Page, answer.Unresolved, answer.IsCut = page, w.unresolved, w.isCut
	answer.Relatives = each(steps, func(found step) Relative {
		return Relative{s.symbol(s.node(found.key)), found.edge.Kind, found.edge.Confidence, s.confirmation(found.edge), found.distance}
	})
	return answer, nil
}

// Callees finds what a function calls, to a depth.
func (s *Source) Callees(request Request) (Relatives, error) {
	return s.relatives("callees", request, isCallable, func(w *walker, node store.Node) []step {
		return w.walk(node, request.depth(), func(caller store.Node) []step { return w.forward(s.edgesFrom(caller, graph.Calls)) })
	})
}

func canBeImplemented(node store.Node) bool {
	return node.Class.HasMembers() || node.Class.IsCallable()
}

// wholeDepth is for the questions that go all the way unless they are told otherwise.
func wholeDepth(request Request) int {
	if request.Depth <= 0 {
		return mostFollowed
	}
	return request.depth()
}

// Implementations finds the types that implement or extend one, a Rust type's impl blocks, or the overrides of a method.
func (s *Source) Implementations(request Request) (Relatives, error) {
	return s.relatives("implementations", request, canBeImplemented, func(w *walker, node store.Node) []step {
		w.unresolved = len(s.namesakes(node.Name, s.file(node.File).Language, graph.Inherits, graph.Implements))
		blocks := slices.DeleteFunc(backward(s.edgesTo(node.Key, graph.PartOf)), func(part step) bool { return s.node(part.key).Class != graph.Block })
		return w.walk(node, wholeDepth(request), func(base store.Node) []step {
			if base.Key == node.Key {
				return append(s.subtypes(base), blocks...)
			}
			return s.subtypes(base)
		})
	})
}

func (s *Source) subtypes(base store.Node) []step {
	edges := s.edgesTo(base.Key, graph.Inherits, graph.Implements, graph.Overrides)
	s.load(each(edges, sourceOf))
	slices.SortStableFunc(edges, func(a, b edge) int { return s.byPlace(s.node(a.Source), s.node(b.Source)) })
	return backward(edges)
}

// Hierarchy finds a type's supertypes, and then its subtypes.
func (s *Source) Hierarchy(request Request) (Relatives, error) {
	return s.relatives("supertypes or subtypes", request, canBeImplemented, func(w *walker, node store.Node) []step {
		above := w.walk(node, wholeDepth(request), func(derived store.Node) (bases []step) {
			for _, span := range s.spans(derived) {
				if span.Key == derived.Key || span.Class.HasMembers() {
					bases = append(bases, w.forward(s.edgesFrom(span, graph.Inherits, graph.Implements, graph.Overrides))...)
				}
			}
			return bases
		})
		for i := range above {
			above[i].distance *= -1
		}
		return append(above, w.walk(node, wholeDepth(request), s.subtypes)...)
	})
}

func (r Relatives) String() string {
	if r.Symbol == nil {
		return r.Subject.String()
	}
	var text strings.Builder
	for _, relative := range r.Relatives {
		name, notes := relative.Qualified, ""
		if relative.Class == graph.Block {
			name = relative.Signature
		}
		if relative.Distance < 0 {
			notes = " (super)"
		} else if relative.Confidence == graph.Dynamic {
			notes = " (dynamic)"
		}
		fmt.Fprintf(&text, "%s%s %s%s\n", strings.Repeat(" ", max(relative.Distance, -relative.Distance)-1), relative.place(), name, notes)
	}
	if len(r.Relatives) == 0 {
		fmt.Fprintf(&text, "no known %s of %s\n", r.Relation, r.Symbol.Qualified)
	}
	return text.String() + r.footer() + unconfirmedNote(r.Relatives) + unresolvedNote(r.Unresolved) + cutNote(r.IsCut)
}

func unresolvedNote(count int) string {
	if count == 0 {
		return ""
	}
	return aside(fmt.Sprintf("%d unresolved", count))
}
