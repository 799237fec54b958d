package sources

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"strings"
	"time"

	"rolekit/internal/filetree"
	"rolekit/internal/textfile"
	"rolekit/provision/internal/archive"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

// npm is "npm:PACKAGE": the package and its dependencies, laid out as node_modules.
type npm struct{}

// packument is a registry's page on a package.
type packument struct {
	Tags     map[string]string          `json:"dist-tags"`
	Versions map[string]npmRelease      `json:"versions"`
	Times    map[string]json.RawMessage `json:"time"` // by version, and only in the full form
}

type npmRelease struct {
	Name         string            `json:"name"`
	Version      string            `json:"version"`
	Dependencies map[string]string `json:"dependencies"`
	Optional     map[string]string `json:"optionalDependencies"`
	Peers        map[string]string `json:"peerDependencies"`
	PeersMeta    map[string]struct {
		Optional bool `json:"optional"`
	} `json:"peerDependenciesMeta"`
	OS   stringList `json:"os"`
	CPU  stringList `json:"cpu"`
	Libc stringList `json:"libc"`
	Dist struct {
		Tarball   string `json:"tarball"`
		Integrity string `json:"integrity"`
	} `json:"dist"`
}

// UnmarshalJSON keeps what is readable: one malformed old release must not hide a package.
func (r *npmRelease) UnmarshalJSON(data []byte) error {
	type plain npmRelease
	var mistyped *json.UnmarshalTypeError
	if err := json.Unmarshal(data, (*plain)(r)); !errors.As(err, &mistyped) {
		return err
	}
	return nil
}

// stringList is a list that may be written as its only item.
type stringList []string

func (l *stringList) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = []byte("[" + string(data) + "]")
	}
	_ = json.Unmarshal(data, (*[]string)(l)) // anything else restricts nothing
	return nil
}

func (r Request) packument(ctx context.Context, name string) (packument, error) {
	registry, err := r.npmRegistry(name)
	if err != nil {
		return packument{}, err
	}
	request := r.npmrc().request(registry + "/" + strings.Replace(name, "/", "%2f", 1))
	if !r.Age.isSet() {
		request.Header.Set("Accept", "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8")
	}
	page, err := download.JSON[packument](ctx, r.http(), request)
	maps.DeleteFunc(page.Versions, func(version string, _ npmRelease) bool {
		var published time.Time
		_ = json.Unmarshal(page.Times[version], &published) // a release with no date counts as new
		return !r.Age.admits(name, version, published)
	})
	return page, err
}

// fetchTarball tries the usual address first, which saves a request and keeps to the user's mirror.
func (r Request) fetchTarball(ctx context.Context, pin roles.Pin) cache.Fetch {
	return func(out io.Writer) error {
		registry, err := r.npmRegistry(pin.Name)
		if err != nil {
			return err
		}
		usual := registry + "/" + pin.Name + "/-/" + pin.File
		err = r.http().Copy(ctx, r.npmrc().request(usual), pin.File, out)
		if errors.Is(err, download.ErrNotFound) {
			page, _ := r.packument(ctx, pin.Name)
			if listed := page.Versions[pin.Version].Dist.Tarball; listed != "" && listed != usual {
				return r.http().Copy(ctx, r.npmrc().request(listed), pin.File, out)
			}
		}
		return err
	}
}

func (npm) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	trees, err := eachPin(ctx, r, pins, func(ctx context.Context, pin roles.Pin) (filetree.Tree, error) {
		return r.Cache.Unpack(ctx, cache.Archive{Name: pin.File, SHA256: pin.SHA256, Fetch: r.fetchTarball(ctx, pin), Reading: "npm", Walk: walkBelowTop})
	})
	if err != nil {
		return Package{}, err
	}
	unpacked := Package{Files: filetree.Tree{}, Commands: map[string]string{}, Licenses: map[string]string{}}
	native := map[string]string{}
	for i, pin := range pins {
		unpacked.Files.Graft(pin.Into, trees[i])
		manifest := readPackageJSON(trees[i])
		unpacked.Licenses[pin.Name] = manifest.license()
		for name, file := range manifest.commands(pin.Name) {
			if _, taken := unpacked.Commands[name]; !taken {
				unpacked.Commands[name] = path.Join(pin.Into, file)
			}
		}
		// The declared command of such a package is a stub that an install script would have replaced.
		if len(manifest.OS) > 0 && len(manifest.CPU) > 0 {
			for _, name := range r.Tool.Bin {
				if file, ok := FindCommand(trees[i], name); ok {
					native[name] = path.Join(pin.Into, file)
				}
			}
		}
	}
	maps.Copy(unpacked.Commands, native)
	return unpacked, nil
}

// walkBelowTop visits an archive whose content is all in one folder, without that folder.
func walkBelowTop(file *os.File, visit filetree.Visit) error {
	return archive.Walk(file, "", func(name string, entry filetree.File, content io.Reader) error {
		if entry.Kind == filetree.HardLink {
			_, entry.Link, _ = strings.Cut(entry.Link, "/")
		}
		if _, below, ok := strings.Cut(name, "/"); ok {
			return visit(below, entry, content)
		}
		return nil
	})
}

type packageJSON struct {
	Bin      json.RawMessage `json:"bin"`
	OS       stringList      `json:"os"`
	CPU      stringList      `json:"cpu"`
	License  json.RawMessage `json:"license"`
	Licenses json.RawMessage `json:"licenses"`
}

// license reads the older forms too: an object with a type, and a list of those.
func (m packageJSON) license() (expression string) {
	if json.Unmarshal(m.License, &expression) == nil {
		return expression
	}
	choices := make([]struct{ Type string }, 1)
	if json.Unmarshal(m.License, &choices[0]) != nil {
		_ = json.Unmarshal(m.Licenses, &choices)
	}
	for _, choice := range choices {
		expression += " OR " + choice.Type
	}
	return strings.TrimPrefix(expression, " OR ")
}

func readPackageJSON(files filetree.Tree) packageJSON {
	var manifest packageJSON
	content, _ := files["package.json"].Read()
	_ = json.Unmarshal(textfile.Clean(content), &manifest) // without one, the package declares no command
	return manifest
}

func (m packageJSON) commands(packageName string) map[string]string {
	var only string
	if json.Unmarshal(m.Bin, &only) == nil {
		return map[string]string{path.Base(packageName): only}
	}
	var named map[string]string
	_ = json.Unmarshal(m.Bin, &named)
	return named
}
