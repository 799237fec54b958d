package cli

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"rolekit/indexer/internal/savings"
	"rolekit/indexer/internal/workspace"
)

func savingsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "savings", Short: "Sum up the tokens that were saved, less those that were spent", Args: cobra.NoArgs}
	isForAll := cmd.Flags().Bool("all", false, "for every project, as it is outside one")
	days := cmd.Flags().Uint16("days", 0, "only the last `N` days")
	cmd.RunE = func(*cobra.Command, []string) error {
		root, noProject := workspace.Root(cmd.Flag("root").Value.String())
		if noProject != nil && cmd.Flag("root").Changed {
			return noProject
		}
		project, since := "", time.Now().AddDate(0, 0, -int(*days)).UnixNano()
		if noProject == nil && !*isForAll {
			project = workspace.Project(root)
		}
		events, err := savings.Read(cmd.Context())
		events = slices.DeleteFunc(events, func(e savings.Event) bool { return project != "" && e.Project != project || *days > 0 && e.At < since })
		return show(cmd, savings.Sum(events), err)
	}
	return cmd
}
