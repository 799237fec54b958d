package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"rolekit/internal/progress"
	"rolekit/provision"
	"rolekit/roles"
)

// memoryLimit makes the collector work harder before a large image's file lists double the heap.
const memoryLimit = 200 << 20

// onRole makes cmd a command whose first argument is a ROLE.
func onRole(cmd *cobra.Command, run func(role *roles.Role, rest []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = cobra.ExactArgs(1)
	}
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return roles.Embedded(), cobra.ShellCompDirectiveDefault
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if os.Getenv("GOMEMLIMIT") == "" {
			debug.SetMemoryLimit(memoryLimit)
		}
		role, err := roles.Load(args[0])
		if err != nil {
			return err
		}
		return run(role, args[1:])
	}
	return cmd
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
	f.cmd.Flags().StringVar(&f.options.Base, "base", "", "replace the manifest's `BASE`: debian:RELEASE, docker://REF, oci:DIR or scratch")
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
	p.values = append(p.values, roles.Platform(text))
	return roles.Platform(text).Validate()
}
