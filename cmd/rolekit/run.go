package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rolekit/images"
	"rolekit/internal/command"
	"rolekit/roles"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run ROLE [-- COMMAND...]", Short: "Run a role's image with the current folder mounted", Args: cobra.MinimumNArgs(1),
		Example: "  rolekit run the-architect -- cargo nextest run",
	}
	flags := addPlanFlags(cmd).withLocked().withOffline().withBase().withBuildKit()
	engine := cmd.Flags().String("engine", "", "`docker`, podman or bwrap (default the first that works)")
	env := cmd.Flags().StringArrayP("env", "e", nil, "set `NAME=VALUE`, or pass NAME on from here")
	return onRole(cmd, func(role *roles.Role, args []string) error {
		image, err := buildImage(cmd.Context(), role, flags.get())
		if err != nil {
			return err
		}
		options := images.RunOptions{Engine: *engine, Command: args, Progress: flags.get().Progress}
		if options.Workspace, err = os.Getwd(); err != nil {
			return err
		}
		for _, variable := range *env {
			if value, isSet := os.LookupEnv(variable); isSet {
				variable += "=" + value
			}
			if strings.Contains(variable, "=") {
				options.Env = append(options.Env, variable)
			}
		}
		code, err := image.Run(cmd.Context(), options)
		if code != 0 {
			return command.Exit(code)
		}
		return err
	})
}
