package main

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/provision"
)

func entrypointCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "entrypoint -- COMMAND...", Short: "Register, then become COMMAND whatever happened", Hidden: true, Args: cobra.MinimumNArgs(1)}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := registerAtLaunch(cmd); err != nil {
			cmd.PrintErrln("rolekit: the role is not registered:", err)
		}
		program, err := exec.LookPath(args[0])
		if err == nil {
			err = syscall.Exec(program, args, os.Environ())
		}
		cmd.PrintErrln("rolekit:", err)
		return command.Exit(127) // as a shell would
	}
	return cmd
}

func registerAtLaunch(cmd *cobra.Command) error {
	// A lock that is never released must not keep the command from starting.
	ctx, cancel := context.WithTimeout(cmd.Context(), 30*time.Second)
	defer cancel()
	home, err := provision.FindHome("")
	if err != nil {
		return err
	}
	result, err := provision.Register(ctx, home, launchDefaults())
	result.Changes.PrintTrouble(cmd.ErrOrStderr())
	return err
}
