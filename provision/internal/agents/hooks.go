package agents

import (
	"rolekit/internal/quote"
	"rolekit/provision/internal/configedit"
)

// hookTimeout is in seconds. It is above roleindex's own deadline, and so only ends a process that is stuck.
const hookTimeout = 10

// Hook is a command that Claude Code runs at an Event, where the Matcher fits.
type Hook struct {
	Name           string
	Program        string
	Event, Matcher string
}

// IndexHooks returns those of roleindex. Two stand in for events that cannot add to the context: PreCompact and TaskCompleted.
func IndexHooks(program string) []Hook {
	return []Hook{
		{"pre-compact", program, "SessionStart", "compact"},
		{"post-tool-use", program, "PostToolUse", "Edit|Write|NotebookEdit"},
		{"subagent-start", program, "SubagentStart", ""},
		{"task-completed", program, "PostToolUse", "TaskUpdate|TodoWrite"},
	}
}

// Command returns the hook's line for the shell.
func (h Hook) Command() string { return quote.Shell(h.Program, "hook", h.Name) }

// Group returns the hook as an item of its event's list.
func (h Hook) Group() (group configedit.Object) {
	if h.Matcher != "" {
		group = append(group, field("matcher", configedit.String(h.Matcher)))
	}
	return append(group, field("hooks", configedit.Array{configedit.Object{
		field("type", configedit.String("command")), field("command", configedit.String(h.Command())), field("timeout", configedit.Integer(hookTimeout)),
	}}))
}
