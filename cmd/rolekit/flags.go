package main

import (
	"cmp"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/internal/progress"
	"rolekit/provision"
	"rolekit/roles"
)

// memoryLimit makes the collector work harder before a large image's file lists double the heap.
const memoryLimit = 200 << 20

// takesRole makes cmd a command whose first argument is a ROLE.
func takesRole(cmd *cobra.Command) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = cobra.ExactArgs(1)
	}
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return roles.Embedded(), cobra.ShellCompDirectiveDefault
	}
	return cmd
}

// onRole is takesRole for a command that starts by loading it.
func onRole(cmd *cobra.Command, run func(role *roles.Role, rest []string) error) *cobra.Command {
	takesRole(cmd).RunE = func(_ *cobra.Command, args []string) error {
		role, err := loadRole(args[0])
		if err != nil {
			return err
		}
		return run(role, args[1:])
	}
	return cmd
}

func loadRole(ref string) (*roles.Role, error) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}
	return roles.Load(ref)
}

// planFlags are the flags that shape a plan.
type planFlags struct {
	cmd     *cobra.Command
	options provision.Options
}

func (f *planFlags) withOffline() *planFlags {
	f.cmd.Flags().BoolVar(&f.options.Offline, "offline", false, "use only what is in the cache")
	return f
}

func (f *planFlags) withLocked() *planFlags {
	f.cmd.Flags().BoolVar(&f.options.Locked, "locked", false, "fail on a missing pin or an unreachable optional tool")
	return f
}

func (f *planFlags) withBase() *planFlags {
	f.cmd.Flags().StringVar(&f.options.Base, "base", "", "replace the manifest's `BASE`: debian:RELEASE, docker://REF, oci:DIR, dockerfile:FILE or scratch")
	return f
}

// addPlanFlags adds --without, which every command that takes a role has.
func addPlanFlags(cmd *cobra.Command) *planFlags {
	f := &planFlags{cmd: cmd}
	cmd.Flags().StringSliceVar(&f.options.Without, "without", nil, "leave these `TOOLS` out")
	return f
}

func (f *planFlags) get() provision.Options {
	if f.options.Progress == nil {
		f.options.Progress = progress.New(f.cmd.ErrOrStderr())
	}
	return f.options
}

// addHomeFlag returns a function that gives the home once the flags are parsed.
func addHomeFlag(cmd *cobra.Command) func() (provision.Home, error) {
	dir := cmd.Flags().String("home", "", "use this `DIR` as the home, and ignore variables such as CODEX_HOME")
	_ = cmd.MarkFlagDirname("home")
	return func() (provision.Home, error) { return provision.FindHome(*dir) }
}

// platformFlag refuses an unknown platform as wrong usage.
type platformFlag struct{ values []roles.Platform }

func (p *platformFlag) String() string { return "" }
func (p *platformFlag) Type() string   { return "OS/ARCH" }

func (p *platformFlag) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		platform := roles.Platform(strings.TrimSpace(name))
		if err := platform.Validate(); err != nil {
			return err
		} else if !slices.Contains(p.values, platform) {
			p.values = append(p.values, platform)
		}
	}
	return nil
}

// addAgeFlag returns a function that puts --min-age in a role.
func addAgeFlag(cmd *cobra.Command) func(*roles.Role) error {
	age := cmd.Flags().String("min-age", "", "pin no release younger than this `AGE`, such as 3d (default the manifest's min_release_age)")
	return func(role *roles.Role) error {
		if _, err := roles.ParseAge(*age); err != nil {
			return command.Usagef("--min-age: %w", err)
		}
		role.MinReleaseAge = cmp.Or(*age, role.MinReleaseAge)
		return nil
	}
}
