package agents

import (
	"iter"
	"maps"
	"slices"

	"rolekit/provision/internal/configedit"
)

// Wishes are what a runtime's settings are made from.
type Wishes struct {
	Servers      map[string]Server
	Plugins      []string
	Marketplaces map[string]string
}

// Setting is a Value at a Path, or with IsMember one string of the JSON list there.
type Setting struct {
	Item     string
	Path     []string
	Value    configedit.Value
	IsMember bool
}

// denied yields the servers that deny any of their tools, with those.
func (w Wishes) denied() iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		for _, name := range slices.Sorted(maps.Keys(w.Servers)) {
			if tools := w.Servers[name].Deny; len(tools) > 0 && !yield(name, tools) {
				return
			}
		}
	}
}

// deniedByName is for a runtime with one list of names such as mcp__SERVER__TOOL.
func (w Wishes) deniedByName(list ...string) (settings []Setting) {
	for name, tools := range w.denied() {
		for _, tool := range tools {
			settings = append(settings, Setting{Item: "deny " + name, Path: list, Value: configedit.String("mcp__" + name + "__" + tool), IsMember: true})
		}
	}
	return settings
}
