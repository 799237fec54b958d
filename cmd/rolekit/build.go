package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"rolekit/images"
	"rolekit/internal/command"
	"rolekit/internal/progress"
	"rolekit/provision"
	"rolekit/roles"
)

type buildFlags struct {
	*planFlags
	platforms           platformFlag
	output, compression string
	push, annotations   []string
	load                bool
}

// built has the fields of one image, or with several those of this list's first and the index's digest.
type built struct {
	*images.Image
	Digest string          `json:"digest"`
	Images []*images.Image `json:"images,omitempty"`
	Output string          `json:"output,omitempty"`
	Loaded string          `json:"loaded,omitempty"`
	Pushed []images.Pushed `json:"pushed,omitempty"`
}

func buildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "build ROLE", Short: "Build a role's OCI image, and save, load or push it",
		Example: "  rolekit build the-architect\n  rolekit build my-role --locked --load\n  rolekit build my-role --platform linux/amd64,linux/arm64 --push registry.example/my-role:1",
	}
	f := &buildFlags{planFlags: addPlanFlags(cmd).withLocked().withOffline().withBase().withBuildKit()}
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write an OCI layout folder, or a .tar for docker load, to this `PATH` (default NAME.oci, without --push and --load)")
	cmd.Flags().Var(&f.platforms, "platform", "build for these platforms (default this machine's architecture, or with --push the manifest's)")
	cmd.Flags().StringArrayVar(&f.push, "push", nil, "push to this `REF`, with an SBOM and provenance")
	cmd.Flags().BoolVar(&f.load, "load", false, "load the image into docker or podman")
	cmd.Flags().StringVar(&f.compression, "compression", "", "`gzip` or zstd (default the manifest's, else gzip)")
	cmd.Flags().StringArrayVar(&f.annotations, "annotation", nil, "add the OCI annotation `KEY=VALUE`")
	return onRole(cmd, func(role *roles.Role, _ []string) error {
		if err := f.apply(role); err != nil {
			return err
		}
		var all []*images.Image
		for _, platform := range f.platforms.values {
			options := f.get()
			options.Platform, options.Complete = platform, len(f.push) > 0
			image, err := buildImage(cmd.Context(), role, options)
			if err != nil {
				return err
			}
			all = append(all, image)
		}
		result, err := f.deliver(cmd.Context(), images.Join(all...))
		if err != nil {
			return err
		}
		return command.Print(cmd, result, func(out io.Writer) { printBuilt(out, all, result) })
	})
}

// apply checks the flags, fills in their defaults, and puts in the role those that replace its keys.
func (f *buildFlags) apply(role *roles.Role) error {
	for _, ref := range f.push {
		if err := images.CheckTag(ref); err != nil {
			return command.Usagef("--push: %w", err)
		}
	}
	switch f.compression {
	case "":
	case "gzip", "zstd":
		role.Image.Compression = f.compression
	default:
		return command.Usagef("unknown compression %q; choose gzip or zstd", f.compression)
	}
	annotations := map[string]string{}
	maps.Copy(annotations, role.Image.Annotations)
	for _, pair := range f.annotations {
		key, value, hasValue := strings.Cut(pair, "=")
		if annotations[key] = value; key == "" || !hasValue {
			return command.Usagef("--annotation takes KEY=VALUE, not %q", pair)
		}
	}
	role.Image.Annotations = annotations
	if len(f.platforms.values) == 0 && len(f.push) > 0 {
		f.platforms.values = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(role.Platforms))), func(p roles.Platform) bool { return p.OS() != "linux" })
	}
	if len(f.platforms.values) == 0 {
		f.platforms.values = []roles.Platform{""}
	}
	if f.output == "" && len(f.push) == 0 && !f.load {
		f.output = role.Name + ".oci"
	}
	return nil
}

func (f *buildFlags) deliver(ctx context.Context, bundle *images.Bundle) (result built, err error) {
	result = built{Image: bundle.Images[0], Digest: bundle.Digest(), Output: f.output}
	if len(bundle.Images) > 1 {
		result.Images = bundle.Images
	}
	if f.output != "" {
		err = bundle.Save(ctx, f.output)
	}
	if f.load && err == nil {
		result.Loaded, err = bundle.Load(ctx)
	}
	for _, ref := range f.push {
		if err == nil {
			var pushed images.Pushed
			pushed, err = bundle.Push(ctx, ref, f.get().Progress)
			result.Pushed = append(result.Pushed, pushed)
		}
	}
	return result, err
}

func buildImage(ctx context.Context, role *roles.Role, options provision.Options) (*images.Image, error) {
	plan, err := provision.PlanImage(ctx, role, options)
	if err != nil {
		return nil, err
	}
	return images.Build(ctx, plan, options.Progress)
}

func printBuilt(out io.Writer, all []*images.Image, result built) {
	var sizes []string
	for _, image := range all {
		if sizes = append(sizes, image.Platform+", "+progress.Size(image.Size)); len(all) > 1 {
			fmt.Fprintln(out, image.Platform)
		}
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		for _, layer := range image.Layers {
			fmt.Fprintf(table, "  %s\t%9s\n", layer.Name, progress.Size(layer.Size))
		}
		_ = table.Flush()
		if len(image.LeftOut) > 0 {
			fmt.Fprintln(out, "left out:", strings.Join(image.LeftOut, ", "))
		}
	}
	if result.Output != "" {
		fmt.Fprintf(out, "built %s (%s)\n", result.Output, strings.Join(sizes, "; "))
	}
	if result.Loaded != "" {
		fmt.Fprintln(out, "loaded", result.Loaded)
	}
	for _, pushed := range result.Pushed {
		fmt.Fprintf(out, "pushed %s (%s, %s)\n", pushed.Reference, count(len(pushed.Uploaded), "new blob"), progress.Size(pushed.Bytes))
	}
	fmt.Fprintln(out, result.Digest)
}
