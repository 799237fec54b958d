package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/provision"
	"rolekit/roles"
)

func lockCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "lock ROLE [TOOL...]", Short: "Pin what the lock lacks", Args: cobra.MinimumNArgs(1),
		Example: "  rolekit lock my-role\n  rolekit lock my-role --update ast-grep base\n  rolekit lock my-role --update --min-age 3d",
	}
	flags, platforms := addPlanFlags(cmd).withBuildKit(), &platformFlag{}
	update := cmd.Flags().Bool("update", false, "move the named tools, or all, to the newest versions that the manifest allows")
	cmd.Flags().Var(platforms, "platform", "pin this platform too")
	setAge := addAgeFlag(cmd)
	return onRole(cmd, func(role *roles.Role, tools []string) error {
		if err := setAge(role); err != nil {
			return err
		}
		options := provision.LockOptions{Options: flags.get(), Update: *update || len(tools) > 0, Only: tools, Platforms: platforms.values}
		result, err := provision.Lock(cmd.Context(), role, options)
		if err != nil {
			return err
		}
		return command.Print(cmd, result, func(out io.Writer) {
			if len(result.Pinned) == 0 {
				fmt.Fprintln(out, result.File, "is up to date")
			} else {
				fmt.Fprintf(out, "%s: %s\n", result.File, count(len(result.Pinned), "new pin"))
			}
		})
	})
}
