package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"rolekit/images"
	"rolekit/internal/command"
	"rolekit/internal/progress"
	"rolekit/provision"
	"rolekit/roles"
)

func buildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "build ROLE", Short: "Build a role's OCI image, with no daemon and no root",
		Example: "  rolekit build the-architect\n  rolekit build my-role --locked --output role.tar && docker load -i role.tar",
	}
	flags, platform := addPlanFlags(cmd).withLocked().withOffline().withBase(), &platformFlag{}
	output := cmd.Flags().StringP("output", "o", "", "write an OCI layout folder, or a .tar for docker load, to this `PATH` (default NAME.oci)")
	cmd.Flags().Var(platform, "platform", "build for this platform (default linux on this machine's architecture)")
	return onRole(cmd, func(role *roles.Role, _ []string) error {
		options := flags.get()
		if len(platform.values) > 1 {
			return command.Usagef("give --platform once")
		} else if len(platform.values) == 1 {
			options.Platform = platform.values[0]
		}
		image, err := buildImage(cmd.Context(), role, options)
		if err != nil {
			return err
		}
		path := cmp.Or(*output, role.Name+".oci")
		if err := image.Save(cmd.Context(), path); err != nil {
			return err
		}
		return command.Print(cmd, struct {
			*images.Image
			Output string `json:"output"`
		}{image, path}, func(out io.Writer) { printImage(out, image, path) })
	})
}

func buildImage(ctx context.Context, role *roles.Role, options provision.Options) (*images.Image, error) {
	plan, err := provision.PlanImage(ctx, role, options)
	if err != nil {
		return nil, err
	}
	return images.Build(ctx, plan, options.Progress)
}

func printImage(out io.Writer, image *images.Image, path string) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, layer := range image.Layers {
		fmt.Fprintf(table, "  %s\t%9s\n", layer.Name, progress.Size(layer.Size))
	}
	_ = table.Flush()
	if len(image.LeftOut) > 0 {
		fmt.Fprintln(out, "left out:", strings.Join(image.LeftOut, ", "))
	}
	fmt.Fprintf(out, "built %s (%s, %s)\n%s\n", path, image.Platform, progress.Size(image.Size), image.Digest)
}
