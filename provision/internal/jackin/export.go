package jackin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"rolekit/internal/filetree"
	"rolekit/roles"
)

// DefaultConstruct is the tag of the construct image that an export starts from.
const DefaultConstruct = "0.35" + constructSuffix

const (
	generatedMark     = "# Written by `rolekit export jackin`."
	fingerprintPrefix = "# role sha256:"
	preflightPath     = "hooks/preflight.sh"
	// jackin runs the hook in the home, and ends the launch if it fails.
	registerLine = `rolekit register --workspace "${JACKIN_WORKSPACE:-${JACKIN_WORKDIR:-.}}" || echo "rolekit: the role is not fully registered" >&2` + "\n"
)

// Export is what a repository is written from.
type Export struct {
	Role        *roles.Role
	Fingerprint string
	Construct   string
	Env         map[string]string
	Debian      []roles.Tool // with the versions that the lock has
	// Image holds the tools. Without one they come from Archives, which are in the repository for each architecture.
	Image    string
	Archives []string
	// Force replaces a Dockerfile and a manifest that no export has written.
	Force bool
}

// Files returns the repository's text files, given what dir holds now.
func (e Export) Files(dir string) (filetree.Tree, error) {
	present := &repository{dir: dir}
	if IsRepository(dir) {
		var err error
		if present, err = open(dir); err != nil {
			return nil, err
		}
		if unknown := present.keys.Undecoded(); len(unknown) > 0 {
			return nil, present.at(unknown[0]...).Errorf("an export would lose the key %s, which rolekit does not know; remove it, and put it back afterwards", unknown[0])
		}
	}
	recipe, err := e.dockerfile(dir)
	if err != nil {
		return nil, err
	}
	updated, err := e.update(present.manifest)
	if err != nil {
		return nil, err
	}
	encoded := bytes.NewBufferString(generatedMark + " Your own keys stay; comments do not.\n")
	encoder := toml.NewEncoder(encoded)
	encoder.Indent = ""
	if err := encoder.Encode(updated); err != nil {
		return nil, err
	}
	files := filetree.Tree{ManifestName: filetree.Bytes(encoded.Bytes(), 0o644), updated.Dockerfile: filetree.Bytes([]byte(recipe), 0o644)}
	for _, name := range files.Paths() {
		if text, err := present.read(name); err == nil && !strings.Contains(text, generatedMark) && !e.Force {
			return nil, fmt.Errorf("%s is your own; commit it and pass --force to replace it, or choose another folder", present.path(name))
		}
	}
	if !filepath.IsLocal(updated.Hooks.Preflight) {
		return nil, present.at("hooks", "preflight").Errorf("the hook is outside the repository; move it in")
	}
	hook, err := os.ReadFile(present.path(updated.Hooks.Preflight))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files[updated.Hooks.Preflight] = filetree.Bytes([]byte(withRegister(string(hook))), 0o755)
	return files, nil
}

// withRegister puts our line first, since a hook of the user's may end with exec or exit.
func withRegister(hook string) string {
	switch shebang, rest, _ := strings.Cut(hook, "\n"); {
	case strings.Contains(hook, "rolekit register"):
		return hook
	case strings.HasPrefix(shebang, "#!"):
		return shebang + "\n" + registerLine + rest
	}
	return "#!/bin/sh\n" + registerLine + hook
}

// update keeps what only jackin knows of: models, prompts, hooks and the sandbox.
func (e Export) update(m manifest) (manifest, error) {
	role := e.Role
	m.Dockerfile, m.Hooks.Preflight = "Dockerfile", cmp.Or(m.Hooks.Preflight, preflightPath)
	if role.Dockerfile().File != "" { // that one is the author's
		m.Dockerfile = "jackin.Dockerfile"
	}
	m.Agents = slices.DeleteFunc(runtimes(), func(name string) bool { return !slices.Contains(role.Agents, name) })
	if len(m.Agents) == 0 {
		return m, role.At("agents").Errorf("jackin starts none of these; add one of %s", strings.Join(runtimes(), ", "))
	}
	m.Claude, m.Codex, m.Amp = tableFor(m, "claude", m.Claude), tableFor(m, "codex", m.Codex), tableFor(m, "amp", m.Amp)
	m.Kimi, m.Opencode, m.Grok = tableFor(m, "kimi", m.Kimi), tableFor(m, "opencode", m.Opencode), tableFor(m, "grok", m.Grok)
	if m.Identity == nil {
		m.Identity = &identity{role.Name}
	}
	if m.Claude != nil { // jackin installs plugins when it builds
		m.Claude.Plugins = role.Claude.Plugins
		for _, source := range slices.Sorted(maps.Values(role.Claude.Marketplaces)) {
			if !slices.ContainsFunc(m.Claude.Marketplaces, func(known marketplace) bool { return known.Source == source }) {
				m.Claude.Marketplaces = append(m.Claude.Marketplaces, marketplace{Source: source})
			}
		}
	}
	for _, name := range role.SecretVariables() { // an operator's own value replaces the empty one
		if _, isDeclared := m.Env[name]; !isDeclared {
			if m.Env == nil {
				m.Env = map[string]variable{}
			}
			m.Env[name] = variable{Default: new("")}
		}
	}
	const usualVersion = 4 // the first with every agent
	if needed := max(m.neededVersion(), usualVersion); m.number() < needed {
		m.Version = fmt.Sprint(versionPrefix, needed)
	}
	return m, nil
}

// tableFor gives a listed agent the table that jackin requires.
func tableFor[Table any](m manifest, agent string, present *Table) *Table {
	if present == nil && slices.Contains(m.Agents, agent) {
		return new(Table)
	}
	return present
}
