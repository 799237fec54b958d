package provision

import (
	"context"
	"slices"

	"rolekit/provision/internal/debian"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// survey unpacks the chosen tools as the lock has them for a platform, to be read and not installed.
// It pins, compiles and builds nothing, and passes a tool that it cannot have to skip.
func (p *planner) survey(ctx context.Context, platform roles.Platform, chosen func(name string) bool, skip func(roles.Tool, error) error) (*Plan, error) {
	p.platform, p.plan = platform, &Plan{Platform: platform, role: p.role, root: "/" + imageRoot}
	var items, system []*ingredient
	var packages [][]roles.Pin
	for _, tool := range p.pinnable() {
		pins := entryOf(p.pins.lock, tool.Name).Files[platform]
		item := &ingredient{tool: tool, share: pins}
		if missing(p.pins.lock, tool, platform) != "" || sources.Kinds()[tool.Scheme()].Local {
			continue
		}
		if items = append(items, item); tool.Name == baseName || isDebian(tool) {
			system, packages = append(system, item), append(packages, slices.DeleteFunc(slices.Clone(pins), func(pin roles.Pin) bool { return !sources.IsPackage(pin) }))
		}
	}
	for i, share := range debian.Share(packages) {
		system[i].share = share
	}
	for _, item := range slices.DeleteFunc(items, func(item *ingredient) bool { return !chosen(item.tool.Name) }) {
		if err := p.unpack(ctx, item, schemeOf(item.tool.Name, item.tool.Source), item.share); err != nil {
			if err := skip(item.tool, err); err != nil {
				return nil, err
			}
			continue
		}
		if !isDebian(item.tool) {
			item.Files.Exclude(item.tool.Exclude)
		}
		p.plan.Parts = append(p.plan.Parts, Part{Name: item.tool.Name, Source: item.tool.Source, files: item.Files, pins: item.share, licenses: item.Licenses})
	}
	return p.plan, nil
}

// schemeOf returns the source of a part's packages. The base's are Debian's.
func schemeOf(name, source string) string {
	if name == baseName {
		return "deb"
	}
	return roles.Tool{Source: source}.Scheme()
}
