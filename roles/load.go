package roles

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"rolekit/internal/suggest"
)

const maxExtendsDepth = 16

// Load reads the role in a folder or at a git URL, or the embedded role of that name.
func Load(ref string) (*Role, error) {
	at, err := folder{}.find(ref)
	if err != nil {
		return nil, err
	}
	role, err := load(at, nil)
	if err != nil {
		return nil, err
	}
	role.fillDefaults()
	if err := role.validate(); err != nil {
		return role, err
	}
	return role, errors.Join(role.readDockerfile(), role.readSkills(), role.readFiles())
}

func load(at folder, children []folder) (*Role, error) {
	text, err := at.read(manifestName, maxManifestSize)
	if err != nil {
		return nil, err
	}
	doc, err := parseDocument(at.show(manifestName), text)
	if err != nil {
		return nil, err
	}
	// Alone first, to learn what the file extends and which tools it defines anew.
	own := &Role{}
	if err := doc.decode(doc.values, reflect.ValueOf(own).Elem(), nil); err != nil {
		return nil, err
	}
	role := &Role{positions: positions{}}
	if own.Extends != "" {
		if role, err = inherit(doc, own, at, children); err != nil {
			return nil, err
		}
	}
	if err := doc.decode(doc.values, reflect.ValueOf(role).Elem(), nil); err != nil {
		return nil, err
	}
	role.folder = at
	role.positions.overlay(doc.positions)
	for name, tool := range role.Tools {
		if own.Tools[name].Source != "" {
			tool.Name, tool.Source, tool.folder = name, foldScheme(tool.Source), at
			role.Tools[name] = tool
		}
	}
	return role, errors.Join(role.readProse(own.Guidance.File), role.readFilters(own.Saving.Filters))
}

// inherit returns the parent's content, ready for the child to be decoded on top.
func inherit(doc *document, own *Role, at folder, children []folder) (*Role, error) {
	parentAt, err := at.find(own.Extends)
	if err != nil {
		return nil, doc.at("extends").Errorf("%w", err)
	}
	children = append(children, at)
	if slices.Contains(children, parentAt) || len(children) > maxExtendsDepth {
		return nil, doc.at("extends").Errorf("extending %q leads back here, or more than %d roles deep; remove one `extends`", own.Extends, maxExtendsDepth)
	}
	parent, err := load(parentAt, children)
	if err != nil {
		return nil, err
	}
	role := *parent
	role.parent, role.Name, role.Description, role.Without = parent, "", "", nil
	role.Tools, role.Routes, role.positions = maps.Clone(role.Tools), maps.Clone(role.Routes), maps.Clone(role.positions)
	delete(role.positions, "name")
	for _, name := range own.Without {
		if _, ok := parent.Tools[name]; !ok {
			return nil, doc.at("without").Errorf("%s has no tool %q%s", own.Extends, name, suggest.Hint(name, slices.Collect(maps.Keys(parent.Tools))))
		}
		delete(role.Tools, name)
		for job, route := range role.Routes {
			role.Routes[job] = slices.DeleteFunc(slices.Clone(route), func(tool string) bool { return tool == name })
		}
	}
	for name, tool := range own.Tools {
		if inherited := role.Tools[name]; tool.Source != "" && foldScheme(tool.Source) != inherited.Source {
			// What the tool is for carries over to another source; how it is packaged does not.
			inherited.Version, inherited.Suite, inherited.Packages, inherited.Assets, inherited.Exclude = "", "", nil, nil, nil
			if _, ok := role.Tools[name]; ok {
				role.Tools[name] = inherited
			}
		}
	}
	return &role, nil
}

func foldScheme(source string) string {
	if scheme, rest, ok := strings.Cut(source, ":"); ok {
		return strings.ToLower(strings.TrimSpace(scheme)) + ":" + strings.TrimSpace(rest)
	}
	return source
}

// readProse adds the file that the manifest names, or else guidance.md if there is one.
func (r *Role) readProse(named string) error {
	name := named
	if name == "" {
		name = proseName
	}
	if !filepath.IsLocal(name) {
		return r.At("guidance", "file").Errorf("%q is outside the role's folder; move it in", name)
	}
	text, err := r.folder.read(name, maxManifestSize)
	switch {
	case errors.Is(err, fs.ErrNotExist) && named == "":
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return r.At("guidance", "file").Errorf("%s does not exist; create it, or remove this key", r.folder.show(name))
	case err != nil:
		return err
	}
	r.prose = append(slices.Clone(r.prose), Prose{File: r.folder.show(name), Text: string(text)})
	return nil
}

func (r *Role) fillDefaults() {
	if r.Agents == nil {
		r.Agents = []string{"claude", "codex", "amp", "kimi", "opencode"}
	}
	if len(r.Platforms) == 0 {
		r.Platforms = []Platform{"linux/amd64"}
	}
	if r.Image.Base = foldScheme(r.Image.Base); r.Image.Base == "" {
		r.Image.Base = "debian:trixie"
	}
	if !strings.HasPrefix(r.Image.Base, "oci:") && !strings.HasPrefix(r.Image.Base, "docker") {
		r.Image.Base = strings.ToLower(r.Image.Base)
	}
	r.Image.Compression, r.Claude.Plugins = strings.ToLower(r.Image.Compression), sortedSet(r.Claude.Plugins)
	if r.Guidance.MaxTokens == 0 {
		r.Guidance.MaxTokens = 700
	}
	r.Guidance.Terse, r.Saving.MemoryTokens = strings.ToLower(strings.TrimSpace(r.Guidance.Terse)), cmp.Or(r.Saving.MemoryTokens, new(defaultMemoryTokens))
	r.Agents, r.Retired, r.Image.Packages = sortedSet(r.Agents), sortedSet(r.Retired), sortedSet(r.Image.Packages)
	for name, tool := range r.Tools {
		tool.Name, tool.Version, tool.Packages = name, strings.TrimSpace(tool.Version), sortedSet(tool.Packages)
		if tool.IsRemote() {
			tool.MCP = cmp.Or(tool.MCP, &MCP{})
		} else if tool.Bin == nil && tool.Scheme() != "model" {
			tool.Bin = []string{name}
		}
		if len(tool.Bin) > 0 {
			if tool.Check == nil {
				tool.Check = []string{tool.Bin[0], "--version"}
			}
			if tool.MCP != nil && tool.MCP.Command == "" {
				tool.MCP.Command = tool.Bin[0]
			}
			if tool.LSP != nil && tool.LSP.Command == "" {
				tool.LSP.Command = tool.Bin[0]
			}
		}
		r.Tools[name] = tool
	}
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
