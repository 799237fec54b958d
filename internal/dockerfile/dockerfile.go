// Package dockerfile reads a Dockerfile with BuildKit's parser, and runs nothing.
package dockerfile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"
	"github.com/moby/buildkit/frontend/dockerfile/shell"

	"rolekit/internal/quote"
	"rolekit/internal/textfile"
)

// Instruction is one, with its continuation lines.
type Instruction struct {
	At       textfile.Position
	Name     string // in capitals
	Original string
	Flags    []string
	// Args are as written. Words are the same with quotes removed and the known variables expanded; ENV has NAME=VALUE.
	Args, Words []string
	// Script is what a RUN gives the shell, and Variables are the ARG and ENV values that it sees.
	Script    string
	Variables map[string]string
}

// Parse reads a Dockerfile's text. args replace the defaults of its ARG lines.
func Parse(file, text string, args map[string]string) ([]Instruction, error) {
	parsed, err := parser.Parse(strings.NewReader(text))
	if err != nil {
		at := textfile.Position{File: file, Line: 1, Column: 1}
		if located, ok := errors.AsType[*parser.LocationError](err); ok && len(slices.Concat(located.Locations...)) > 0 {
			at.Line = max(1, slices.Concat(located.Locations...)[0].Start.Line)
		}
		return nil, at.Errorf("%w", err)
	}
	s := scope{lexer: shell.NewLex(parsed.EscapeToken), given: args, global: variables{}}
	s.current = s.global
	var instructions []Instruction
	for _, node := range parsed.AST.Children {
		instructions = append(instructions, s.read(file, node))
	}
	return instructions, nil
}

func script(node *parser.Node, args []string) string {
	if node.Attributes["json"] {
		return quote.Shell(args...)
	}
	line := strings.Join(args, " ")
	if len(node.Heredocs) == 1 && len(strings.Fields(line)) == 1 {
		return node.Heredocs[0].Content
	}
	for _, document := range node.Heredocs {
		line += "\n" + document.Content + document.Name
	}
	return line
}

// Images returns the images that the instructions pull, in order, without the stages and scratch.
func Images(instructions []Instruction) (images []string) {
	stages := []string{"scratch", ""}
	for _, instruction := range instructions {
		var named []string
		for _, flag := range instruction.Flags {
			for option := range strings.SplitSeq(strings.TrimPrefix(strings.TrimPrefix(flag, "--"), "mount="), ",") {
				if from, ok := strings.CutPrefix(option, "from="); ok && strings.Trim(from, "0123456789") != "" {
					named = append(named, from)
				}
			}
		}
		isFrom := instruction.Name == "FROM" && len(instruction.Words) > 0
		if isFrom {
			named = instruction.Words[:1]
		}
		for _, image := range named {
			if !slices.Contains(stages, strings.ToLower(image)) && !slices.Contains(images, image) {
				images = append(images, image)
			}
		}
		if isFrom && len(instruction.Words) == 3 {
			stages = append(stages, strings.ToLower(instruction.Words[2]))
		}
	}
	return images
}

// LastStage returns the last FROM and the instructions after it, or nil.
func LastStage(instructions []Instruction) []Instruction {
	for i, instruction := range slices.Backward(instructions) {
		if instruction.Name == "FROM" && len(instruction.Args) > 0 {
			return instructions[i:]
		}
	}
	return nil
}

func (s *scope) read(file string, node *parser.Node) Instruction {
	instruction := Instruction{
		At: textfile.Position{File: file, Line: node.StartLine, Column: 1}, Name: strings.ToUpper(node.Value),
		Original: strings.Join(strings.Fields(node.Original), " "), Flags: node.Flags, Variables: s.current,
	}
	for next := node.Next; next != nil; next = next.Next {
		instruction.Args = append(instruction.Args, next.Value)
	}
	switch instruction.Name {
	case "RUN":
		instruction.Script = script(node, instruction.Args)
	case "FROM":
		s.current = s.global
		instruction.Words = s.expand(instruction.Args...)
		s.current, s.inStage = variables{}, true
	case "ARG":
		for _, word := range s.expand(instruction.Args...) {
			name, value, _ := strings.Cut(word, "=")
			s.set(name, cmp.Or(s.given[name], value, s.global[name]))
		}
	case "ENV":
		for triple := range slices.Chunk(instruction.Args, 3) { // a name, a value and what stood between them
			instruction.Words = append(instruction.Words, strings.Join(s.expand(triple[:min(2, len(triple))]...), "="))
		}
		for _, word := range instruction.Words {
			name, value, _ := strings.Cut(word, "=")
			s.set(name, value)
		}
	default:
		instruction.Words = s.expand(instruction.Args...)
	}
	return instruction
}
