package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"rolekit/provision"
)

// printChanges prints a line for each file that was written, and reports whether there was one.
func printChanges(out io.Writer, registration provision.Registration) (changed bool) {
	var pending []string
	for i, change := range registration.Changes {
		if change.IsWrite() {
			pending = append(pending, strings.TrimSuffix(fmt.Sprintf("%s %s (%s)", change.Action, change.Item, change.Detail), " ()"))
		}
		if isLast := i+1 == len(registration.Changes) || registration.Changes[i+1].File != change.File; isLast && len(pending) > 0 {
			fmt.Fprintf(out, "%s: %s: %s\n", change.Agent, change.File, strings.Join(pending, ", "))
			pending, changed = nil, true
		}
	}
	return changed
}

// printTrouble prints what was not done, and why.
func printTrouble(cmd *cobra.Command, registration provision.Registration) {
	for _, change := range registration.Changes {
		if change.IsTrouble() {
			cmd.PrintErrf("%s: %s: %s\n", change.Agent, strings.TrimSpace(string(change.Action)+" "+change.Item), change.Detail)
		}
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
