package provision

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// baseName stands for the base where a tool's name is expected.
const baseName = "base"

// Pinned is a change to the lock.
type Pinned struct {
	Name     string         `json:"name"`
	Platform roles.Platform `json:"platform"`
	Version  string         `json:"version,omitempty"`
	Files    int            `json:"files"`
}

// pinner hands out the lock's pins, and resolves and records the ones that it lacks.
type pinner struct {
	role    *roles.Role
	session *sources.Session
	locked  bool
	path    string // where the lock is saved

	mu        sync.Mutex
	lock      *roles.Lock
	inherited func() ([]*roles.Lock, error) // read only when a pin is missing
	stored    string
	renew     map[string]renewal
	renewed   map[Pinned]bool // by name and platform
	pinned    []Pinned
}

// renewal is why a pin that is not stale is resolved again.
type renewal int

const (
	updateAsked renewal = iota + 1
	fileGone
)

// newPinner reads the role's lock. The new pins of a read-only role, or of one
// on a base that its manifest does not name, go to a side lock in the cache.
func newPinner(role *roles.Role, session *sources.Session, options Options) (*pinner, error) {
	p := &pinner{role: role, session: session, locked: options.Locked, path: role.LockFile(), renew: map[string]renewal{}, renewed: map[Pinned]bool{}}
	var err error
	if p.lock, err = role.ReadLock(); err != nil {
		return nil, err
	}
	if role.IsReadOnly() || options.Base != "" {
		p.path = filepath.Join(session.Cache.Dir, "locks", filetree.Digest([]byte(options.Base+p.lock.String()))+".lock")
		if side, err := roles.ReadLockFile(p.path); err == nil && (side.Base.Source != "" || len(side.Tools) > 0) && !options.Locked {
			p.lock = side
		}
	}
	p.stored, p.inherited = p.lock.String(), sync.OnceValues(role.InheritedLocks)
	return p, nil
}

// baseTool gives a Dockerfile a version, so that an edit makes its pins stale.
func baseTool(role *roles.Role) roles.Tool {
	tool := roles.Tool{Name: baseName, Source: role.Image.Base, Packages: role.Image.Packages}
	if file := role.Dockerfile(); file.File != "" {
		tool.Version = "sha256:" + filetree.Digest(fmt.Appendf(nil, "%q %q", file.Text, role.Image.Args))[:16]
	}
	return tool
}

func isDebian(tool roles.Tool) bool { return sources.Kinds()[tool.Scheme()].System }

func entryOf(lock *roles.Lock, name string) roles.Entry {
	if name == baseName {
		return lock.Base
	}
	return lock.Tools[name]
}

// missing says why a lock has no usable pins for a tool, or returns "".
func missing(lock *roles.Lock, tool roles.Tool, platform roles.Platform) string {
	switch entry := entryOf(lock, tool.Name); {
	case entry.Source != "" && tool.Stale(entry) != "":
		return tool.Stale(entry)
	case len(entry.Files[platform]) == 0:
		return fmt.Sprintf("the lock has no pin for %s", platform)
	}
	return ""
}

// present returns a tool's pins for all platforms, and whether they are to be renewed.
func (p *pinner) present(name string) (pins []roles.Pin, isRenewing bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	files := entryOf(p.lock, name).Files
	for _, platform := range slices.Sorted(maps.Keys(files)) {
		pins = append(pins, files[platform]...)
	}
	return pins, p.renew[name] != 0
}

type resolveFunc func(tool roles.Tool) (version string, pins []roles.Pin, err error)

// get returns a tool's entry, with pins for the platform.
func (p *pinner) get(tool roles.Tool, platform roles.Platform, resolve resolveFunc) (roles.Entry, error) {
	entry, reason, request := p.lookup(tool, platform)
	switch {
	case reason == "":
		return entry, nil
	case p.locked:
		return entry, fmt.Errorf("%s, which --locked refuses; run `rolekit lock`", reason)
	}
	locks, err := p.inherited()
	if err != nil {
		return entry, err
	}
	if inherited, ok := p.inherit(locks, request, platform); ok {
		return p.record(tool, platform, inherited.Version, inherited.Files[platform])
	}
	if tool.Scheme() != "path" && tool.Scheme() != "oci" && p.session.Cache.Online(tool.Name) != nil {
		return entry, sources.Offline(reason)
	}
	version, pins, err := resolve(request)
	if err != nil {
		return entry, err
	}
	return p.record(tool, platform, version, pins)
}

// lookup returns the entry, why it will not do, and what to resolve in that case.
func (p *pinner) lookup(tool roles.Tool, platform roles.Platform) (entry roles.Entry, reason string, request roles.Tool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	entry, reason, request = entryOf(p.lock, tool.Name), missing(p.lock, tool, platform), tool
	isRenewing := p.renew[tool.Name] != 0
	if isRenewing && !p.renewed[Pinned{Name: tool.Name, Platform: platform}] {
		reason = "the pin is to be renewed"
	}
	// All platforms get one version. Debian is the exception: it keeps only its newest.
	if isSettled := !isRenewing || p.renewed[Pinned{Name: tool.Name}]; isSettled && tool.Stale(entry) == "" && !isDebian(tool) {
		request.Version = entry.Version
	}
	return entry, reason, request
}

