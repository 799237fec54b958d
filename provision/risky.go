package provision

import (
	"maps"
	"path"
	"slices"

	"rolekit/internal/dockerfile"
	"rolekit/provision/internal/risky"
	"rolekit/roles"
)

// lintCommands searches all that a role runs.
func lintCommands(role *roles.Role) []Drift {
	var found []risky.Finding
	if file := role.Dockerfile(); file.File != "" {
		instructions, _ := dockerfile.Parse(file.File, file.Text, role.Image.Args) // check reports what does not parse
		found = risky.InDockerfile(instructions)
	}
	for _, step := range role.SortedSteps() {
		found = append(found, risky.InScript(role.At("steps", step.Name, "run"), step.Run, step.Env)...)
	}
	for _, name := range slices.Sorted(maps.Keys(role.Hooks)) {
		found = append(found, risky.InScript(role.At("hooks", name, "command"), role.Hooks[name].Command, nil)...)
	}
	for _, tool := range role.SortedTools() {
		if tool.MCP != nil {
			found = append(found, risky.Latest(role.At("tools", tool.Name, "mcp"), tool.MCP.Args)...)
		}
	}
	for _, target := range slices.Sorted(maps.Keys(role.Files)) {
		if path.Clean(target) == "~/.claude" {
			found = append(found, risky.WholeClaudeFolder(role.At("files", target)))
		}
	}
	return asDrift(riskyCommand, found)
}

func asDrift(kind string, findings []risky.Finding) (drift []Drift) {
	for _, found := range findings {
		drift = append(drift, Drift{kind, found.At.String(), found.Problem, found.Fix})
	}
	return drift
}

func checkDockerfile(role *roles.Role) (err error) {
	if file := role.Dockerfile(); file.File != "" {
		_, err = dockerfile.Parse(file.File, file.Text, role.Image.Args)
	}
	return err
}
