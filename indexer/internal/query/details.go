package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// Details answers Describe.
type Details struct {
	Subject
	Language string `json:"language,omitempty"`
	Project  string `json:"project,omitempty"`
	Doc      string `json:"doc,omitempty"`
	// Parent Contains the symbol, and it Contains its Members. Spans are its further parts.
	Parent  *Symbol  `json:"parent,omitempty"`
	Spans   []Symbol `json:"spans"`
	Members []Symbol `json:"members"`
	// Incoming and Outgoing count its edges by kind.
	Incoming map[string]int `json:"incoming"`
	Outgoing map[string]int `json:"outgoing"`
}

// Describe tells all that the graph holds of one node.
func (s *Source) Describe(request Request) (Details, error) {
	node, subject, err := s.subject(request, anySymbol)
	answer := Details{Subject: subject, Spans: []Symbol{}, Members: []Symbol{}, Incoming: map[string]int{}, Outgoing: map[string]int{}}
	if subject.Symbol == nil {
		return answer, err
	}
	file, members := s.file(node.File), s.members(node)
	answer.Language, answer.Project, answer.Doc = file.Language, file.Project, node.Doc
	switch {
	case node.Class == graph.Project:
		for _, source := range s.filesWhere(func(other *store.File) bool { return other.Project == file.Path && other != file }) {
			members = append(members, s.node(graph.FileKey(source.Path)))
		}
	case node.Class != graph.Source:
		answer.Parent = new(s.symbol(s.whole(s.node(node.Parent))))
	case file.Project != "":
		answer.Parent = new(s.symbol(s.node(graph.FileKey(file.Project))))
	}
	for _, span := range s.spans(node) {
		if span.Key != node.Key && !span.Class.HasMembers() {
			continue
		}
		if span.Key != node.Key {
			answer.Spans = append(answer.Spans, s.symbol(span))
		}
		countEdges(answer.Outgoing, s.edgesFrom(span))
	}
	if countEdges(answer.Incoming, s.edgesTo(node.Key)); len(members) > 0 {
		answer.Outgoing[graph.Contains.String()] = len(members)
	}
	members, answer.Page = paginate(s, members, request.Cursor, results)
	answer.Members = each(members, s.symbol)
	return answer, nil
}

func countEdges(counts map[string]int, edges []edge) {
	for _, e := range edges {
		if e.Kind != graph.PartOf && !isUnresolved(e) {
			counts[e.Kind.String()]++
		}
	}
}

func (d Details) String() string {
	if d.Symbol == nil {
		return d.Subject.String()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s %s, id %s\n", d.Symbol, d.Language, d.Symbol.Kind, d.Symbol.Identity)
	if d.Doc != "" {
		fmt.Fprintln(&text, d.Doc)
	}
	text.WriteString(listCounts("in", d.Incoming) + listCounts("out", d.Outgoing) + listSpans(d.Spans))
	for _, member := range d.Members {
		fmt.Fprintf(&text, " %s %s\n", member.place(), member.Signature)
	}
	return text.String() + d.footer()
}

func listCounts(title string, counts map[string]int) string {
	if len(counts) == 0 {
		return ""
	}
	return title + ": " + strings.Join(each(slices.Sorted(maps.Keys(counts)), func(name string) string { return fmt.Sprint(counts[name], " ", name) }), ", ") + "\n"
}

func listSpans(spans []Symbol) string {
	const mostShown = 8
	if len(spans) == 0 {
		return ""
	}
	return aside("also at " + firstOf(each(spans, Symbol.place), len(spans), mostShown))
}

// firstOf lists the first of some items, and counts the rest.
func firstOf(items []string, total, most int) string {
	text := strings.Join(items[:min(len(items), most)], " ")
	if rest := total - min(len(items), most); rest > 0 {
		text += fmt.Sprintf(" +%d", rest)
	}
	return text
}
