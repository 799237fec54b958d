package extract

import (
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// maxDoc bounds what is kept of a doc comment: its opening says what the symbol is for.
const maxDoc = 240

// pendingDoc is the comments and attributes just passed, which belong to a definition on the next line.
type pendingDoc struct {
	start    int
	comment  span
	lastLine int // 0 if there are none
}

func comment(e *Extractor, node syntax.Node) *graph.Expr {
	line := e.Line(node)
	if before := e.Text[e.lineStarts[line-1]:node.Start()]; len(before) > maxSignature || strings.TrimSpace(before) != "" {
		return nil // it is about the code before it
	}
	if e.precede(node); e.pending.comment.end == 0 {
		e.pending.comment.start = node.Start()
	}
	e.pending.comment.end = node.End()
	return nil
}

func (e *Extractor) precede(node syntax.Node) {
	if e.pending.lastLine == 0 || e.Line(node) > e.pending.lastLine+1 {
		e.pending = pendingDoc{start: node.Start()}
	}
	e.pending.lastLine = e.lineAt(node.End() - 1)
}

// Annotate notes an attribute or decorator for the next definition.
func (e *Extractor) Annotate(node syntax.Node) {
	e.precede(node)
	e.attributes = append(e.Attributes(node), node)
}

// Attributes returns the annotations that stand right before a node.
func (e *Extractor) Attributes(node syntax.Node) []syntax.Node {
	if len(e.attributes) == 0 {
		return nil
	}
	end := e.attributes[len(e.attributes)-1].End()
	if gap := strings.TrimSpace(e.Text[end:max(end, node.Start())]); !strings.HasPrefix(gap, "/") && strings.ContainsAny(gap, ";}") {
		e.attributes = nil // they were some statement's
	}
	return e.attributes
}

// takeDoc returns the doc of a definition, and where the definition starts if that and its attributes are counted.
func (e *Extractor) takeDoc(start int) (string, int) {
	pending := e.pending
	if e.pending = (pendingDoc{}); pending.lastLine == 0 || e.lineAt(start) > pending.lastLine+1 {
		return "", start
	}
	return Summary(e.Text[pending.comment.start:pending.comment.end]), min(start, pending.start)
}

// Summary returns the first paragraph of a comment or docstring, without its markers.
func Summary(text string) string {
	var summary []byte
	for line := range strings.Lines(text) {
		line = strings.Trim(line, "/*!#\"' \t\r\n")
		line = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(line, "<summary>"), "</summary>"))
		if len(summary) > maxDoc || len(summary) > 0 && (line == "" || line[0] == '@') {
			break
		}
		if len(summary) > 0 {
			summary = append(summary, ' ')
		}
		summary = append(summary, line[:min(len(line), maxDoc)]...)
	}
	return strings.ToValidUTF8(string(summary[:min(len(summary), maxDoc)]), "")
}
