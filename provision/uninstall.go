package provision

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/registrar"
)

// Uninstall takes a role out of a home, and gives the agents' files their original bytes back.
func Uninstall(ctx context.Context, home Home) (Registration, error) {
	plan, err := installedPlan(home)
	if err != nil || plan.isImage() { // an install that was cut short, or is damaged, is removed all the same
		plan = &Plan{root: home.root()}
	}
	if _, err := os.Stat(home.agents.Dir); errors.Is(err, fs.ErrNotExist) {
		return Registration{Changes: []registrar.Change{}}, nil
	}
	editor, err := registrar.Open(ctx, home.agents, plan.commandDir(), false)
	if err != nil {
		return Registration{}, err
	}
	defer editor.Close()
	editor.Remove(ctx, agents.Names(), plan.wanted(""))
	if err := editor.RegisterFiles(ctx, nil); err != nil {
		return Registration{}, err
	}
	result := Registration{Role: plan.Role, Changes: editor.Changes()}
	// While a config still names our commands, they stay.
	if result.OK() {
		err = errors.Join(publish(home, &Plan{root: plan.root}, nil), os.RemoveAll(plan.root))
	}
	return result, errors.Join(err, editor.Tidy(ctx, result.OK()))
}
