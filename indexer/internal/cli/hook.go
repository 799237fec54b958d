package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"rolekit/indexer/internal/hooks"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "hook EVENT", Short: "Run as a Claude Code hook: " + strings.Join(hooks.Events(), ", "),
		ValidArgs: hooks.Events(),
	}
	// To Claude Code, the exit code 2 of wrong usage would mean that the action is blocked.
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		cmd.PrintErrln("roleindex hook:", err)
		return nil
	})
	cmd.Run = func(_ *cobra.Command, args []string) {
		if err := hooks.Run(cmd.Context(), strings.Join(args, " "), cmd.Flag("root").Value.String(), cmd.InOrStdin(), cmd.OutOrStdout()); err != nil {
			cmd.PrintErrln("roleindex hook:", err)
		}
	}
	return cmd
}
