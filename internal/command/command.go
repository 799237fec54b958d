// Package command holds what both programs promise their callers: --json, and the exit codes.
package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// Version is the release of both programs.
const Version = "0.1.0"

// License is theirs, as an SPDX identifier.
const License = "Apache-2.0"

// Exit is an error that only sets the exit code, for a command that has printed its verdict.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Failed is the Exit of a command that failed or found drift.
const Failed Exit = 1

// Brief is the annotation of a command that is over in milliseconds, and safe to kill.
// It is spared the threads that catching a signal starts.
const Brief = "brief"

type usageError struct{ error }

// Usagef returns the error for a wrong flag or argument.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs root and returns the exit code: 0 fine, 1 failed, 2 wrong usage.
func Main(root *cobra.Command) int {
	started := false // cobra's own errors come before this, and are all about usage
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if started = true; cmd.Annotations[Brief] == "" {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			context.AfterFunc(ctx, stop) // a second signal kills
			cmd.SetContext(ctx)
		}
	}
	root.PersistentFlags().Bool("json", false, "print the result as JSON")
	root.Version = Version
	root.SilenceErrors, root.SilenceUsage = true, true

	cmd, err := root.ExecuteC()
	var exit Exit
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return int(exit)
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	_ = Print(cmd, struct {
		Error string `json:"error"`
	}{err.Error()}, func(io.Writer) {})
	cmd.PrintErrln(err)
	if !started || errors.As(err, &usageError{}) {
		cmd.PrintErrf("see '%s --help'\n", cmd.CommandPath())
		return 2
	}
	return 1
}

// Print writes result as JSON under --json, and calls text otherwise.
func Print[Result any](cmd *cobra.Command, result Result, text func(out io.Writer)) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); !asJSON {
		text(cmd.OutOrStdout())
		return nil
	}
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// Verdict is Print for a result that may be a failure.
func Verdict[Result any](cmd *cobra.Command, ok bool, result Result, text func(out io.Writer)) error {
	if err := Print(cmd, result, text); err != nil || ok {
		return err
	}
	return Failed
}
