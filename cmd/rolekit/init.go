package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
	"rolekit/internal/quote"
	"rolekit/provision"
	"rolekit/roles"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "init DIR", Short: "Start a role that builds as it is, with a workflow for CI", Args: cobra.MaximumNArgs(1),
		Example: "  rolekit init my-role --from the-architect\n  rolekit init --from-jackin path/to/jackin-my-role",
	}
	from := cmd.Flags().String("from", "", "extend this `ROLE`, and start with its pins")
	repository := cmd.Flags().String("from-jackin", "", "adopt the jackin role in this `DIR`, and add the new files there")
	_ = cmd.RegisterFlagCompletionFunc("from", cobra.FixedCompletions(roles.Embedded(), cobra.ShellCompDirectiveDefault))
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch dir := append(args, *repository)[0]; {
		case dir == "":
			return command.Usagef("name the new role's folder")
		case *from != "" && *repository != "":
			return command.Usagef("give --from or --from-jackin, not both")
		case *repository != "":
			return adopt(cmd, dir, *repository)
		}
		files, err := roles.Init(cmd.Context(), args[0], *from)
		if err != nil {
			return err
		}
		return printFiles(cmd, files, "rolekit build "+quote.Shell(args[0]))
	}
	return cmd
}

func adopt(cmd *cobra.Command, dir, repository string) error {
	adoption, err := provision.AdoptJackin(cmd.Context(), dir, repository)
	if err != nil {
		return err
	}
	return command.Print(cmd, adoption, func(out io.Writer) {
		for _, left := range adoption.Left {
			fmt.Fprintf(out, "%s: not carried over: %s\n  %s\n", left.Where, left.What, left.Hint)
		}
		writeFiles(out, adoption.Files, "rolekit lock "+quote.Shell(dir))
	})
}

// printFiles is the result of a command that writes files.
func printFiles(cmd *cobra.Command, files []string, next string) error {
	return command.Print(cmd, struct {
		Files []string `json:"files"`
	}{files}, func(out io.Writer) { writeFiles(out, files, next) })
}

func writeFiles(out io.Writer, files []string, next string) {
	for _, file := range files {
		fmt.Fprintln(out, "wrote", file)
	}
	fmt.Fprintln(out, "next:", next)
}
