package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"rolekit/indexer/internal/compact/filters"
	"rolekit/indexer/internal/compact/parsers"
	"rolekit/internal/command"
)

type filterList struct {
	Filters   []filterEntry `json:"filters"`
	Untrusted []string      `json:"untrusted"`
	Problems  []string      `json:"problems"`
}

type filterEntry struct {
	Name     string   `json:"name"`
	From     string   `json:"from"`
	Commands []string `json:"commands"`
}

func filtersCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "filters", Short: "List what run knows of commands, and test each filter", Args: cobra.NoArgs}
	trust := cmd.Flags().Bool("trust", false, "accept the workspace's filters as they are now")
	distrust := cmd.Flags().Bool("distrust", false, "take that back")
	cmd.MarkFlagsMutuallyExclusive("trust", "distrust")
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		s := saverOf(cmd)
		switch root, noProject := s.Root(); {
		case s.Trouble != nil:
			err = s.Trouble
		case noProject != nil && (*trust || *distrust):
			err = noProject
		case *trust:
			err = filters.Trust(cmd.Context(), root)
		case *distrust:
			err = filters.Distrust(root)
		}
		if err != nil {
			return err
		}
		list := listFilters(s.LoadFilters())
		for _, problem := range list.Problems {
			cmd.PrintErrln(problem)
		}
		return command.Verdict(cmd, len(list.Problems) == 0, list, list.print)
	}
	return cmd
}

func listFilters(set filters.Set) filterList {
	list := filterList{Untrusted: append([]string{}, set.Untrusted...), Problems: []string{}}
	for _, problem := range set.Problems {
		list.Problems = append(list.Problems, problem.Error())
	}
	for _, f := range set.Filters {
		list.Filters = append(list.Filters, filterEntry{f.Name, cmp.Or(f.File, "built in"), f.Commands})
		if err := f.Check(); err != nil {
			list.Problems = append(list.Problems, err.Error())
		}
	}
	for _, p := range parsers.All() {
		list.Filters = append(list.Filters, filterEntry{p.Name, "parser", p.Commands})
	}
	return list
}

func (l filterList) print(out io.Writer) {
	fmt.Fprintf(out, "%d filters and parsers, %d problems\n", len(l.Filters), len(l.Problems))
	for _, f := range l.Filters {
		fmt.Fprintf(out, "%s (%s): %s\n", f.Name, f.From, strings.Join(f.Commands, ", "))
	}
	for _, name := range l.Untrusted {
		fmt.Fprintf(out, "%s is not in use; read it, and then run `roleindex filters --trust`\n", name)
	}
}
