package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
)

func indexCommand() *cobra.Command {
	cmd := questionCommand("index", "Bring the index up to date, as every query also does", query.Any((*source).Status))
	waits, report := cmd.Flags().Bool("wait", false, "also run the compilers and make the vectors, as a server does in the background"), cmd.RunE
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if !*waits || cmd.Flag("db").Changed {
			return report(cmd, args)
		}
		return withIndex(cmd, func(index *live.Index) (fmt.Stringer, error) {
			first, err := live.Ask(cmd.Context(), index, (*source).Status, query.Request{})
			if err == nil {
				err = index.Complete(cmd.Context())
			}
			if err != nil {
				return nil, err
			}
			status, err := live.Ask(cmd.Context(), index, (*source).Status, query.Request{})
			status.Parsed, status.Removed = status.Parsed+first.Parsed, status.Removed+first.Removed
			return query.Deep{Status: status}, err
		})
	}
	return cmd
}

func importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE.scip", Short: "Take a compiler's answers from a SCIP index", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := filepath.Abs(args[0])
			if dir, missing := filepath.EvalSymlinks(filepath.Dir(name)); err != nil {
				return err
			} else if missing == nil { // as the root has its links followed
				name = filepath.Join(dir, filepath.Base(name))
			}
			return withIndex(cmd, func(index *live.Index) (fmt.Stringer, error) { return index.Import(cmd.Context(), name) })
		},
	}
}

func withIndex(cmd *cobra.Command, work func(*live.Index) (fmt.Stringer, error)) error {
	index, err := live.New(cmd.Flag("root").Value.String())
	if err != nil {
		return err
	}
	defer index.Close()
	result, err := work(index)
	return show(cmd, result, err)
}
