package shims

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"rolekit/internal/quote"
)

// OutputDescriptor is where `roleindex shims` finds the shell's output, while its own is being read.
const OutputDescriptor = 3

// Preamble is for a shell to run before an agent's line, which it hands to `roleindex shims`.
// Where it is not certain that the shell is an agent's, as in a profile, it also says which process started that.
func Preamble(isCertain bool) (string, error) {
	const line = `"${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}"`
	program, err := self()
	condition, parent := `[ -z `+line+` ]`, ""
	if !isCertain {
		condition, parent = condition+` || [ -z "${`+strings.Join(markers(), `-}${`)+`-}" ]`, ` --parent "$PPID"`
	}
	return fmt.Sprintf(`%s || { eval "$(%s shims%s -- %s)"; } %d>&1 || :`+"\n", condition, program, parent, line, OutputDescriptor), err
}

// self returns the shell's words for this program, with the settings that a role has given it.
func self() (string, error) {
	program, err := os.Executable()
	var words []string
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ROLEINDEX_SAVING_") && quote.Shell(name) == name {
			words = append(words, name+"="+quote.Shell(value))
		}
	}
	return strings.Join(append(words, quote.Shell(program)), " "), err
}

// Functions defines a shim for each of some commands, unless the user has a function or an alias of that name.
// The same name may also stand in a pipeline, so each shim carries the outputs for which alone it acts.
func Functions(commands [][]string, outputs []string) (string, error) {
	program, err := self()
	plainName := regexp.MustCompile(`^[\w./][\w./+-]*$`)
	var names []string
	var script strings.Builder
	for _, words := range commands {
		if name := words[0]; plainName.MatchString(name) && !slices.Contains(names, name) {
			names = append(names, name)
			fmt.Fprintf(&script, `typeset -f %[1]s >/dev/null 2>&1 || alias %[1]s >/dev/null 2>&1 || function %[1]s { %[2]s %[3]s "$@"; }`+"\n",
				name, program, quote.Shell("run", "--shim", strings.Join(outputs, ","), "--", name))
		}
	}
	return script.String(), err
}
