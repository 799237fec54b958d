// Command roleindex answers questions about a workspace's code, on the command line and over MCP.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"rolekit/indexer"
	"rolekit/internal/command"
)

func main() {
	root := &cobra.Command{Use: "roleindex", Short: "Answer questions about a workspace's code from its symbol graph"}
	root.PersistentFlags().String("root", "", "the workspace's `DIR` (default the enclosing repository)")
	root.AddCommand(
		indexCommand(),
		queryCommand("lookup NAME", "Say where a symbol is defined", (*indexer.Index).Lookup),
		queryCommand("outline FILE", "List a file's definitions", outlineFromHere),
		queryCommand("callers NAME", "List the call sites of a function or method", (*indexer.Index).Callers),
		serveCommand(),
	)
	os.Exit(command.Main(root))
}
