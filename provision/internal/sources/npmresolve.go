package sources

import (
	"cmp"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"rolekit/provision/internal/download"
	"rolekit/roles"
)

const maxNpmPackages = 5000

// npmTree is node_modules being worked out: each folder and the release in it.
type npmTree struct {
	request Request
	pages   map[string]packument
	placed  map[string]npmRelease
	order   []string
}

func (npm) Resolve(ctx context.Context, r Request) (string, []roles.Pin, error) {
	tree := &npmTree{request: r, pages: map[string]packument{}, placed: map[string]npmRelease{}}
	page, err := tree.page(ctx, r.Tool.Package())
	if err != nil {
		return "", nil, err
	}
	version := page.Tags["latest"]
	if _, listed := page.Versions[version]; !listed || !r.Tool.Allows(version) {
		if version, err = newest(r.Tool, slices.Collect(maps.Keys(page.Versions))); err != nil {
			return "", nil, r.Age.explain(err)
		}
	}
	if r.VersionOnly {
		return version, nil, nil
	}
	if !page.Versions[version].runsOn(r.Platform) {
		return "", nil, download.Unavailablef("%s %s does not run on %s", r.Tool.Package(), version, r.Platform)
	}
	tree.place("node_modules/"+r.Tool.Package(), page.Versions[version])
	for _, name := range r.Tool.Packages {
		if err := tree.require(ctx, ".", name, "latest", false); err != nil {
			return "", nil, err
		}
	}
	for i := 0; i < len(tree.order); i++ { // order grows on the way
		if err := tree.addDependencies(ctx, tree.order[i]); err != nil {
			return "", nil, err
		}
	}
	pins := make([]roles.Pin, len(tree.order))
	for i, dir := range tree.order {
		release := tree.placed[dir]
		pins[i] = roles.Pin{Name: release.Name, Version: release.Version, File: path.Base(release.Name) + "-" + release.Version + ".tgz", Into: dir}
	}
	pins, err = eachPin(ctx, r, pins, tree.measure)
	return version, pins, err
}

// measure downloads a tarball for its SHA-256, since registries publish only a SHA-512.
func (t *npmTree) measure(ctx context.Context, pin roles.Pin) (_ roles.Pin, err error) {
	pin.SHA256, err = t.request.Cache.Add(ctx, pin.Into, func(out io.Writer) error {
		hash := sha512.New()
		if err := t.request.fetchTarball(ctx, pin)(io.MultiWriter(out, hash)); err != nil {
			return err
		}
		published := t.placed[pin.Into].Dist.Integrity
		if strings.Contains(published, "sha512-") && !strings.Contains(published, base64.StdEncoding.EncodeToString(hash.Sum(nil))) {
			return fmt.Errorf("%s does not have the digest that its registry publishes; nothing of it was used", pin.File)
		}
		return nil
	})
	return pin, err
}

func (t *npmTree) page(ctx context.Context, name string) (page packument, err error) {
	page, ok := t.pages[name]
	if !ok {
		if page, err = t.request.packument(ctx, name); err == nil {
			t.pages[name] = page
		}
	}
	return page, err
}

func (t *npmTree) place(dir string, release npmRelease) {
	t.placed[dir], t.order = release, append(t.order, dir)
}

func (t *npmTree) addDependencies(ctx context.Context, dir string) error {
	if len(t.order) > maxNpmPackages {
		return fmt.Errorf("it needs more than the limit of %d packages", maxNpmPackages)
	}
	release := t.placed[dir]
	needs := map[string]string{}
	for name, spec := range release.Peers {
		if _, provided := t.visible(dir, name); !provided && !release.PeersMeta[name].Optional {
			needs[name] = spec
		}
	}
	maps.Copy(needs, release.Dependencies)
	maps.Copy(needs, release.Optional)
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		_, optional := release.Optional[name]
		if err := t.require(ctx, dir, name, needs[name], optional); err != nil {
			return fmt.Errorf("%s needs %s %s: %w", release.Name, name, needs[name], err)
		}
	}
	return nil
}

// visible returns the release that Node would load for a name from dir.
func (t *npmTree) visible(dir, name string) (npmRelease, bool) {
	for {
		if release, ok := t.placed[path.Join(dir, "node_modules", name)]; ok || dir == "." {
			return release, ok
		}
		dir = path.Dir(dir)
	}
}

// require puts a dependency at the top, or beside its dependent if another version is in the way.
func (t *npmTree) require(ctx context.Context, dir, name, spec string, optional bool) error {
	if strings.Contains(name, "..") {
		return errors.New("that is not a package's name")
	}
	published := name
	if alias, ok := strings.CutPrefix(spec, "npm:"); ok {
		if published, spec = alias, "*"; strings.LastIndexByte(alias, '@') > 0 {
			published, spec = alias[:strings.LastIndexByte(alias, '@')], alias[strings.LastIndexByte(alias, '@')+1:]
		}
	}
	present, inTheWay := t.visible(dir, name)
	if inTheWay && present.Name == published && satisfies(present.Version, spec) {
		return nil
	}
	if optional && namesAnotherPlatform(name, t.request.Platform) {
		return nil
	}
	page, err := t.page(ctx, published)
	if err == nil && page.pick(spec).Version == "" {
		err = t.request.Age.explain(download.NotFoundf("the registry has no such version"))
	}
	switch release := page.pick(spec); {
	case optional && errors.Is(err, download.ErrNotFound):
	case err != nil:
		return err
	case optional && !release.runsOn(t.request.Platform), release.Name == present.Name && release.Version == present.Version:
	case inTheWay:
		t.place(path.Join(dir, "node_modules", name), release)
	default:
		t.place(path.Join("node_modules", name), release)
	}
	return nil
}

func (p packument) pick(spec string) npmRelease {
	if tagged, ok := p.Tags[spec]; ok {
		if release, listed := p.Versions[tagged]; listed {
			return release
		}
		spec = "<=" + tagged // it is too young
	}
	if latest := p.Tags["latest"]; p.Versions[latest].Version != "" && satisfies(latest, spec) {
		return p.Versions[latest]
	}
	best := ""
	for version := range p.Versions {
		if satisfies(version, spec) && (best == "" || cmp.Or(semver.NPM.Compare(version, best), strings.Compare(version, best)) > 0) {
			best = version
		}
	}
	return p.Versions[best]
}

func satisfies(version, spec string) bool {
	constraint, err := semver.NPM.ParseConstraint(spec)
	return err == nil && constraint.Match(version)
}

func (r npmRelease) runsOn(platform roles.Platform) bool {
	admits := func(list []string, value string) bool {
		onlyExcludes := !slices.ContainsFunc(list, func(item string) bool { return !strings.HasPrefix(item, "!") })
		return !slices.Contains(list, "!"+value) && (onlyExcludes || slices.Contains(list, value) || slices.Contains(list, "any"))
	}
	cpu := strings.Replace(platform.Arch(), "amd64", "x64", 1)
	return admits(r.OS, platform.OS()) && admits(r.CPU, cpu) && (platform.OS() != "linux" || admits(r.Libc, "glibc"))
}

// namesAnotherPlatform spares a request, and stands in for the libc field, which short packuments omit.
func namesAnotherPlatform(name string, platform roles.Platform) bool {
	words := strings.Split(path.Base(name), "-")
	return slices.ContainsFunc([]string{"musl", "win32", "linux", "darwin"}, func(word string) bool {
		return word != platform.OS() && slices.Contains(words, word)
	})
}
