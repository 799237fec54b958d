// Command roleindex answers questions about a workspace's code, on the command line and over MCP.
package main

import (
	"os"

	"rolekit/indexer"
	"rolekit/internal/command"
	"rolekit/provision/standalone"
)

func main() {
	root := indexer.Command()
	root.AddCommand(standalone.InitCommand(), standalone.FetchModelCommand())
	os.Exit(command.Main(root))
}
