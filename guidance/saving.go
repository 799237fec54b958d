package guidance

import (
	"strings"

	"rolekit/roles"
)

// savingSections are rolekit's own words on spending fewer tokens.
func savingSections(role *roles.Role, installed func(tool string) bool) (sections []string) {
	if tool, ok := role.Saver(installed); ok {
		text := "Run builds, tests, linters, `git diff` and `git log` as `roleindex run -- CMD`, but never into a pipe or file. " +
			"Claude Code does this itself: use the plain command there. `roleindex recall ID --grep RE` finds what was left out."
		if tool.MCP != nil {
			text += " Save what later sessions should know with the " + tool.Name + " tool `memory`."
		}
		sections = append(sections, text)
	}
	if register := terseRegister(role.Guidance.Terse); register != "" {
		sections = append(sections, register)
	}
	return sections
}

// terseRegister adds to the level before. The exemptions are the same at every level.
func terseRegister(level string) string {
	rules := []string{"Reply with no preamble, recap or filler."}
	switch level {
	case "lean":
	case "terse", "minimal":
		rules = append(rules, "Use fragments and lists; drop hedges and articles where the meaning survives.")
		if level == "minimal" {
			rules = append(rules, "Give only results, decisions and blockers, a line each.")
		}
	default:
		return ""
	}
	return strings.Join(rules, " ") + " Write code, commits, pull requests, and security or destructive-action warnings in full. " +
		"When you shorten prose, keep code, paths, URLs and numbers byte for byte. As a subagent, report `file:line`, not prose."
}
