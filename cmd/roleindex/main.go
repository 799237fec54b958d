// Command roleindex answers questions about a workspace's code, on the command line and over MCP.
package main

import (
	"os"

	"rolekit/indexer"
	"rolekit/internal/command"
)

func main() {
	root := indexer.Command()
	os.Exit(command.Main(root))
}