// inherit looks for the pins in the locks of the roles that this one extends.
func (p *pinner) inherit(locks []*roles.Lock, tool roles.Tool, platform roles.Platform) (roles.Entry, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, lock := range locks {
		sameBase := slices.Equal(lock.Base.Files[platform], p.lock.Base.Files[platform])
		if p.renew[tool.Name] == 0 && missing(lock, tool, platform) == "" && (sameBase || !isDebian(tool)) {
			return entryOf(lock, tool.Name), true
		}
	}
	return roles.Entry{}, false
}

func (p *pinner) record(tool roles.Tool, platform roles.Platform, version string, pins []roles.Pin) (roles.Entry, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old, entry := entryOf(p.lock, tool.Name), tool.Entry()
	for _, pin := range pins {
		i := slices.IndexFunc(old.Files[platform], func(was roles.Pin) bool { return was.File == pin.File && was.Version == pin.Version })
		if i >= 0 && pin.Version != "" && p.renew[tool.Name] == fileGone && old.Files[platform][i].SHA256 != pin.SHA256 {
			return old, cache.MismatchError{Name: pin.File, Want: old.Files[platform][i].SHA256, Got: pin.SHA256}
		}
	}
	entry.Version, entry.Files = version, map[roles.Platform][]roles.Pin{}
	if tool.Stale(old) == "" && (old.Version == version || isDebian(tool)) {
		maps.Copy(entry.Files, old.Files)
	}
	entry.Files[platform] = pins
	p.renewed[Pinned{Name: tool.Name}], p.renewed[Pinned{Name: tool.Name, Platform: platform}] = true, true
	isNew := !slices.Equal(old.Files[platform], pins)
	if tool.Name != baseName {
		p.lock.Tools[tool.Name] = entry
	} else if p.lock.Base = entry; isNew {
		// A Debian tool's pins are what its base lacked.
		for _, dependent := range p.role.Tools {
			if isDebian(dependent) {
				delete(p.lock.Tools[dependent.Name].Files, platform)
			}
		}
	}
	if isNew {
		p.pinned = append(p.pinned, Pinned{tool.Name, platform, version, len(pins)})
		p.session.Progress.Printf("pinned %s for %s", label(tool, version), platform)
	}
	return entry, nil
}

func label(tool roles.Tool, version string) string {
	if version == "" {
		return tool.Name + " (" + tool.Source + ")"
	}
	return tool.Name + " " + version
}

// renewGone has a tool resolved again after its archive dropped a file, and reports whether that is still to be tried.
func (p *pinner) renewGone(tool roles.Tool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.locked || p.renew[tool.Name] != 0 {
		return false
	}
	// Debian's packages must be of one moment, so they move together.
	moveTogether := tool.Name == baseName || isDebian(tool)
	for _, other := range append(p.role.SortedTools(), baseTool(p.role)) {
		if other.Name == tool.Name || moveTogether && (isDebian(other) || other.Scheme() == "debian") {
			p.renew[other.Name] = fileGone
			maps.DeleteFunc(p.renewed, func(key Pinned, _ bool) bool { return key.Name == other.Name })
		}
	}
	return true
}

// save writes the lock if it has changed, without the tools that have left the role.
func (p *pinner) save(ctx context.Context) error {
	if p.locked {
		return nil
	}
	maps.DeleteFunc(p.lock.Tools, func(name string, _ roles.Entry) bool { return !needsPin(p.role.Tools[name]) })
	if p.role.Image.Base == "scratch" {
		p.lock.Base = roles.Entry{}
	}
	if p.lock.String() == p.stored {
		return nil
	}
	p.session.Progress.Printf("writing %s", p.path)
	return p.lock.Write(ctx, p.path)
}

// pinnable returns the base and the tools that have an entry in the lock, less those that --without names.
func (p *planner) pinnable() []roles.Tool {
	tools := slices.DeleteFunc(p.role.SortedTools(), func(tool roles.Tool) bool {
		return !needsPin(tool) || slices.Contains(p.options.Without, tool.Name)
	})
	if p.role.Image.Base == "scratch" {
		return tools
	}
	return append([]roles.Tool{baseTool(p.role)}, tools...)
}

// existsOn is false for the base and Debian's packages anywhere but on Linux.
func existsOn(tool roles.Tool, platform roles.Platform) bool {
	return platform.OS() == "linux" || tool.Name != baseName && !isDebian(tool)
}

func needsPin(tool roles.Tool) bool {
	kind, known := sources.Kinds()[tool.Scheme()]
	return known && !kind.Unpinned
}
