package main

import (
	"github.com/spf13/cobra"

	"rolekit/roles"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the manifest's JSON Schema, for editors", Args: cobra.NoArgs,
		Example: "  rolekit schema >my-role/rolekit.schema.json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(roles.JSONSchema())
			return err
		},
	}
}
