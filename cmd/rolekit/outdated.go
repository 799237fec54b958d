package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/provision"
	"rolekit/roles"
)

func outdatedCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "outdated ROLE", Short: "List what has a newer release, and write nothing"}
	flags, setAge := addPlanFlags(cmd).withBuildKit(), addAgeFlag(cmd)
	return onRole(cmd, func(role *roles.Role, _ []string) error {
		if err := setAge(role); err != nil {
			return err
		}
		updates, err := provision.Outdated(cmd.Context(), role, flags.get())
		if err != nil {
			return err
		}
		return command.Verdict(cmd, updates.OK, updates, func(out io.Writer) { printUpdates(out, updates) })
	})
}

func printUpdates(out io.Writer, updates provision.Updates) {
	if len(updates.Outdated) == 0 {
		fmt.Fprintln(out, updates.Role, "is up to date")
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "tool\tcurrent\twanted\tlatest\tnew pins")
	for _, update := range updates.Outdated {
		if update.Error == "" {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\n", update.Name, cmp.Or(update.Current, "-"), cmp.Or(update.Wanted, "-"), cmp.Or(update.Latest, "-"), update.Files)
		}
	}
	_ = table.Flush()
	for _, update := range updates.Outdated {
		if update.Error != "" {
			fmt.Fprintf(out, "%s is not checked: %s\n", update.Name, update.Error)
		}
	}
}
