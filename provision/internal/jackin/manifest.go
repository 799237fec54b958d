// Package jackin checks, adopts and writes the role repositories that jackin loads.
package jackin

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/BurntSushi/toml"

	"rolekit/internal/textfile"
	"rolekit/internal/tomlspan"
)

// ManifestName is the file that makes a folder one of jackin's.
const ManifestName = "jackin.role.toml"

const maxFileSize = 1 << 20

// manifest is jackin's, as of its version v1alpha6. jackin refuses any other key.
type manifest struct {
	Version        string              `toml:"version"`
	Dockerfile     string              `toml:"dockerfile"`
	PublishedImage string              `toml:"published_image,omitempty"`
	Agents         []string            `toml:"agents"`
	Identity       *identity           `toml:"identity"`
	Claude         *claude             `toml:"claude"`
	Codex          *withProviders      `toml:"codex"`
	Amp            *struct{}           `toml:"amp"`
	Kimi           *withModel          `toml:"kimi"`
	Opencode       *withProviders      `toml:"opencode"`
	Grok           *withModel          `toml:"grok"`
	Hooks          hooks               `toml:"hooks"`
	Env            map[string]variable `toml:"env"`
	Docker         *docker             `toml:"docker"`
}

type identity struct {
	Name string `toml:"name"`
}

type withModel struct {
	Model string `toml:"model,omitempty"`
}

type withProviders struct {
	withModel
	Providers map[string]withModel `toml:"providers"`
}

type claude struct {
	withProviders
	Plugins      []string      `toml:"plugins"`
	Marketplaces []marketplace `toml:"marketplaces"`
}

type marketplace struct {
	Source string   `toml:"source"`
	Sparse []string `toml:"sparse"`
}

type hooks struct {
	SetupOnce string `toml:"setup_once,omitempty"`
	Source    string `toml:"source,omitempty"`
	Preflight string `toml:"preflight,omitempty"`
}

// all returns pairs of a key and a path, for the hooks that are set.
func (h hooks) all() [][2]string {
	return slices.DeleteFunc([][2]string{{"setup_once", h.SetupOnce}, {"source", h.Source}, {"preflight", h.Preflight}}, func(pair [2]string) bool { return pair[1] == "" })
}

type variable struct {
	Default     *string  `toml:"default"`
	Interactive bool     `toml:"interactive,omitempty"`
	Skippable   bool     `toml:"skippable,omitempty"`
	Prompt      string   `toml:"prompt,omitempty"`
	Options     []string `toml:"options"`
	DependsOn   []string `toml:"depends_on"`
}

type docker struct {
	MinProfile      string   `toml:"min_profile,omitempty"`
	Dind            string   `toml:"dind,omitempty"`
	AllowedHosts    []string `toml:"allowed_hosts"`
	CapabilitiesAdd []string `toml:"capabilities_add"`
}

// runtimes are those that jackin starts.
func runtimes() []string { return []string{"claude", "codex", "amp", "kimi", "opencode", "grok"} }

// repository is a folder with its manifest read.
type repository struct {
	manifest
	dir   string
	text  []byte
	keys  toml.MetaData
	spans []tomlspan.Span
}

// IsRepository reports whether dir has jackin's manifest.
func IsRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ManifestName))
	return dir != "" && err == nil
}

func open(dir string) (*repository, error) {
	r := &repository{dir: dir}
	text, err := r.read(ManifestName)
	if err != nil {
		return nil, err
	}
	r.text = []byte(text)
	document, err := tomlspan.Parse(r.path(ManifestName), r.text)
	if err != nil {
		return nil, err
	}
	r.spans = document.Spans
	if r.keys, err = toml.Decode(text, &r.manifest); err != nil {
		at := r.at()
		if mistyped, ok := errors.AsType[toml.ParseError](err); ok {
			at.Line = mistyped.Position.Line
		}
		return nil, at.Errorf("%s", strings.TrimPrefix(err.Error(), "toml: "))
	}
	return r, nil
}

func (r *repository) path(name string) string { return filepath.Join(r.dir, name) }

func (r *repository) read(name string) (string, error) {
	file, err := os.OpenFile(r.path(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := textfile.ReadAll(file, r.path(name), maxFileSize)
	return string(textfile.Clean(content)), err
}

// at returns where a key of the manifest is first written, or else its top.
func (r *repository) at(key ...string) textfile.Position {
	start := -1
	tomlspan.Walk(r.spans, func(span tomlspan.Span) {
		if start < 0 && len(key) > 0 && slices.Equal(span.Path[:min(len(key), len(span.Path))], key) {
			start = span.Start
		}
	})
	return textfile.PositionAt(r.path(ManifestName), r.text, max(start, 0))
}

// agents are Claude alone in a manifest that lists none.
func (m manifest) agents() []string {
	if m.Agents == nil {
		return []string{"claude"}
	}
	return m.Agents
}
