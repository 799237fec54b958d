package provision

import (
	"context"
	"slices"
	"time"

	"rolekit/provision/internal/debian"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

func (p *planner) baseRequest() sources.BaseRequest {
	return sources.BaseRequest{Session: p.session, Role: p.role, Platform: p.platform, Wanted: wantedOfBase(p.role.Agents), Build: p.buildBase}
}

// wantedOfBase returns the files that a plan adds to, where the base has them.
func wantedOfBase(agents []string) []string {
	return append([]string{passwdFile, groupFile}, imageGuidancePaths(agents)...)
}

func (p *planner) pinBase(ctx context.Context) ([]roles.Pin, error) {
	if p.role.Image.Base == "scratch" {
		return nil, nil
	}
	tool := baseTool(p.role)
	entry, err := p.pins.get(tool, p.platform, func(roles.Tool) (string, []roles.Pin, error) {
		request := p.baseRequest()
		if pins, isRenewing := p.pins.present(baseName); !isRenewing {
			request.Kept = slices.DeleteFunc(pins, func(pin roles.Pin) bool { return !sources.IsImage(pin) })
		}
		pins, err := request.Resolve(ctx)
		return tool.Version, pins, err
	})
	return entry.Files[p.platform], err
}

func (p *planner) openBase(ctx context.Context) (sources.Base, error) {
	pins, err := p.pinBase(ctx)
	if err != nil {
		return sources.Base{}, err
	}
	base, err := p.baseRequest().Open(ctx, pins)
	return base, markGone(err)
}

// pinTool returns a tool's entry. system is called only to resolve a Debian tool.
func (p *planner) pinTool(ctx context.Context, tool roles.Tool, system func() (debian.System, error)) (roles.Entry, error) {
	kind := sources.Kinds()[tool.Scheme()]
	resolve := func(tool roles.Tool) (_ string, _ []roles.Pin, err error) {
		request := p.request(tool)
		request.Age = p.minAge(tool.Name)
		if kind.System {
			if request.System, err = system(); err != nil {
				return "", nil, err
			}
		}
		return kind.Resolve(ctx, request)
	}
	if kind.Unpinned {
		version, _, err := resolve(tool)
		return roles.Entry{Version: version}, err
	}
	return p.pins.get(tool, p.platform, resolve)
}

func (p *planner) request(tool roles.Tool) sources.Request {
	request := sources.Request{Session: p.session, Tool: tool, Platform: p.platform}
	if p.plan != nil {
		request.Prefix = p.plan.root + "/tools/" + tool.Name
		request.HasModel = slices.ContainsFunc(p.role.SortedTools(), func(other roles.Tool) bool { return other.Scheme() == "model" })
	}
	return request
}

// minAge does not hold back an exact version: its author has chosen it.
func (p *planner) minAge(name string) sources.MinAge {
	age, _ := roles.ParseAge(p.role.MinReleaseAge) // validated when it was read
	if _, isExact := p.role.Tools[name].ExactVersion(); age == 0 || isExact {
		return sources.MinAge{}
	}
	pins, _ := p.pins.present(name)
	return sources.MinAge{Before: time.Now().Add(-age), Pinned: pins}
}
