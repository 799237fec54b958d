package main

import (
	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/internal/quote"
	"rolekit/provision"
	"rolekit/roles"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "export", Short: "Write a role for jackin, or for a dev container", Args: cobra.NoArgs}
	cmd.RunE = func(*cobra.Command, []string) error {
		return command.Usagef("say what to export: jackin or devcontainer")
	}
	cmd.AddCommand(exportJackinCommand(), exportDevcontainerCommand())
	return cmd
}

func exportJackinCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "jackin ROLE DIR", Short: "Write a role repository that jackin loads", Args: cobra.ExactArgs(2),
		Example: "  rolekit export jackin the-architect jackin-the-architect\n  rolekit export jackin . . --image registry.example/my-role:1",
	}
	flags, options := addPlanFlags(cmd).withLocked().withOffline(), provision.JackinOptions{}
	cmd.Flags().StringVar(&options.Construct, "construct", "", "start from this `TAG` of jackin's construct image")
	cmd.Flags().StringVar(&options.Image, "image", "", "take the tools from the role's pushed `REF`, and keep them out of the repository")
	cmd.Flags().BoolVar(&options.Force, "force", false, "replace a Dockerfile and a jackin.role.toml of your own")
	platforms := &platformFlag{}
	cmd.Flags().Var(platforms, "platform", "write the tools for these platforms (default the manifest's)")
	return onRole(cmd, func(role *roles.Role, rest []string) error {
		if options.Options = flags.get(); len(platforms.values) > 0 {
			role.Platforms = platforms.values
		}
		files, err := provision.ExportJackin(cmd.Context(), role, rest[0], options)
		if err != nil {
			return err
		}
		return printFiles(cmd, files, "rolekit verify "+quote.Shell(rest[0])+", and commit the folder")
	})
}

func exportDevcontainerCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "devcontainer ROLE DIR", Short: "Write a project's .devcontainer/devcontainer.json", Args: cobra.ExactArgs(2)}
	image := cmd.Flags().String("image", "", "use the role's pushed `REF` (default: build and load it when the container starts)")
	force := cmd.Flags().Bool("force", false, "replace a devcontainer.json of your own")
	return onRole(cmd, func(role *roles.Role, rest []string) error {
		file, err := provision.ExportDevcontainer(cmd.Context(), role, rest[0], *image, *force)
		if err != nil {
			return err
		}
		return printFiles(cmd, []string{file}, "open "+quote.Shell(rest[0])+" in its dev container")
	})
}
