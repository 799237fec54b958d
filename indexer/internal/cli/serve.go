package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rolekit/indexer/internal/mcpserver"
	"rolekit/indexer/internal/saver"
	"rolekit/internal/command"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve [DIR]", Short: "Serve the index over MCP on standard input and output", Args: cobra.MaximumNArgs(1)}
	profile := cmd.Flags().String("tools", "default", "the `PROFILE` of tools: default or full")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *profile != "default" && *profile != "full" {
			return command.Usagef("unknown profile %q; choose default or full", *profile)
		}
		options := mcpserver.Options{Root: cmd.Flag("root").Value.String(), Full: *profile == "full"}
		if len(args) > 0 {
			options.Root = args[0]
		}
		if jobs := os.Getenv("ROLEINDEX_JOBS"); jobs != "" {
			options.Jobs = strings.Split(jobs, ",")
		}
		go saver.New(options.Root, "").CatchUp()
		return mcpserver.Serve(cmd.Context(), options)
	}
	return cmd
}
