package registrar

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Changes are what a run did, in order.
type Changes []Change

// OK reports whether every file could be dealt with.
func (changes Changes) OK() bool {
	return !slices.ContainsFunc(changes, func(change Change) bool { return change.Action == Failed })
}

// PrintWrites prints a line for each file that was written, and reports whether there was one.
func (changes Changes) PrintWrites(out io.Writer) (changed bool) {
	var pending []string
	for i, change := range changes {
		if change.IsWrite() {
			pending = append(pending, strings.TrimSuffix(fmt.Sprintf("%s %s (%s)", change.Action, change.Item, change.Detail), " ()"))
		}
		if isLast := i+1 == len(changes) || changes[i+1].File != change.File; isLast && len(pending) > 0 {
			fmt.Fprintf(out, "%s: %s: %s\n", change.Agent, change.File, strings.Join(pending, ", "))
			pending, changed = nil, true
		}
	}
	return changed
}

// PrintSummary is PrintWrites, and a line for a run that wrote nothing.
func (changes Changes) PrintSummary(out io.Writer, isDryRun bool) {
	switch changed := changes.PrintWrites(out); {
	case changed && isDryRun:
		fmt.Fprintln(out, "dry run: nothing was written")
	case !changed && changes.OK():
		fmt.Fprintln(out, "nothing to change")
	}
}

// PrintTrouble prints what was not done, and why.
func (changes Changes) PrintTrouble(out io.Writer) {
	for _, change := range changes {
		if change.IsTrouble() {
			fmt.Fprintf(out, "%s: %s: %s\n", change.Agent, strings.TrimSpace(string(change.Action)+" "+change.Item), change.Detail)
		}
	}
}
