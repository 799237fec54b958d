package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rolekit/images"
	"rolekit/internal/command"
	"rolekit/provision"
	"rolekit/roles"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify ROLE", Short: "Check that a role agrees with its lock, and with a home or an image",
		Example: "  rolekit verify my-role\n  rolekit verify my-role --image my-role.oci\n  rolekit verify my-role --home ~",
	}
	flags := addPlanFlags(cmd).withOffline().withBase()
	dir := cmd.Flags().String("home", "", "compare with the role installed in this `DIR`; \"\" is your own home, with variables such as CODEX_HOME")
	image := cmd.Flags().String("image", "", "compare with the OCI layout folder or .tar at this `PATH`")
	return onRole(cmd, func(role *roles.Role, _ []string) (err error) {
		var verdict provision.Verdict
		switch hasHome := cmd.Flags().Changed("home"); {
		case hasHome && *image != "":
			return command.Usagef("give --home or --image, not both")
		case cmd.Flags().Changed("image"):
			verdict, err = images.Verify(cmd.Context(), role, *image, flags.get())
		case hasHome:
			var home provision.Home
			if home, err = provision.FindHome(*dir); err == nil {
				verdict, err = provision.VerifyHome(cmd.Context(), role, home, flags.get())
			}
		default:
			verdict, err = provision.Verify(cmd.Context(), role, flags.get())
		}
		if err != nil {
			return err
		}
		return command.Verdict(cmd, verdict.OK, verdict, func(out io.Writer) { printVerdict(out, verdict) })
	})
}

func printVerdict(out io.Writer, verdict provision.Verdict) {
	for _, note := range verdict.Notes {
		fmt.Fprintln(out, "note:", note)
	}
	for _, drift := range verdict.Drift {
		fmt.Fprintf(out, "%s: %s\n  fix: %s\n", drift.Where, drift.Problem, drift.Fix)
	}
	switch {
	case !verdict.OK:
		fmt.Fprintf(out, "%s: %s\n", verdict.Role, count(len(verdict.Drift), "problem"))
	case verdict.Files > 0:
		fmt.Fprintf(out, "%s: ok, %s compared\n", verdict.Role, count(verdict.Files, "file"))
	default:
		fmt.Fprintf(out, "%s: ok\n", verdict.Role)
	}
}
