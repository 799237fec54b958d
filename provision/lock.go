package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"rolekit/provision/internal/debian"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// LockOptions say which pins to resolve besides the missing ones.
type LockOptions struct {
	Options
	// Update resolves again: the tools in Only, or else everything.
	Update bool
	Only   []string
	// Platforms are pinned as well as the manifest's.
	Platforms []roles.Platform
}

// LockResult is what Lock did.
type LockResult struct {
	File   string   `json:"file"`
	Pinned []Pinned `json:"pinned"`
}

// Lock resolves what the role's lock lacks, and writes it.
func Lock(ctx context.Context, role *roles.Role, options LockOptions) (LockResult, error) {
	if err := requireTools(role, slices.DeleteFunc(slices.Clone(options.Only), func(name string) bool { return name == baseName })); err != nil {
		return LockResult{}, err
	}
	if role.IsReadOnly() && options.Update {
		return LockResult{}, fmt.Errorf("the lock of %s is not yours to change; for one of your own, run `rolekit init DIR --from %s`", role.Name, cmp.Or(role.Origin(), role.Name))
	}
	p, err := newPlanner(ctx, role, options.Options)
	if err != nil {
		return LockResult{}, err
	}
	tools := p.pinnable()
	for _, tool := range tools {
		if options.Update && (len(options.Only) == 0 || slices.Contains(options.Only, tool.Name)) {
			p.pins.renew[tool.Name] = updateAsked
		}
	}
	for _, tool := range tools {
		platforms := slices.Concat(role.Platforms, options.Platforms, slices.Sorted(maps.Keys(entryOf(p.pins.lock, tool.Name).Files)))
		if err = p.lockTool(ctx, tool, platforms); err != nil {
			break
		}
	}
	// What was resolved before a failure is kept.
	if err := errors.Join(err, p.pins.save(ctx)); err != nil {
		return LockResult{}, err
	}
	result := LockResult{File: p.pins.path, Pinned: append([]Pinned{}, p.pins.pinned...)}
	if _, err := os.Stat(result.File); role.IsReadOnly() && err != nil {
		result.File = role.LockFile()
	} else if err != nil { // a role with nothing to pin still gets its lock
		return result, p.pins.lock.Write(ctx, result.File)
	}
	return result, nil
}

func (p *planner) lockTool(ctx context.Context, tool roles.Tool, platforms []roles.Platform) error {
	for _, platform := range platforms {
		err := p.pinAlone(ctx, tool, platform)
		if tool.Optional && sources.IsUnavailable(err) {
			p.session.Progress.Warnf("%s is optional, and stays as it is in the lock: %v", tool.Name, err)
			return nil
		}
		if err != nil {
			return p.blame(tool, err)
		}
	}
	return nil
}

// pinAlone pins a tool or the base outside a plan.
func (p *planner) pinAlone(ctx context.Context, tool roles.Tool, platform roles.Platform) (err error) {
	switch p.platform = platform; {
	case !existsOn(tool, platform):
	case tool.Name == baseName:
		_, err = p.pinBase(ctx)
	default:
		_, err = p.pinTool(ctx, tool, func() (debian.System, error) {
			base, err := p.openBase(ctx)
			return base.System, err
		})
	}
	return err
}
