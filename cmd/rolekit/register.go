package main

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/provision"
)

func registerCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "register", Short: "Put the installed role's guidance and servers in the agents' configs", Args: cobra.NoArgs}
	cmd.Annotations = map[string]string{command.Brief: "yes"}
	findHome, options := addHomeFlag(cmd), launchDefaults()
	choices := append(provision.Agents(), "all")
	agents := cmd.Flags().StringSlice("agent", nil, "these `NAMES`, or all (default $JACKIN_AGENT, else the role's agents)")
	workspace := cmd.Flags().String("workspace", "", "the `DIR` that the servers work on (default $JACKIN_WORKSPACE, $JACKIN_WORKDIR, else the current folder)")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would change, and write nothing")
	cmd.Flags().BoolVar(&options.Remove, "remove", false, "take out all that rolekit has put in")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(*cobra.Command, []string) error {
		if chosen, err := command.Choose("agent", *agents, provision.Agents()); err != nil {
			return err
		} else if chosen != nil {
			options.Agents = chosen
		} else if slices.Contains(options.Agents, "all") { // from the environment
			options.Agents = provision.Agents()
		}
		options.Workspace = cmp.Or(*workspace, options.Workspace)
		home, err := findHome()
		if err != nil {
			return err
		}
		result, err := provision.Register(cmd.Context(), home, options)
		if result.Changes.PrintTrouble(cmd.ErrOrStderr()); err != nil {
			return err
		}
		return command.Verdict(cmd, result.OK(), result, func(out io.Writer) { result.Changes.PrintSummary(out, options.DryRun) })
	}
	return cmd
}

// launchDefaults reads what jackin says about the agent that it is about to start.
func launchDefaults() provision.RegisterOptions {
	options := provision.RegisterOptions{Workspace: cmp.Or(os.Getenv("JACKIN_WORKSPACE"), os.Getenv("JACKIN_WORKDIR"))}
	if agent := os.Getenv("JACKIN_AGENT"); agent != "" {
		options.Agents = []string{strings.ToLower(agent)}
	}
	return options
}
