package debian

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pault.ag/go/debian/dependency"
	"pault.ag/go/debian/version"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

// System is a Debian installation that packages are added to.
type System struct {
	Release   string            // its codename; empty if the system is not Debian
	Installed map[string]string // name to version
	status    []stanza          // of an image that came with packages
}

// ReadSystem describes an image from its files.
func ReadSystem(files filetree.Tree) System {
	system := System{Release: codename(files), Installed: map[string]string{}}
	_ = eachStanza(strings.NewReader(readText(files, statusFile)), func(fields stanza) {
		system.status = append(system.status, fields)
		if strings.HasSuffix(fields.get("Status"), " installed") {
			system.Installed[fields.get("Package")] = fields.get("Version")
		}
	})
	return system
}

// RequireDebian refuses a system that takes no Debian packages.
func (s System) RequireDebian() error {
	if s.Release == "" {
		return errors.New("the base is not Debian, so it takes no Debian packages; use a Debian base, another source, or --without")
	}
	return nil
}

// With returns the system once the pins are installed.
func (s System) With(pins []roles.Pin) System {
	installed := map[string]string{}
	maps.Copy(installed, s.Installed)
	for _, pin := range pins {
		installed[pin.Name] = pin.Version
	}
	s.Installed = installed
	return s
}

// Request asks for packages on top of a system.
type Request struct {
	System    System
	Arch      string
	Suite     string // where Packages come from, if not from the release
	Packages  []string
	Allows    func(version string) bool // for the first of them
	Essential bool                      // add what every Debian system has
}

// candidate is one version of a package.
type candidate struct {
	stanza
	name    string
	version version.Version
	extra   bool // from the request's own suite
}

type resolver struct {
	request   Request
	versions  map[string][]candidate // the release's first, then newest first
	providers map[string][]string
	chosen    map[string]candidate
	queue     []candidate
}

// Resolve returns the packages to add for a request: those that it names, and what they depend on.
func (a *Archive) Resolve(ctx context.Context, request Request) ([]roles.Pin, error) {
	r := &resolver{request: request, versions: map[string][]candidate{}, providers: map[string][]string{}, chosen: map[string]candidate{}}
	release := request.System.Release
	fixes := []string{release + "-updates", release + "-security"}
	suites := append([]string{release}, fixes...)
	hasExtra := request.Suite != "" && !slices.Contains(suites, request.Suite)
	if hasExtra {
		suites = append(suites, request.Suite)
	}
	for _, suite := range suites {
		packages, err := a.suite(ctx, suite, request.Arch)
		switch isMissing := errors.Is(err, download.ErrNotFound); {
		case isMissing && slices.Contains(fixes, suite):
			a.Progress.Warnf("the Debian mirror has no %s, so its fixes are not used", suite)
		case isMissing:
			return nil, fmt.Errorf("the Debian mirror has no suite %q; check its name: %w", suite, err)
		case err != nil:
			return nil, err
		}
		r.index(packages, hasExtra && suite == request.Suite)
	}
	if err := r.run(); err != nil {
		return nil, err
	}
	var pins []roles.Pin
	for _, name := range slices.Sorted(maps.Keys(r.chosen)) {
		chosen := r.chosen[name]
		pins = append(pins, roles.Pin{Name: name, Version: chosen.get("Version"), File: chosen.get("Filename"), SHA256: chosen.get("SHA256")})
	}
	return pins, nil
}

func (r *resolver) index(packages []stanza, extra bool) {
	for _, fields := range packages {
		parsed, err := version.Parse(fields.get("Version"))
		if err != nil {
			continue
		}
		name := fields.get("Package")
		r.versions[name] = append(r.versions[name], candidate{fields, name, parsed, extra})
		slices.SortStableFunc(r.versions[name], func(a, b candidate) int {
			if a.extra == b.extra {
				return version.Compare(b.version, a.version)
			} else if a.extra {
				return 1
			}
			return -1
		})
		for provided := range strings.SplitSeq(fields.get("Provides"), ",") {
			if words := strings.Fields(provided); len(words) > 0 && !slices.Contains(r.providers[words[0]], name) {
				r.providers[words[0]] = append(r.providers[words[0]], name)
			}
		}
	}
}

