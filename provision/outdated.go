package provision

import (
	"context"
	"slices"

	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// Update is what could change for one tool, or the base.
type Update struct {
	Name    string `json:"name"`
	Current string `json:"current"`
	Wanted  string `json:"wanted"` // what an update of the lock would pin
	Latest  string `json:"latest"` // whatever the manifest and the minimum age say
	Files   int    `json:"files"`  // how many of its pins that update would add or replace
	Error   string `json:"error,omitempty"`
}

// Updates is what Outdated found.
type Updates struct {
	Role string `json:"role"`
	// OK is false if the source of a tool that is not optional gave no answer.
	OK       bool     `json:"ok"`
	Outdated []Update `json:"outdated"`
}

// Outdated updates the lock in memory, for the role's first platform, and reports the difference.
func Outdated(ctx context.Context, role *roles.Role, options Options) (Updates, error) {
	options.Progress = nil // it would speak of pins that are never written
	p, err := newPlanner(ctx, role, options)
	if err != nil {
		return Updates{}, err
	}
	platform := role.Platforms[0]
	// A file and an address have no releases to ask for.
	tools := slices.DeleteFunc(p.pinnable(), func(tool roles.Tool) bool { return tool.Scheme() == "path" || tool.Scheme() == "url" })
	current := map[string][]roles.Pin{}
	for _, tool := range tools {
		current[tool.Name], p.pins.renew[tool.Name] = entryOf(p.pins.lock, tool.Name).Files[platform], updateAsked
	}
	result := Updates{Role: role.Name, OK: true, Outdated: []Update{}}
	for _, tool := range tools {
		update, err := p.lookAhead(ctx, tool, platform, current[tool.Name])
		if ctx.Err() != nil {
			return result, ctx.Err()
		} else if err != nil {
			update.Error, result.OK = err.Error(), result.OK && tool.Optional
		}
		if err != nil || update.Files > 0 || update.Latest != update.Current {
			result.Outdated = append(result.Outdated, update)
		}
	}
	return result, nil
}

func (p *planner) lookAhead(ctx context.Context, tool roles.Tool, platform roles.Platform, current []roles.Pin) (update Update, err error) {
	update = Update{Name: tool.Name, Current: entryOf(p.pins.lock, tool.Name).Version}
	if err := p.pinAlone(ctx, tool, platform); err != nil {
		return update, err
	}
	wanted := entryOf(p.pins.lock, tool.Name)
	update.Wanted, update.Latest = wanted.Version, wanted.Version
	for _, pin := range wanted.Files[platform] {
		if !slices.Contains(current, pin) {
			update.Files++
		}
	}
	// A suite of Debian's has one version of a package.
	if tool.Name != baseName && !isDebian(tool) && (tool.Version != "" || p.role.MinReleaseAge != "") {
		tool.Version = ""
		request := p.request(tool)
		request.VersionOnly = true
		update.Latest, _, err = sources.Kinds()[tool.Scheme()].Resolve(ctx, request)
	}
	return update, err
}
