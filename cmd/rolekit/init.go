package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/internal/quote"
	"rolekit/roles"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "init DIR", Short: "Start a role that builds as it is", Args: cobra.ExactArgs(1)}
	from := cmd.Flags().String("from", "", "extend this `ROLE`, and start with its pins")
	_ = cmd.RegisterFlagCompletionFunc("from", cobra.FixedCompletions(roles.Embedded(), cobra.ShellCompDirectiveDefault))
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		files, err := roles.Init(cmd.Context(), args[0], *from)
		if err != nil {
			return err
		}
		return command.Print(cmd, struct {
			Files []string `json:"files"`
		}{files}, func(out io.Writer) {
			for _, file := range files {
				fmt.Fprintln(out, "wrote", file)
			}
			fmt.Fprintln(out, "next: rolekit build", quote.Shell(args[0]))
		})
	}
	return cmd
}
