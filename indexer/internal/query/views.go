package query

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
	"rolekit/indexer/internal/markdown"
	"rolekit/indexer/internal/recall"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/workspace"
	"rolekit/internal/suggest"
)

// The views of a text, other than all of it.
const (
	skeleton   = "skeleton"
	signatures = "signatures"
	codeBlocks = "code"
)

// Views returns the values of Request.View.
func Views() []string { return []string{skeleton, signatures, codeBlocks} }

// present answers with some lines of one file, in the view that a request asks for.
func (s *Source) present(answer Code, source []sourceLine, request Request) (Code, error) {
	if request.View == "" || len(source) == 0 {
		return s.show(answer, source, request.Cursor), nil
	}
	name, view := source[0].path, s.codeView
	if markdown.Is(name) {
		view = s.documentView
	}
	if !slices.Contains(Views(), request.View) {
		return answer, fmt.Errorf("there is no view %q%s", request.View, suggest.Hint(request.View, Views()))
	}
	shown, err := view(source, request.View)
	if err != nil {
		return answer, err
	}
	s.Memory.Visit(name)
	shown, answer.Page = paginate(s, shown, request.Cursor, sourceLines)
	text := &lines.Text{Lines: each(shown, func(line string) string { return clip(line, longestLine) })}
	answer.Excerpts = []Excerpt{{name, source[0].number, source[len(source)-1].number, text.String()}}
	answer.View, answer.Recall = request.View, s.keep(name)
	return answer, nil
}

// keep returns the id under which a file can be recalled as it is now, or "".
func (s *Source) keep(name string) string {
	file, err := workspace.Open(s.Root, name)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, workspace.MaxTextSize))
	if err != nil {
		return ""
	}
	id, _ := recall.NewStore(s.Settings.Saving.StoreMegabytes).Save(content)
	return id
}

func (s *Source) codeView(source []sourceLine, view string) ([]string, error) {
	file, err := s.sourceNamed(source[0].path)
	if err != nil {
		return nil, err
	}
	first, last := source[0].number, source[len(source)-1].number
	nodes := slices.DeleteFunc(s.nodesIn(file), func(node store.Node) bool { return isWholeFile(node) || node.Line < first || node.EndLine > last })
	switch view {
	case signatures:
		return each(nodes, func(node store.Node) string { return s.symbol(node).heading() }), nil
	case skeleton:
		return skeletonOf(source, nodes), nil
	}
	return nil, fmt.Errorf("only Markdown has code blocks; ask for the skeleton of %s", file.Path)
}

// skeletonOf leaves out the bodies of functions, and all but the start of a long comment.
func skeletonOf(source []sourceLine, nodes []store.Node) (shown []string) {
	const commentStart, shortestBody = 2, 2
	isPython, ends := strings.HasPrefix(path.Ext(source[0].path), ".py"), map[int]int{}
	for _, node := range nodes {
		if node.Class.IsCallable() {
			ends[node.Line] = max(ends[node.Line], node.EndLine)
		}
	}
	for i := 0; i < len(source); i++ {
		comment := 0
		for i+comment < len(source) && isComment(source[i+comment].text, isPython) {
			comment++
		}
		function := source[i : i+max(ends[source[i].number]-source[i].number+1, 1)]
		switch header := headerLength(function, isPython); {
		case comment > commentStart+1:
			shown = append(shown, source[i].text, source[i+1].text, lines.More(comment-commentStart))
			i += comment - 1
		case header > 0 && isPython && len(function)-header >= shortestBody:
			shown = append(shown, textsOf(function[:header])...)
			shown[len(shown)-1] += fmt.Sprintf(" { … %d lines }", len(function)-header)
			i += len(function) - 1
		case header > 0 && len(function)-header > shortestBody && strings.HasPrefix(strings.TrimSpace(function[len(function)-1].text), "}"):
			shown = append(shown, textsOf(function[:header])...)
			shown[len(shown)-1] += fmt.Sprintf(" … %d lines %s", len(function)-header-1, strings.TrimSpace(function[len(function)-1].text))
			i += len(function) - 1
		case strings.TrimSpace(source[i].text) != "":
			shown = append(shown, source[i].text)
		}
	}
	return shown
}

func textsOf(source []sourceLine) []string {
	return each(source, func(line sourceLine) string { return line.text })
}

func isComment(line string, isPython bool) bool {
	line = strings.TrimSpace(line)
	if isPython {
		return strings.HasPrefix(line, "#")
	}
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || line == "*" || line == "*/" || strings.HasPrefix(line, "* ")
}

// headerLength returns how many lines a function takes up to the one that opens its body, or 0.
func headerLength(function []sourceLine, isPython bool) int {
	opener, comment := "{", " //"
	if isPython {
		opener, comment = ":", " #"
	}
	depth := 0
	for i, line := range function {
		code, _, _ := strings.Cut(line.text, comment)
		depth += strings.Count(code, "(") - strings.Count(code, ")")
		if depth == 0 && strings.HasSuffix(strings.TrimSpace(code), opener) {
			return i + 1
		}
	}
	return 0
}
