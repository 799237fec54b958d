// Package parsers shortens the output of the commands that agents run most. Each leaves out only what it knows to be noise.
package parsers

import (
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// Parser reads the output of some commands.
type Parser struct {
	Name string
	// Commands are a program with its first operands. With one of the Unless arguments, it runs on and is left alone.
	Commands, Unless []string
	Steps            []lines.Step
	// IsListing says that the output quotes files or messages, so that an "error" in it is only a word.
	IsListing bool
}

// All returns the parsers.
func All() []Parser {
	steps := func(steps ...lines.Step) []lines.Step { return steps }
	return []Parser{
		{Name: "cargo", Commands: under("cargo", "build", "b", "check", "c", "clippy", "test", "t", "nextest", "bench", "doc", "install"), Steps: steps(cargo, libtest)},
		{Name: "git-status", Commands: under("git", "status"), Steps: steps(gitStatus), IsListing: true},
		{Name: "git-log", Commands: under("git", "log", "show", "diff", "stash show"), Steps: steps(gitLog), IsListing: true},
		{Name: "gh", Commands: under("gh", "pr list", "pr view", "pr diff", "issue list", "issue view", "run list", "release list", "repo list", "api"), Steps: steps(ghView, ghList), IsListing: true},
		{Name: "gh-checks", Commands: under("gh", "pr checks"), Unless: []string{"--watch"}, Steps: steps(ghChecks)},
		{Name: "gh-run", Commands: under("gh", "run view"), Steps: append(steps(ghLog), ByContent()...)},
		{Name: "go-test", Commands: under("go", "test"), Steps: steps(goTestJSON, goTest)},
		{Name: "pytest", Commands: []string{"pytest", "py.test"}, Unless: []string{"--pdb", "--trace", "-f", "--looponfail"}, Steps: steps(pytest)},
		{Name: "tsc", Commands: []string{"tsc", "tsgo", "vue-tsc"}, Unless: []string{"--watch", "-w"}, Steps: steps(tsc)},
		{Name: "vitest", Commands: []string{"vitest"}, Unless: []string{"--watch", "-w", "watch", "dev", "--ui"}, Steps: steps(vitest)},
	}
}

// ByContent returns the steps that can tell their tool's output from any other, for a command such as make that may run it.
func ByContent() []lines.Step { return []lines.Step{cargo, libtest, goTest, pytest, tsc, vitest} }

func under(program string, subcommands ...string) (commands []string) {
	for _, subcommand := range subcommands {
		commands = append(commands, program+" "+subcommand)
	}
	return commands
}

func startsWith(line string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

func holds(line string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(line, part) {
			return true
		}
	}
	return false
}

// at is "" outside the list.
func at(in []string, i int) string {
	if i < 0 || i >= len(in) {
		return ""
	}
	return in[i]
}

// once pins a line, unless that has been done.
func once(out *lines.Text, line string) {
	if out.IsPinned(line) {
		out.Skip(1)
	} else {
		out.Pin(line)
	}
}
