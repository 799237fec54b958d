// Package shims has an agent's shell run some commands through `roleindex run`, with the line left as the agent wrote it.
// A shim is a shell function, so no script, build tool or other program ever meets one.
package shims

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	longestLine = 128 << 10
	deepestEval = 2
)

// Shown returns the commands of a shell line whose output goes straight to whoever runs the line.
// Those in a pipeline, a substitution, a function or the background are not among them, nor any that is redirected,
// nor one that the line looks up: `command -v` would name its shim.
func Shown(line string) [][]string {
	var found finder
	found.line(line, 0)
	return slices.DeleteFunc(found.shown, func(words []string) bool { return slices.Contains(found.lookedUp, words[0]) })
}

type finder struct {
	shown    [][]string
	lookedUp []string
}

func (f *finder) line(line string, depth int) {
	if len(line) > longestLine || depth > deepestEval {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && slices.Contains([]string{"command", "type", "which", "whence"}, call.Args[0].Lit()) {
			f.lookedUp = append(f.lookedUp, wordsOf(call)...)
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.File, *syntax.Block, *syntax.Subshell, *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause,
			*syntax.CaseClause, *syntax.CaseItem, *syntax.TimeClause:
			return true
		case *syntax.BinaryCmd:
			return node.Op == syntax.AndStmt || node.Op == syntax.OrStmt
		case *syntax.Stmt:
			return !node.Background && !node.Coprocess && keepsOutput(node.Redirs)
		case *syntax.CallExpr:
			f.call(node, depth)
		}
		return false
	})
}

func keepsOutput(redirections []*syntax.Redirect) bool {
	for _, r := range redirections {
		isInput := r.N == nil && (r.Op == syntax.RdrIn || r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.WordHdoc)
		isJoin := r.Op == syntax.DplOut && r.N != nil && r.N.Value == "2" && r.Word.Lit() == "1"
		if !isInput && !isJoin {
			return false
		}
	}
	return true
}

// call looks inside an eval, which is how Claude Code hands a line to its shell.
func (f *finder) call(call *syntax.CallExpr, depth int) {
	switch words := wordsOf(call); {
	case len(words) == 0:
	case words[0] == "eval":
		f.line(strings.Join(words[1:], " "), depth+1)
	default:
		f.shown = append(f.shown, words)
	}
}

func wordsOf(call *syntax.CallExpr) (words []string) {
	for _, word := range call.Args {
		words = append(words, literal(word.Parts, false))
	}
	return words
}

// literal writes $_ for what only the shell can know.
func literal(parts []syntax.WordPart, isQuoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for rest := part.Value; rest != ""; rest = rest[1:] {
				if len(rest) > 1 && rest[0] == '\\' && (!isQuoted || strings.ContainsAny(rest[1:2], "$`\"\\")) {
					rest = rest[1:]
				}
				text.WriteByte(rest[0])
			}
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts, true))
		default:
			text.WriteString("$_")
		}
	}
	return text.String()
}
