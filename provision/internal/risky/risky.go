// Package risky finds the commands that undo what a role pins and merges.
package risky

import (
	"path"
	"slices"
	"strings"

	"rolekit/internal/dockerfile"
	"rolekit/internal/shellscript"
	"rolekit/internal/textfile"
)

// Finding is something wrong at a place, and its fix.
type Finding struct {
	At           textfile.Position
	Problem, Fix string
}

// WholeClaudeFolder is the finding for a copy over ~/.claude.
func WholeClaudeFolder(at textfile.Position) Finding {
	return Finding{at, "a copy over the whole .claude/ folder replaces other tools' hooks and settings", "declare [skills], [hooks] and single [files] in the manifest"}
}

// Latest returns the finding for the first word that asks for the newest release, if any does.
func Latest(at textfile.Position, words []string) []Finding {
	if i := slices.IndexFunc(words, func(word string) bool { return strings.HasSuffix(word, "@latest") }); i >= 0 {
		return []Finding{{at, words[i] + " is another release tomorrow", "name a version, or make it a tool of the role"}}
	}
	return nil
}

// InScript searches a script. Every finding is at the given place, or with no Line there at its own.
func InScript(at textfile.Position, script string, variables map[string]string) (found []Finding) {
	commands, _ := shellscript.Commands(script, variables) // it may be in another language
	for _, command := range commands {
		here := at
		if at.Line == 0 {
			here.Line, here.Column = command.Line, 1
		}
		has := func(words ...string) bool {
			return slices.ContainsFunc(command.Words, func(word string) bool { return slices.Contains(words, word) })
		}
		switch operands := command.Operands(); {
		case (command.Is("curl") || command.Is("wget")) && command.FeedsShell:
			found = append(found, Finding{here, "`" + command.Program() + " | sh` runs whatever the server sends", "make it a tool with a github: or url: source, which is pinned"})
		case command.Is("cargo", "install") && !has("--locked", "--frozen", "--list"):
			found = append(found, Finding{here, "`cargo install` without --locked takes the newest of every dependency", "add --locked, or make it a tool with a cargo: source"})
		case (command.Is("cp") && isRecursive(command) || command.Is("rsync") || command.Is("mv")) && coversClaude(operands):
			found = append(found, WholeClaudeFolder(here))
		case !command.Is("echo") && !command.Is("printf"):
			found = append(found, Latest(here, command.Words)...)
		}
	}
	return found
}

func isRecursive(command shellscript.Command) bool {
	return slices.ContainsFunc(command.Words, func(word string) bool {
		return word == "--recursive" || word == "--archive" || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.ContainsAny(word, "rRa")
	})
}

// coversClaude reports whether copying to the last path puts a folder over .claude.
func coversClaude(paths []string) bool {
	if len(paths) < 2 {
		return false
	}
	target := path.Clean(paths[len(paths)-1])
	return slices.ContainsFunc(paths[:len(paths)-1], func(source string) bool {
		name := path.Base(source)
		isFolder := strings.HasSuffix(source, "/") || path.Ext(name) == "" || name == "." || name == ".claude"
		isHome := slices.Contains([]string{"~", "${HOME}", "/root"}, target) || path.Dir(target) == "/home"
		return isFolder && (path.Base(target) == ".claude" || target == "${CLAUDE_CONFIG_DIR}") || name == ".claude" && isHome
	})
}

// InDockerfile searches every stage.
func InDockerfile(instructions []dockerfile.Instruction) (found []Finding) {
	for _, instruction := range instructions {
		if instruction.Name == "RUN" {
			found = append(found, InScript(instruction.At, instruction.Script, instruction.Variables)...)
		} else if (instruction.Name == "COPY" || instruction.Name == "ADD") && coversClaude(instruction.Words) {
			found = append(found, WholeClaudeFolder(instruction.At))
		}
	}
	return found
}
