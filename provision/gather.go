package provision

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/debian"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// ingredient is a tool or a base, pinned and unpacked.
type ingredient struct {
	tool    roles.Tool
	version string
	pins    []roles.Pin
	share   []roles.Pin // those of them that it unpacks: Debian's packages go to the first part that needs them
	sources.Package
	fromHost map[string]string // command to path, for a Debian tool in a home
	recorded *Part             // taken as it is from an earlier plan
}

// contents returns the pins whose files the ingredient brings: its share, and a base's images.
func (i *ingredient) contents() []roles.Pin {
	images := slices.DeleteFunc(slices.Clone(i.pins), func(pin roles.Pin) bool { return i.tool.Name != baseName || !sources.IsImage(pin) })
	return append(images, i.share...)
}

// ingredients are in the order of an image's layers: the least often changed first.
type ingredients struct {
	base  sources.Base
	items []*ingredient
}

// goneError says that a server no longer has a file that is pinned.
type goneError struct{ error }

func (e goneError) Unwrap() error { return e.error }

func markGone(err error) error {
	if sources.IsGone(err) {
		return goneError{err}
	}
	return err
}

// ownsSystem reports whether the plan is for a whole image, from its base up.
func (p *planner) ownsSystem() bool { return p.plan.isImage() && !p.isOverlay }

// gather fetches and unpacks all that the plan needs, at once.
func (p *planner) gather(ctx context.Context) (ingredients, error) {
	var gathered ingredients
	var system, others []*ingredient
	tools := p.role.SortedTools()
	if p.plan.isImage() {
		tools = append(tools, roles.Tool{Name: "rolekit", Source: "builtin:rolekit", Bin: []string{"rolekit"}})
	}
	if p.ownsSystem() {
		system = []*ingredient{{tool: baseTool(p.role)}}
	}
	for _, tool := range tools {
		switch {
		case p.leftOut[tool.Name]:
		case isDebian(tool) && p.ownsSystem():
			system = append(system, &ingredient{tool: tool})
		default:
			others = append(others, &ingredient{tool: tool})
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, item := range others {
		group.Go(func() error { return p.recover(item.tool, p.gatherTool(ctx, item)) })
	}
	if len(system) > 0 {
		group.Go(func() (err error) {
			gathered.base, err = p.gatherSystem(ctx, group, system)
			return err
		})
	}
	err := group.Wait()
	gathered.items = slices.DeleteFunc(append(system, others...), func(item *ingredient) bool { return p.leftOut[item.tool.Name] })
	return gathered, err
}

func (p *planner) gatherTool(ctx context.Context, item *ingredient) error {
	if part, ok := p.recorded(item.tool); ok {
		item.recorded = &part
		return nil
	}
	if isDebian(item.tool) {
		p.gatherFromHost(item)
		return nil
	}
	entry, err := p.pinTool(ctx, item.tool, nil)
	if err != nil {
		return err
	}
	item.version, item.pins = entry.Version, entry.Files[p.platform]
	if err := p.unpack(ctx, item, item.tool.Scheme(), item.pins); err != nil {
		return err
	}
	item.Files.Exclude(item.tool.Exclude)
	if err := item.Files.Confine(); err != nil {
		return fmt.Errorf("%w; nothing of it was used", err)
	}
	return nil
}

// gatherSystem pins the base and then the Debian tools, which share packages, and starts their unpacking.
func (p *planner) gatherSystem(ctx context.Context, group *errgroup.Group, items []*ingredient) (sources.Base, error) {
	base, err := p.openBase(ctx)
	if err != nil {
		return base, p.recover(items[0].tool, err)
	}
	items[0].pins = base.Pins
	packages := [][]roles.Pin{base.Packages}
	for _, item := range items[1:] {
		if err := base.System.RequireDebian(); err != nil { // its pins may be from another base
			return base, p.blame(item.tool, err)
		}
		entry, err := p.pinTool(ctx, item.tool, func() (debian.System, error) { return base.System, nil })
		if err != nil {
			return base, p.recover(item.tool, err)
		}
		item.version, item.pins = entry.Version, entry.Files[p.platform]
		packages = append(packages, item.pins)
	}
	for i, share := range debian.Share(packages) {
		group.Go(func() error { return p.recover(items[i].tool, p.unpack(ctx, items[i], "deb", share)) })
	}
	return base, nil
}

func (p *planner) unpack(ctx context.Context, item *ingredient, scheme string, pins []roles.Pin) (err error) {
	item.share = pins
	item.Package, err = sources.Kinds()[scheme].Unpack(ctx, p.request(item.tool), pins)
	return markGone(err)
}

// pinsDigest identifies what a tool's files are made from, without making them.
func pinsDigest(role *roles.Role, tool roles.Tool, pins []roles.Pin) string {
	return filetree.Digest(fmt.Appendf(nil, "%q %q %q %q %q", tool.Source, pins, tool.Bin, tool.Exclude, envOf(role, tool)))
}
