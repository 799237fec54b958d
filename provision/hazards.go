package provision

import (
	"fmt"
	"slices"
	"strings"

	"rolekit/guidance"
	"rolekit/roles"
)

// hazard is what is known to go wrong with a command, whichever source it comes from.
type hazard struct {
	command string
	// telemetryOff is the variable that must be 1.
	telemetryOff string
	// forbidden is a file that the tool's own installer leaves in a home.
	forbidden string
	// shadows is the system's command of this name.
	shadows string
}

func hazardsOf(tool roles.Tool) []hazard {
	return slices.DeleteFunc([]hazard{
		{command: "codedb", telemetryOff: "CODEDB_NO_TELEMETRY", forbidden: "~/.claude/hooks/codedb-block-legacy.sh"},
		{command: "sg", shadows: "the command that switches group"},
	}, func(h hazard) bool { return !slices.Contains(tool.Bin, h.command) })
}

// forbiddenFiles returns the paths, from a home, that must not exist.
func forbiddenFiles(role *roles.Role) []string {
	files := slices.Clone(role.Forbidden)
	for _, tool := range role.SortedTools() {
		for _, known := range hazardsOf(tool) {
			if known.forbidden != "" {
				files = append(files, known.forbidden)
			}
		}
	}
	for i, file := range files {
		files[i] = strings.TrimPrefix(file, "~/")
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// namesTelemetry reports whether text names a variable that turns a tool's telemetry off.
func namesTelemetry(role *roles.Role, text string) bool {
	return slices.ContainsFunc(role.SortedTools(), func(tool roles.Tool) bool {
		return slices.ContainsFunc(hazardsOf(tool), func(h hazard) bool { return h.telemetryOff != "" && strings.Contains(text, h.telemetryOff) })
	})
}

// lint finds what a role can be built with, but should not be.
func lint(role *roles.Role) []Drift {
	var found []Drift
	for _, tool := range role.SortedTools() {
		for _, known := range hazardsOf(tool) {
			if known.telemetryOff != "" && envOf(role, tool)[known.telemetryOff] != "1" {
				found = append(found, Drift{telemetryOn, role.At("tools", tool.Name, "env").String(),
					tool.Name + " has its telemetry on", fmt.Sprintf("set env.%s = \"1\" in [tools.%s]", known.telemetryOff, tool.Name)})
			}
			if known.shadows != "" {
				found = append(found, Drift{forbiddenFile, role.At("tools", tool.Name, "bin").String(),
					fmt.Sprintf("%q would hide %s", known.command, known.shadows), "remove it from `bin`"})
			}
		}
	}
	for _, invisible := range guidance.FindInvisible(role) {
		found = append(found, Drift{invisibleUnicode, invisible.At.String(),
			fmt.Sprintf("the guidance holds the invisible Unicode character %U", invisible.Rune), "delete it"})
	}
	return append(found, lintCommands(role)...)
}
