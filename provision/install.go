package provision

import (
	"context"
	"errors"
	"os"
	"slices"

	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/registrar"
	"rolekit/roles"
)

// Installation is what Install did.
type Installation struct {
	Registration
	Root    string   `json:"root"`
	Tools   []Part   `json:"tools"`
	LeftOut []string `json:"left_out"`
}

// Install puts a role's tools in a home, and registers it with no fixed workspace:
// one home serves many repositories. It replaces the role that was there.
func Install(ctx context.Context, role *roles.Role, home Home, options Options) (Installation, error) {
	plan, err := makePlan(ctx, role, options, &home)
	if err != nil {
		return Installation{}, err
	}
	tools := slices.DeleteFunc(append([]Part{}, plan.Parts...), func(part Part) bool { return !part.isTool() })
	result := Installation{Registration: Registration{Role: plan.Role}, Root: plan.root, Tools: tools, LeftOut: append([]string{}, plan.LeftOut...)}
	if err := os.MkdirAll(home.agents.Dir, 0o755); err != nil {
		return result, err
	}
	editor, err := registrar.Open(ctx, home.agents, plan.commandDir(), false)
	if err != nil {
		return result, err
	}
	defer editor.Close()
	if err := errors.Join(editor.MakeFolder(ctx, plan.root), editor.MakeFolder(ctx, home.path(publicDir))); err != nil {
		return result, err
	}
	if earlier, err := installedPlan(home); err == nil && !earlier.isImage() {
		dropped := slices.DeleteFunc(earlier.Agents, func(name string) bool { return slices.Contains(plan.Agents, name) || agents.All()[name] == nil })
		editor.Remove(ctx, dropped, earlier.wanted(""))
	}
	if err := writeRoot(ctx, plan); err != nil {
		return result, ExplainDamage(err)
	}
	if err := publish(home, plan, options.Progress); err != nil {
		return result, err
	}
	err = plan.register(ctx, editor, plan.Agents, ".")
	result.Changes = editor.Changes()
	return result, err
}
