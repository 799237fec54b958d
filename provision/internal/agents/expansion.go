package agents

import (
	"os"
	"slices"
	"strings"

	"rolekit/internal/quote"
)

// Expansion is the syntax that a runtime replaces in a server's command line.
type Expansion int

const (
	noExpansion  Expansion = iota
	dollarBraces           // ${NAME}
	dollarNames            // $NAME too
	braceTokens            // {env:NAME} and {file:PATH}
)

// Protect returns a server whose command line reaches it unchanged, if the runtime would expand one of the paths.
//
// No runtime has an escape. So the line goes through sh, where closing and
// reopening the quotes takes the syntax apart and changes no argument.
func (e Expansion) Protect(server Server, paths ...string) Server {
	if !slices.ContainsFunc(paths, e.changes) {
		return server
	}
	line := quote.Shell(append([]string{server.Command}, server.Args...)...)
	server.Command, server.Args = "/bin/sh", []string{"-c", "exec " + strings.NewReplacer("$", "$''", "{", "{''").Replace(line)}
	return server
}

func (e Expansion) changes(text string) bool {
	switch e {
	case dollarBraces:
		return strings.Contains(text, "${")
	case dollarNames:
		// An unset name is left alone, but one in capitals may well be set when the agent starts.
		likelySet := false
		os.Expand(text, func(name string) string {
			_, isSet := os.LookupEnv(name)
			likelySet = likelySet || isSet || name != strings.ToLower(name) && name == strings.ToUpper(name)
			return ""
		})
		return likelySet || strings.Contains(text, "${")
	case braceTokens:
		return strings.Contains(text, "{env:") || strings.Contains(text, "{file:")
	default:
		return false
	}
}
