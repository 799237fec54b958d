package cli

import (
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"rolekit/indexer/internal/compact"
	"rolekit/indexer/internal/compact/filters"
	"rolekit/indexer/internal/recall"
	"rolekit/indexer/internal/runner"
	"rolekit/indexer/internal/saver"
	"rolekit/indexer/internal/savings"
	"rolekit/indexer/internal/shims"
	"rolekit/internal/command"
)

// softMemoryLimit has the garbage of a long stream collected sooner.
const softMemoryLimit = 48 << 20

func saverOf(cmd *cobra.Command) *saver.Saver { return saver.New(cmd.Flag("root").Value.String(), "") }

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run -- COMMAND...", Short: "Run a command, and print a compact form of its output", Args: cobra.MinimumNArgs(1),
		Annotations: map[string]string{command.Brief: "the signals are the command's"},
	}
	cmd.Flags().SetInterspersed(false)
	outputs := cmd.Flags().StringSlice("shim", nil, "")
	_ = cmd.Flags().MarkHidden("shim")
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		err := run(cmd, words, *outputs)
		if failure := (runner.NotStarted{}); errors.As(err, &failure) {
			cmd.PrintErrln(failure)
			return command.Exit(failure.Status())
		}
		return err
	}
	return cmd
}

// run acts for a shim only on a command that it knows, and whose output goes where the shell's did at the start.
func run(cmd *cobra.Command, words, shimOutputs []string) error {
	debug.SetMemoryLimit(softMemoryLimit)
	s := saverOf(cmd)
	loadFilters := sync.OnceValue(func() filters.Set { return s.LoadFilters(words) })
	plan := sync.OnceValue(func() compact.Plan { return compact.For(words, loadFilters().Filters) })
	isShown := func(file *os.File) bool { return slices.Contains(shimOutputs, runner.Identify(file)) }
	if cmd.Flag("shim").Changed && (!isShown(os.Stdout) || !isShown(os.Stderr) || !plan().IsKnown()) {
		return runner.Become(words)
	}
	result, err := runner.Run(words, runner.Options{Plan: plan, Store: s.Store, OnlyWatches: s.Ledger.IsHeldOut(), Meanwhile: s.CatchUp})
	if errors.As(err, &runner.NotStarted{}) {
		return err
	}
	if !result.WasRecalled { // that is entered already
		s.Ledger.Record(savings.Command, plan().Name, result.Original, result.Shown)
	}
	if trouble := errors.Join(append(loadFilters().Problems, s.Trouble, err)...); trouble != nil {
		cmd.PrintErrln("roleindex:", trouble)
	}
	if code := runner.ExitCode(result.Status); code != 0 || err == nil {
		return command.Exit(code)
	}
	return command.Failed
}

func recallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "recall ID", Short: "Print the original of a shortened output", Args: cobra.ExactArgs(1),
		Annotations: map[string]string{command.Brief: "it only reads"},
	}
	lines := cmd.Flags().String("lines", "", "only this `RANGE`, such as 10-40")
	pattern := cmd.Flags().String("grep", "", "only the lines that match this `REGEX`, with their numbers")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		part, err := recall.Select(*lines, *pattern)
		if err != nil {
			return command.Usagef("%w", err)
		}
		if asJSON, _ := cmd.Flags().GetBool("json"); !asJSON {
			return saverOf(cmd).Recall(cmd.OutOrStdout(), args[0], part)
		}
		var original strings.Builder
		err = saverOf(cmd).Recall(&original, args[0], part)
		return show(cmd, plainText{original.String()}, err)
	}
	return cmd
}

type plainText struct {
	Text string `json:"text"`
}

func (p plainText) String() string { return p.Text }

func shimsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "shims [LINE]", Short: "Print the shell code that sends an agent's commands through run, or the shims for one line", Args: cobra.MaximumNArgs(1),
		Annotations: map[string]string{command.Brief: "it only reads"},
	}
	parent := cmd.Flags().Int("parent", 0, "print nothing unless the process `PID` is an agent's runtime")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		var script plainText
		var err error
		if len(args) == 0 {
			script.Text, err = shims.Preamble(false)
		} else if !cmd.Flag("parent").Changed || shims.IsAgent(cmd.Context(), *parent) {
			shown, outputs := shims.Shown(args[0]), []string{runner.Identify(os.NewFile(shims.OutputDescriptor, "")), runner.Identify(os.Stderr)}
			all := saverOf(cmd).LoadFilters(shown...).Filters
			script.Text, err = shims.Functions(slices.DeleteFunc(shown, func(words []string) bool { return !compact.For(words, all).IsKnown() }), outputs)
		}
		return show(cmd, script, err)
	}
	return cmd
}
