package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"rolekit/indexer"
	"rolekit/internal/command"
)

// printAnswer asks the index of --root.
func printAnswer[Answer fmt.Stringer](cmd *cobra.Command, ask func(*indexer.Index) (Answer, error)) error {
	index, err := indexer.New(cmd.Flag("root").Value.String())
	if err != nil {
		return err
	}
	answer, err := ask(index)
	if err != nil {
		return err
	}
	return command.Print(cmd, answer, func(out io.Writer) { fmt.Fprint(out, answer) })
}

func indexCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "index", Short: "Bring the index up to date, as every query also does", Args: cobra.NoArgs}
	cmd.RunE = func(*cobra.Command, []string) error {
		return printAnswer(cmd, func(index *indexer.Index) (indexer.Status, error) { return index.Refresh(cmd.Context()) })
	}
	return cmd
}

func queryCommand[Answer fmt.Stringer](use, short string, ask func(*indexer.Index, context.Context, string, int) (Answer, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)}
	cursor := cmd.Flags().Int("cursor", 0, "go on from an earlier answer's cursor")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return printAnswer(cmd, func(index *indexer.Index) (Answer, error) { return ask(index, cmd.Context(), args[0], *cursor) })
	}
	return cmd
}

// outlineFromHere takes a file from the current folder, as a shell user would, before it tries the root.
func outlineFromHere(index *indexer.Index, ctx context.Context, file string, cursor int) (fmt.Stringer, error) { //nolint:revive // shaped like a method
	if _, err := os.Stat(file); err == nil {
		absolute, _ := filepath.Abs(file)
		if outline, err := index.Outline(ctx, absolute, cursor); err == nil {
			return outline, nil
		}
	}
	return index.Outline(ctx, file, cursor)
}
