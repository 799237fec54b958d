package agents

import (
	"cmp"

	"rolekit/internal/quote"
	"rolekit/provision/internal/configedit"
)

// hookTimeout is in seconds. It is above roleindex's own deadline, and so only ends a process that is stuck.
const hookTimeout = 10

// Hook is a command that Claude Code runs at an Event, where the Matcher fits.
type Hook struct {
	Name           string
	Event, Matcher string
	Timeout        int // in seconds; zero leaves it to the runtime
	// Program is roleindex, for one of its hooks. Any other is a Line for the shell.
	Program, Line string
}

// IndexHooks returns those of roleindex. Two stand in for events that cannot add to the context: PreCompact and TaskCompleted.
func IndexHooks(program string) []Hook {
	return []Hook{
		{"pre-compact", "SessionStart", "compact", hookTimeout, program, ""},
		{"post-tool-use", "PostToolUse", "Edit|Write|NotebookEdit", hookTimeout, program, ""},
		{"subagent-start", "SubagentStart", "", hookTimeout, program, ""},
		{"task-completed", "PostToolUse", "TaskUpdate|TodoWrite", hookTimeout, program, ""},
	}
}

// SavingHooks returns those with which roleindex saves tokens. server is its name in the agent's config, or "".
// A dot keeps their names apart from those of a role's own hooks.
func SavingHooks(program, server string) []Hook {
	hooks := []Hook{{"saving.start", "SessionStart", "", hookTimeout, program, ""}}
	if server == "" {
		return hooks
	}
	return append(hooks,
		Hook{"saving.compact", "PreCompact", "", hookTimeout, program, ""},
		Hook{"saving.read", "PostToolUse", "mcp__" + server + "__read", hookTimeout, program, ""},
	)
}

// Command returns the hook's line for the shell.
func (h Hook) Command() string { return cmp.Or(h.Line, quote.Shell(h.Program, "hook", h.Name)) }

// Group returns the hook as an item of its event's list.
func (h Hook) Group() (group configedit.Object) {
	if h.Matcher != "" {
		group = append(group, field("matcher", configedit.String(h.Matcher)))
	}
	handler := configedit.Object{field("type", configedit.String("command")), field("command", configedit.String(h.Command()))}
	if h.Timeout > 0 {
		handler = append(handler, field("timeout", configedit.Integer(h.Timeout)))
	}
	return append(group, field("hooks", configedit.Array{handler}))
}
