package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/provision"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Run each installed tool and server, and count the standing tokens", Args: cobra.NoArgs}
	findHome := addHomeFlag(cmd)
	isGate := cmd.Flags().Bool("gate", false, "also fail if the standing tokens pass the role's budget")
	cmd.RunE = func(*cobra.Command, []string) error {
		home, err := findHome()
		if err != nil {
			return err
		}
		diagnosis, err := provision.Doctor(cmd.Context(), home)
		if err != nil {
			return err
		}
		if excess := diagnosis.Gate(); *isGate && excess != nil {
			diagnosis.OK = false
			defer cmd.PrintErrln(excess)
		}
		return command.Verdict(cmd, diagnosis.OK, diagnosis, func(out io.Writer) { printDiagnosis(out, diagnosis) })
	}
	return cmd
}

func printDiagnosis(out io.Writer, diagnosis provision.Diagnosis) {
	status := map[bool]string{true: "ok", false: "FAIL"}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, tool := range diagnosis.Tools {
		fmt.Fprintf(table, "%s\t%s\t%s\n", status[tool.OK], tool.Name, tool.Detail)
	}
	for _, server := range diagnosis.Servers {
		fmt.Fprintf(table, "%s\tmcp %s\t%s (%s)\n", status[server.OK], server.Name, server.Detail, count(server.Tokens, "token"))
	}
	for _, name := range diagnosis.LeftOut {
		fmt.Fprintf(table, "-\t%s\tleft out\n", name)
	}
	_ = table.Flush()
	fmt.Fprintf(out, "%s: %d standing tokens, %d of them guidance (%s)\n", diagnosis.Role, diagnosis.StandingTokens, diagnosis.GuidanceTokens, diagnosis.Tokenizer)
	if spending := diagnosis.Spending; spending != nil {
		fmt.Fprintf(out, "budget: %d of %d, with room for notes", spending.Counted, spending.StandingTokens)
		if len(spending.Except) > 0 {
			fmt.Fprint(out, " and without ", strings.Join(spending.Except, ", "))
		}
		fmt.Fprintln(out)
	}
}
