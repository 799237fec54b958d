package compact

import (
	"path"
	"slices"
	"strings"

	"rolekit/internal/shellscript"
)

// command is a program's plain name and its arguments.
type command []string

// commandOf looks through the programs that only start another, such as `timeout 60 uv run python -m pytest`.
func commandOf(words []string) command {
	const deepest = 8
	c := plain(words)
	for range deepest {
		inner := c.inner()
		if len(inner) == 0 {
			break
		}
		c = plain(inner)
	}
	return c
}

// Program returns the name of the one that some words come down to.
func Program(words []string) string { return commandOf(words)[0] }

func plain(words []string) command {
	name := path.Base(words[0])
	if stem := strings.TrimRight(name, "0123456789."); stem == "python" || stem == "pip" {
		name = stem
	}
	return append(command{name}, words[1:]...)
}

func (c command) inner() []string {
	rest := c[1:]
	switch {
	case slices.Contains([]string{"env", "time", "timeout", "nice", "nohup", "stdbuf", "npx", "bunx", "uvx"}, c[0]):
	case len(c) > 2 && slices.Contains([]string{"uv run", "poetry run", "pdm run", "pnpm exec", "npm exec", "python -m"}, c[0]+" "+c[1]):
		rest = c[2:]
	case len(c) == 3 && slices.Contains([]string{"sh", "bash", "zsh"}, c[0]) && (c[1] == "-c" || c[1] == "-lc"):
		if commands, _ := shellscript.Commands(c[2], nil); len(commands) == 1 {
			return commands[0].Words
		}
		return nil
	default:
		return nil
	}
	for len(rest) > 0 && (rest[0] == "" || strings.ContainsAny(rest[0][:1], "-0123456789") || strings.Contains(rest[0], "=")) {
		rest = rest[1:]
	}
	return rest
}

// fits reports whether the command is one of some patterns, with none of some arguments.
func (c command) fits(patterns, unless []string) bool {
	return slices.ContainsFunc(patterns, c.is) && !slices.ContainsFunc(c[1:], func(argument string) bool {
		flag, _, _ := strings.Cut(argument, "=")
		return slices.Contains(unless, flag)
	})
}

// is takes a program and its first operands, each of which may be a glob. A word after a flag may be that flag's value.
func (c command) is(pattern string) bool {
	wanted, mayBeValue := strings.Fields(pattern), false
	for i, word := range c {
		if len(wanted) == 0 {
			break
		}
		isFlag := i > 0 && (strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+"))
		if isMatch, _ := path.Match(wanted[0], word); isMatch {
			wanted = wanted[1:]
		} else if !isFlag && !mayBeValue {
			return false
		}
		mayBeValue = isFlag && !strings.Contains(word, "=")
	}
	return len(wanted) == 0
}
