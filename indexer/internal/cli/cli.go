// Package cli is roleindex's command line. Each command reads its flags, asks one question and prints the answer.
package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/workspace"
	"rolekit/internal/command"
)

// Root returns the program's command.
func Root() *cobra.Command {
	root := &cobra.Command{Use: "roleindex", Short: "Answer questions about a workspace's code from its symbol graph"}
	root.PersistentFlags().String("root", "", "the workspace's `DIR` (default the enclosing repository)")
	root.AddCommand(serveCommand(), hookCommand(), indexCommand(), importCommand())
	root.AddCommand(runCommand(), recallCommand(), filtersCommand(), shimsCommand(), memoryCommand(), savingsCommand())
	root.AddCommand(questionCommands()...)
	return root
}

// flag binds one to a part of a request.
type flag func(*pflag.FlagSet, *query.Request)

// questionCommand takes its arguments from use: NAME is one, [NAME] is optional, and WORDS... are joined.
func questionCommand(use, short string, question query.Question, flags ...flag) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	switch {
	case strings.HasSuffix(use, "..."):
		cmd.Args = cobra.MinimumNArgs(1)
	case strings.HasSuffix(use, "]"):
		cmd.Args = cobra.MaximumNArgs(1)
	case strings.Contains(use, " "):
		cmd.Args = cobra.ExactArgs(1)
	}
	var request query.Request
	for _, bind := range flags {
		bind(cmd.Flags(), &request)
	}
	database := cmd.Flags().String("db", "", "answer from this index `FILE` as it is, without updating it")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		index, err := open(cmd.Flag("root").Value.String(), *database)
		if err != nil {
			return err
		}
		defer index.Close()
		if len(args) > 0 {
			request.Subject = strings.Join(args, " ")
		}
		if strings.Contains(use, "FILE") || strings.Contains(use, "PATH") {
			request.Subject = fromHere(index.Root, request.Subject)
		}
		request.Path, request.IsUnbounded = fromHere(index.Root, request.Path), request.Limit > 0
		answer, err := live.Ask(cmd.Context(), index, question, request)
		return show(cmd, answer, err)
	}
	return cmd
}

// show prints a result, unless making it has failed.
func show(cmd *cobra.Command, result fmt.Stringer, err error) error {
	if err != nil {
		return err
	}
	return command.Print(cmd, result, func(out io.Writer) { fmt.Fprint(out, result) })
}

func open(root, database string) (*live.Index, error) {
	if database == "" {
		return live.New(root)
	}
	database, err := filepath.Abs(database)
	if err != nil {
		return nil, err
	}
	if root == "" {
		root, _ = workspace.Around(".") // no folder is read, so a home will do
	}
	if root, err = filepath.Abs(root); err != nil {
		return nil, err
	}
	return live.Frozen(root, database), nil
}

// fromHere takes a path from the current folder, as a shell user would, before it tries the root.
func fromHere(root, written string) string {
	if file, section, ok := query.CutSection(written); ok {
		return fromHere(root, file) + "#" + section
	}
	if _, err := os.Stat(written); err == nil {
		absolute, _ := filepath.Abs(written)
		if inside, err := workspace.Inside(root, absolute); err == nil {
			return filepath.Join(root, inside)
		}
	}
	return written
}
