package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/provision"
	"rolekit/roles"
)

func installCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "install ROLE", Short: "Install a role in a home, with no container"}
	flags, findHome := addPlanFlags(cmd).withLocked().withOffline(), addHomeFlag(cmd)
	return onRole(cmd, func(role *roles.Role, _ []string) error {
		home, err := findHome()
		if err != nil {
			return err
		}
		result, err := provision.Install(cmd.Context(), role, home, flags.get())
		if err != nil {
			return err
		}
		result.Changes.PrintTrouble(cmd.ErrOrStderr())
		return command.Verdict(cmd, result.OK(), result, func(out io.Writer) {
			result.Changes.PrintWrites(out)
			for _, tool := range result.Tools {
				if tool.FromHost {
					fmt.Fprintf(out, "%s: this machine's own\n", tool.Name)
				}
			}
			fmt.Fprintf(out, "installed %s in %s: %s\n", result.Role, result.Root, count(len(result.Tools), "tool"))
		})
	})
}

func uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "uninstall", Short: "Take the installed role out of a home", Args: cobra.NoArgs}
	findHome := addHomeFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		home, err := findHome()
		if err != nil {
			return err
		}
		result, err := provision.Uninstall(cmd.Context(), home)
		if err != nil {
			return err
		}
		result.Changes.PrintTrouble(cmd.ErrOrStderr())
		return command.Verdict(cmd, result.OK(), result, func(out io.Writer) {
			switch result.Changes.PrintWrites(out); {
			case !result.OK():
				fmt.Fprintln(out, "the tools stay until every config is mended; then run `rolekit uninstall` again")
			case result.Role == "":
				fmt.Fprintln(out, "no role is installed")
			default:
				fmt.Fprintln(out, "uninstalled", result.Role)
			}
		})
	}
	return cmd
}
