package dockerfile

import (
	"maps"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/shell"
)

// scope holds the values of ARG and ENV. Those before the first FROM are global.
type scope struct {
	lexer           *shell.Lex
	given           map[string]string
	global, current variables
	inStage         bool
}

type variables map[string]string

// Get leaves a variable as it is written if only the base image can know it.
func (v variables) Get(name string) (string, bool) {
	if value, known := v[name]; known {
		return value, true
	}
	return "${" + name + "}", true
}

func (v variables) Keys() []string { return slices.Collect(maps.Keys(v)) }

// set copies, since the instructions before keep the values that they saw.
func (s *scope) set(name, value string) {
	s.current = maps.Clone(s.current)
	if s.current[name] = value; !s.inStage {
		s.global = s.current
	}
}

func (s *scope) expand(words ...string) []string {
	expanded := slices.Clone(words)
	for i, word := range words {
		// With a default, as in ${NAME:-value}, an unknown variable counts as unset.
		var env shell.EnvGetter = s.current
		if strings.Contains(word, ":-") {
			env = known(s.current)
		}
		if text, _, err := s.lexer.ProcessWord(word, env); err == nil {
			expanded[i] = text
		}
	}
	return expanded
}

func known(values variables) shell.EnvGetter {
	var pairs []string
	for name, value := range values {
		pairs = append(pairs, name+"="+value)
	}
	return shell.EnvsFromSlice(pairs)
}
