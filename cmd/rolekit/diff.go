package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"rolekit/images"
	"rolekit/internal/command"
	"rolekit/internal/summary"
	"rolekit/provision"
	"rolekit/roles"
)

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff BEFORE AFTER", Short: "Compare two roles, locks or images, as Markdown for a pull request", Args: cobra.ExactArgs(2),
		Example: "  rolekit diff ../main/my-role my-role\n  rolekit diff registry.example/my-role:1 my-role.oci",
	}
	flags, platform := (&planFlags{cmd: cmd}).withOffline(), &platformFlag{}
	cmd.Flags().Var(platform, "platform", "compare this platform (default the first)")
	runsServers := cmd.Flags().Bool("run-servers", false, "install both roles in a scratch home and start their MCP servers, to count the schemas' tokens")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		options := flags.get()
		options.Platform = cmp.Or(platform.values...)
		var sides [2]summary.Summary
		for i, location := range args {
			var err error
			if sides[i], err = summarize(cmd.Context(), location, options, *runsServers); err != nil {
				return err
			}
		}
		difference, err := summary.Compare(sides[0], sides[1])
		if err != nil {
			return err
		}
		return command.Print(cmd, difference, difference.WriteMarkdown)
	}
	return cmd
}

func summarize(ctx context.Context, location string, options provision.Options, runsServers bool) (summary.Summary, error) {
	_, noLayout := os.Stat(filepath.Join(location, "oci-layout"))
	switch {
	case noLayout == nil || strings.HasSuffix(location, ".tar") || images.IsReference(location):
		return images.Summarize(ctx, location, options)
	case strings.HasSuffix(location, ".lock"):
		if _, err := os.Stat(location); err != nil { // a role may lack its lock, but this one was asked for
			return summary.Summary{}, err
		}
		lock, err := roles.ReadLockFile(location)
		if err != nil {
			return summary.Summary{}, err
		}
		return provision.SummarizeLock(lock, cmp.Or(options.Platform, "linux/amd64")), nil
	}
	role, err := loadRole(location)
	if err != nil {
		return summary.Summary{}, err
	}
	return provision.Summarize(ctx, role, options, runsServers)
}
