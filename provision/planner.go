package provision

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"rolekit/internal/progress"
	"rolekit/internal/xdg"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/mirrors"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// Options are the choices that every kind of plan takes.
type Options struct {
	// Platform defaults to this machine's architecture.
	Platform roles.Platform
	// Base replaces the manifest's.
	Base string
	// Locked refuses a missing pin, and an optional tool that cannot be reached.
	Locked bool
	// Complete refuses only the latter.
	Complete bool
	// Offline uses the cache alone.
	Offline bool
	// Without names tools to leave out.
	Without  []string
	Progress *progress.Reporter
	// Builder serves a role that has steps or a Dockerfile.
	Builder Builder
}

// planner makes one Plan. It writes to the cache and the lock, and nowhere else.
type planner struct {
	role     *roles.Role
	options  Options
	platform roles.Platform
	session  *sources.Session
	pins     *pinner
	plan     *Plan
	// recorded returns a part as an earlier plan made it, where this one should not make it again.
	recorded func(tool roles.Tool) (Part, bool)
	// buildBase returns the image of the role's Dockerfile.
	buildBase func(ctx context.Context, images map[string]string) (sources.Base, error)
	built     map[roles.Platform]sources.Base
	// isOverlay plans for an image that someone else makes, and whose apt installs the Debian tools.
	isOverlay bool

	mu      sync.Mutex
	leftOut map[string]bool
}

func newPlanner(ctx context.Context, role *roles.Role, options Options) (p *planner, err error) {
	if options.Base == role.Image.Base {
		options.Base = ""
	}
	if options.Base != "" {
		if role, err = role.WithBase(options.Base); err != nil {
			return nil, err
		}
		options.Base = role.Image.Base
	}
	if err := check(role, options.Without); err != nil {
		return nil, err
	}
	dir, err := xdg.Cache("rolekit")
	if err != nil {
		return nil, err
	}
	p = &planner{role: role, options: options, platform: options.Platform, leftOut: map[string]bool{}}
	p.recorded = func(roles.Tool) (Part, bool) { return Part{}, false }
	p.buildBase, p.built = p.buildDockerfile, map[roles.Platform]sources.Base{}
	for _, name := range options.Without {
		p.leftOut[name] = true
	}
	if p.session, err = sources.NewSession(ctx, cache.New(dir, options.Offline), options.Progress); err != nil {
		return nil, err
	}
	p.pins, err = newPinner(role, p.session, options)
	return p, err
}

// PlanImage works out a role's image.
func PlanImage(ctx context.Context, role *roles.Role, options Options) (*Plan, error) {
	return makePlan(ctx, role, options, nil)
}

// makePlan plans for a home, or for an image if home is nil.
func makePlan(ctx context.Context, role *roles.Role, options Options, home *Home) (*Plan, error) {
	p, err := newPlanner(ctx, role, options)
	if err != nil {
		return nil, err
	}
	return p.make(ctx, home)
}

func (p *planner) make(ctx context.Context, home *Home) (*Plan, error) {
	for _, found := range lint(p.role) {
		p.options.Progress.Warnf("%s", found)
	}
	plan, err := p.run(ctx, home)
	if err == nil {
		err = plan.requireLicenses()
	}
	return plan, errors.Join(err, p.pins.save(ctx))
}

func (p *planner) run(ctx context.Context, home *Home) (*Plan, error) {
	p.plan = &Plan{
		Schema: receiptSchema, Role: p.role.Name, Description: p.role.Description, Agents: p.role.Agents, Retired: p.role.Retired,
		Hooks: p.role.Hooks, Claude: p.role.Claude, Budget: p.role.Budget, role: p.role,
	}
	if home != nil {
		p.platform, p.plan.root = roles.Host(), home.root()
	} else {
		p.plan.Base, p.plan.root = p.role.Image.Base, "/"+imageRoot
		if p.platform == "" {
			p.platform = roles.Platform("linux/" + roles.Host().Arch())
		}
	}
	p.plan.Platform = p.platform
	if home == nil && p.platform.OS() != "linux" {
		return nil, fmt.Errorf("an image is for Linux, not %s", p.platform)
	}
	gathered, err := p.gather(ctx)
	for errors.Is(err, errTryAgain) {
		gathered, err = p.gather(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.plan.LeftOut = slices.Sorted(maps.Keys(p.leftOut))
	if p.plan.Guidance, err = Guidance(p.role, p.plan.LeftOut); err != nil {
		return nil, err
	}
	p.addServers()
	p.addSaving()
	return p.plan, p.layOut(ctx, gathered)
}

// blame says which line of the manifest an error is about.
func (p *planner) blame(tool roles.Tool, err error) error {
	var mismatch cache.MismatchError
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.As(err, &mismatch):
		err = fmt.Errorf("%w; if the file was meant to change, run `rolekit lock ROLE --update %s`", err, tool.Name)
	}
	if tool.Name == baseName {
		return p.role.At("image", "base").Errorf("base: %w", err)
	}
	return p.role.At("tools", tool.Name, "source").Errorf("%s: %w", tool.Name, err)
}

// errTryAgain ends a round of gathering whose premises have changed.
var errTryAgain = errors.New("the set of packages has changed")

// recover decides what follows from a tool's failure: a new pin, doing without it, or the end.
func (p *planner) recover(tool roles.Tool, err error) error {
	var gone goneError
	if errors.As(err, &gone) {
		if p.pins.renewGone(tool) {
			p.session.Progress.Warnf("a pinned file of %s is gone, so it is pinned again: %v", tool.Name, err)
			return errTryAgain
		}
		source := tool.Scheme()
		if tool.Name == baseName {
			source = "deb"
		}
		err = fmt.Errorf("%w; the archive has dropped a pinned file, so point %s at a snapshot mirror that has it, or run `rolekit lock ROLE --update`", err, mirrors.Variable(source))
	}
	switch {
	case err == nil:
		return nil
	case !tool.Optional || !sources.IsUnavailable(err):
		return p.blame(tool, err)
	case p.options.Locked:
		return p.blame(tool, fmt.Errorf("%w; --locked leaves an optional tool out only with --without %s", err, tool.Name))
	case p.options.Complete:
		return p.blame(tool, fmt.Errorf("%w; what others will use leaves an optional tool out only with --without %s", err, tool.Name))
	}
	p.leaveOut(tool, err)
	if isDebian(tool) {
		return errTryAgain // others may have counted on its packages
	}
	return nil
}

func (p *planner) leaveOut(tool roles.Tool, reason error) {
	p.session.Progress.Warnf("%s is left out, and its jobs pass on: %v", tool.Name, reason)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leftOut[tool.Name] = true
}
