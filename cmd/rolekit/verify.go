package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rolekit/images"
	"rolekit/internal/atomicfile"
	"rolekit/internal/command"
	"rolekit/internal/findings"
	"rolekit/provision"
)

type verifyFlags struct {
	*planFlags
	home, image, format, sarif string
}

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify ROLE", Short: "Check that a role agrees with its lock, and with a home or an image",
		Example: "  rolekit verify my-role\n  rolekit verify my-role --image my-role.oci\n  rolekit verify my-role --image registry.example/my-role:1\n  rolekit verify my-role --home ~",
	}
	f := &verifyFlags{planFlags: addPlanFlags(cmd).withOffline().withBase()}
	cmd.Flags().StringVar(&f.home, "home", "", "compare with the role installed in this `DIR`; \"\" is your own home, with variables such as CODEX_HOME")
	cmd.Flags().StringVar(&f.image, "image", "", "compare with this `IMAGE`: an OCI layout folder, a .tar or a registry's reference")
	cmd.Flags().StringVar(&f.format, "format", "text", "print as `text`, as github for its annotations too, or as sarif")
	cmd.Flags().StringVar(&f.sarif, "sarif", "", "also write the findings as SARIF to this `FILE`")
	takesRole(cmd).RunE = func(_ *cobra.Command, args []string) error {
		if f.format != "text" && f.format != "github" && f.format != "sarif" {
			return command.Usagef("unknown format %q; choose from text, github, sarif", f.format)
		} else if cmd.Flags().Changed("home") && f.image != "" {
			return command.Usagef("give --home or --image, not both")
		}
		verdict, err := f.verify(args[0])
		return f.report(args[0], verdict, err)
	}
	return cmd
}

func (f *verifyFlags) verify(ref string) (provision.Verdict, error) {
	ctx, hasHome, hasImage := f.cmd.Context(), f.cmd.Flags().Changed("home"), f.cmd.Flags().Changed("image")
	if !hasHome && !hasImage {
		if verdict, isRepository, err := provision.VerifyJackin(ref); isRepository {
			return verdict, err
		}
	}
	role, err := loadRole(ref)
	switch {
	case err != nil:
		return provision.Verdict{}, err
	case hasImage:
		return images.Verify(ctx, role, f.image, f.get())
	case hasHome:
		home, err := provision.FindHome(f.home)
		if err != nil {
			return provision.Verdict{}, err
		}
		return provision.VerifyHome(ctx, role, home, f.get())
	}
	return provision.Verify(ctx, role, f.get())
}

// report gives CI a failure to verify as findings too: a mistake in the manifest is the commonest one.
func (f *verifyFlags) report(ref string, verdict provision.Verdict, failure error) error {
	found := findings.Of(ref, failure)
	for _, drift := range verdict.Drift {
		found.Add(drift.Kind, drift.Where, drift.Problem+"; "+drift.Fix)
	}
	if f.sarif != "" {
		if err := atomicfile.Write(f.cmd.Context(), f.sarif, found.SARIF(), 0o644); err != nil {
			return err
		}
	}
	write := func(out io.Writer) {
		if f.format == "sarif" {
			_, _ = out.Write(found.SARIF())
			return
		}
		if f.format == "github" {
			found.Annotate(out)
		}
		if failure == nil {
			printVerdict(out, verdict)
		}
	}
	if asJSON, _ := f.cmd.Flags().GetBool("json"); failure != nil {
		if !asJSON {
			write(f.cmd.OutOrStdout())
		}
		return failure
	}
	return command.Verdict(f.cmd, verdict.OK, verdict, write)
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
