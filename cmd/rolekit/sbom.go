package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"rolekit/images"
	"rolekit/provision"
	"rolekit/roles"
)

func sbomCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "sbom ROLE", Short: "Print the SPDX document that --push attaches to a role's image"}
	flags, platform := addPlanFlags(cmd).withLocked().withOffline().withBase().withBuildKit(), &platformFlag{}
	cmd.Flags().Var(platform, "platform", "for this platform (default linux on this machine's architecture)")
	return onRole(cmd, func(role *roles.Role, _ []string) error {
		options := flags.get()
		options.Platform = cmp.Or(platform.values...)
		role.Licenses.Allow = nil // the document is how an author finds out what to allow
		plan, err := provision.PlanImage(cmd.Context(), role, options)
		if err != nil {
			return err
		}
		document, err := images.SBOM(plan)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(document)
		}
		return err
	})
}
