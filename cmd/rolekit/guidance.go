package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/internal/tokens"
	"rolekit/provision"
	"rolekit/roles"
)

func guidanceCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "guidance ROLE", Short: "Print the guidance, with its hash and token count"}
	flags := addPlanFlags(cmd)
	return onRole(cmd, func(role *roles.Role, _ []string) error {
		document, overBudget := provision.Guidance(role, flags.get().Without)
		if document.Text == "" {
			return overBudget
		}
		cmd.PrintErrf("sha256 %s, %d of %d tokens (%s)\n", document.SHA256, document.Tokens, role.Guidance.MaxTokens, tokens.Encoding)
		if overBudget != nil {
			cmd.PrintErrln(overBudget)
		}
		return command.Verdict(cmd, overBudget == nil, document, func(out io.Writer) { fmt.Fprint(out, document.Text) })
	})
}
