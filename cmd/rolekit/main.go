// Command rolekit builds, installs, registers and verifies roles for coding agents.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"rolekit/internal/command"
)

func main() {
	root := &cobra.Command{
		Use:   "rolekit",
		Short: "Build, install, register and verify roles for coding agents",
		Long: `A role gives a coding agent pinned tools, one guidance file and its MCP servers.
ROLE is a folder with a rolekit.toml, a git URL, or an embedded role such as the-architect.`,
	}
	root.AddCommand(
		initCommand(), lockCommand(), outdatedCommand(), guidanceCommand(), buildCommand(), runCommand(), installCommand(), uninstallCommand(),
		registerCommand(), verifyCommand(), doctorCommand(), diffCommand(), sbomCommand(), exportCommand(), schemaCommand(), entrypointCommand(),
	)
	os.Exit(command.Main(root))
}
