// Package shellscript finds the commands in a script, and runs none.
package shellscript

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one simple command, without the sudo, env and assignments before it.
type Command struct {
	Line  int // within the script, from 1
	Words []string
	// FeedsShell says that a shell runs what the command prints.
	FeedsShell bool
	// IsPlain says that it always runs, with no pipe, redirection or variable of its own.
	IsPlain bool
}

// Program returns the command's name without its folder.
func (c Command) Program() string { return path.Base(c.Words[0]) }

// Is reports whether the command is this program, with these as its first operands.
func (c Command) Is(program string, subcommand ...string) bool {
	operands := c.Operands()
	return c.Program() == program && slices.Equal(operands[:min(len(operands), len(subcommand))], subcommand)
}

// Operands returns the arguments that are no flags, nor a toolchain such as cargo's +nightly.
func (c Command) Operands() []string {
	return slices.DeleteFunc(slices.Clone(c.Words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") })
}

func (c Command) isShell() bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ash", "ksh", "eval", "source", "."}, c.Program())
}

// Commands returns a script's commands in order, those of `sh -c` too. A variable that is not given stays as ${NAME}.
func Commands(script string, variables map[string]string) ([]Command, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	var commands []Command
	var path []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			path = path[:len(path)-1]
			return true
		}
		if command, ok := simpleCommand(node, variables); ok {
			command.FeedsShell = feedsShell(path, node)
			command.IsPlain = command.IsPlain && !slices.ContainsFunc(path, altersCommand)
			commands = append(append(commands, command), nested(command)...)
		}
		path = append(path, node)
		return true
	})
	return commands, nil
}

func simpleCommand(node syntax.Node, variables map[string]string) (Command, bool) {
	call, isCall := node.(*syntax.CallExpr)
	if !isCall {
		return Command{}, false
	}
	command := Command{Line: int(call.Pos().Line()), IsPlain: len(call.Assigns) == 0}
	for _, word := range call.Args {
		text := literal(word.Parts, variables)
		isPrefix := slices.Contains([]string{"sudo", "env", "exec", "command"}, text) || strings.HasPrefix(text, "-") || strings.Contains(text, "=")
		if len(command.Words) > 0 || !isPrefix {
			command.Words = append(command.Words, text)
		}
	}
	return command, len(command.Words) > 0
}

func literal(parts []syntax.WordPart, variables map[string]string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts, variables))
		case *syntax.ParamExp:
			if part.Param == nil {
				text.WriteString("${}")
			} else if value := variables[part.Param.Value]; value != "" && part.Exp == nil && part.Repl == nil && part.Slice == nil {
				text.WriteString(value)
			} else {
				text.WriteString("${" + part.Param.Value + "}")
			}
		default:
			text.WriteString("$(…)")
		}
	}
	return text.String()
}

// nested returns the commands of a `sh -c SCRIPT`.
func nested(command Command) []Command {
	i := slices.IndexFunc(command.Words, func(word string) bool { return word == "-c" || word == "-lc" || word == "-ec" })
	if !command.isShell() || i < 0 || i+1 == len(command.Words) {
		return nil
	}
	inner, _ := Commands(command.Words[i+1], nil) // what does not parse holds no command
	for i := range inner {
		inner[i].Line, inner[i].IsPlain = inner[i].Line+command.Line-1, false
	}
	return inner
}

// feedsShell looks among a node's ancestors for a pipe into a shell, or a shell whose script the node makes.
func feedsShell(ancestors []syntax.Node, node syntax.Node) bool {
	for _, ancestor := range ancestors {
		if pipe, ok := ancestor.(*syntax.BinaryCmd); ok && (pipe.Op == syntax.Pipe || pipe.Op == syntax.PipeAll) && pipe.OpPos.After(node.Pos()) {
			ancestor = pipe.Y.Cmd
		}
		if command, ok := simpleCommand(ancestor, nil); ok && command.isShell() {
			operands := command.Operands()
			if len(operands) == 0 || slices.Contains(command.Words, "-s") || strings.HasPrefix(operands[0], "$(") {
				return true
			}
		}
	}
	return false
}

func altersCommand(ancestor syntax.Node) bool {
	switch ancestor := ancestor.(type) {
	case *syntax.File:
		return false
	case *syntax.Stmt:
		return len(ancestor.Redirs) > 0 || ancestor.Negated || ancestor.Background
	case *syntax.BinaryCmd:
		return ancestor.Op != syntax.AndStmt
	}
	return true
}