func (r *resolver) run() error {
	for i, name := range r.request.Packages {
		if err := r.chooseNamed(name, i == 0 && r.request.Allows != nil); err != nil {
			return err
		}
	}
	if r.request.Essential {
		for _, name := range slices.Sorted(maps.Keys(r.versions)) {
			if best := r.versions[name][0]; best.get("Essential") == "yes" && r.chosen[name].name == "" {
				r.choose(best)
			}
		}
	}
	// A choice between alternatives waits until nothing else is left: by then it is often made.
	type open struct {
		dependent candidate
		relation  dependency.Relation
	}
	var waiting []open
	for len(r.queue) > 0 || len(waiting) > 0 {
		if len(r.queue) == 0 {
			if err := r.satisfy(waiting[0].dependent, waiting[0].relation); err != nil {
				return err
			}
			waiting = waiting[1:]
			continue
		}
		next := r.queue[0]
		r.queue = r.queue[1:]
		needs, err := dependency.Parse(strings.Trim(next.get("Pre-Depends")+", "+next.get("Depends"), ", "))
		if err != nil {
			return fmt.Errorf("the dependencies of %s: %w", next.name, err)
		}
		for _, relation := range needs.Relations {
			if len(relation.Possibilities) > 1 || len(r.versions[relation.Possibilities[0].Name]) == 0 {
				waiting = append(waiting, open{next, relation})
			} else if err := r.satisfy(next, relation); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *resolver) choose(chosen candidate) {
	r.chosen[chosen.name] = chosen
	r.queue = append(r.queue, chosen)
}

func (r *resolver) chooseNamed(name string, constrained bool) error {
	fromSuite := slices.ContainsFunc(r.versions[name], func(c candidate) bool { return c.extra })
	var offered []string
	for _, option := range r.versions[name] {
		if option.extra != fromSuite {
			continue
		}
		if !constrained || r.request.Allows(option.get("Version")) {
			r.choose(option)
			return nil
		}
		offered = append(offered, option.get("Version"))
	}
	switch {
	case len(offered) > 0:
		return fmt.Errorf("no version of %s in Debian meets the manifest's; it has %s", name, strings.Join(offered, ", "))
	case len(r.providers[name]) > 0:
		return fmt.Errorf("%s is a virtual package; name one of %s", name, strings.Join(r.providers[name], ", "))
	}
	return fmt.Errorf("there is no package %q in Debian %s; check its name, or name the `suite` that has it", name, r.request.System.Release)
}

// present returns the version of a package that the system will have.
func (r *resolver) present(name string) (candidate, bool) {
	if chosen, ok := r.chosen[name]; ok {
		return chosen, true
	}
	installed, err := version.Parse(r.request.System.Installed[name])
	if err != nil {
		return candidate{}, false
	}
	found := candidate{name: name, version: installed}
	if len(r.versions[name]) > 0 {
		found.stanza = r.versions[name][0].stanza // for its Provides
	}
	return found, true
}

func (r *resolver) satisfy(dependent candidate, relation dependency.Relation) error {
	for _, need := range relation.Possibilities {
		for _, name := range append([]string{need.Name}, r.providers[need.Name]...) {
			if present, ok := r.present(name); ok && present.meets(need) {
				return nil
			}
		}
	}
	for _, need := range relation.Possibilities {
		for _, name := range append([]string{need.Name}, slices.Sorted(slices.Values(r.providers[need.Name]))...) {
			present, isPresent := r.present(name)
			for _, option := range r.versions[name] {
				// Only upgrades replace a choice, so the search ends.
				if option.meets(need) && (!isPresent || version.Compare(option.version, present.version) > 0) {
					r.choose(option)
					return nil
				}
			}
		}
	}
	return fmt.Errorf("%s needs %s, which no package that fits this base provides", dependent.name, relation)
}

func (c candidate) meets(need dependency.Possibility) bool {
	if c.name == need.Name {
		return need.Version == nil || need.Version.SatisfiedBy(c.version)
	}
	provides, err := dependency.Parse(c.get("Provides"))
	if err != nil {
		return false
	}
	return slices.ContainsFunc(provides.GetAllPossibilities(), func(offer dependency.Possibility) bool {
		if offer.Name != need.Name || need.Version == nil || offer.Version == nil {
			return offer.Name == need.Name && need.Version == nil
		}
		offered, err := version.Parse(offer.Version.Number)
		return err == nil && need.Version.SatisfiedBy(offered)
	})
}

// Share gives each package to the first group that pins its newest version, so that it is unpacked once.
func Share(groups [][]roles.Pin) [][]roles.Pin {
	newest := map[string]roles.Pin{}
	for _, pin := range slices.Concat(groups...) {
		best, _ := version.Parse(newest[pin.Name].Version)
		if this, _ := version.Parse(pin.Version); newest[pin.Name].Name == "" || version.Compare(this, best) > 0 {
			newest[pin.Name] = pin
		}
	}
	shared := make([][]roles.Pin, len(groups))
	for i, group := range groups {
		for _, pin := range group {
			if newest[pin.Name] == pin {
				shared[i] = append(shared[i], pin)
				delete(newest, pin.Name)
			}
		}
	}
	return shared
}
