// Package roles reads, validates and writes a role's manifest and lock.
package roles

import (
	"maps"
	"slices"
	"strings"

	"rolekit/internal/textfile"
)

// The files of a role's folder.
const (
	manifestName = "rolekit.toml"
	lockName     = "rolekit.lock"
	proseName    = "guidance.md"
)

// schema is the newest version of the manifest and lock formats.
const schema = 1

// Role is a manifest laid over the ones that it extends.
type Role struct {
	Schema      int                 `toml:"schema"`
	Name        string              `toml:"name"`
	Description string              `toml:"description"`
	Extends     string              `toml:"extends"`
	Without     []string            `toml:"without"`
	Agents      []string            `toml:"agents" fold:"lower"`
	Platforms   []Platform          `toml:"platforms" fold:"lower"`
	Retired     []string            `toml:"retired" merge:"append"`
	Forbidden   []string            `toml:"forbidden" merge:"append"`
	Env         map[string]string   `toml:"env"`
	Image       Image               `toml:"image"`
	Tools       map[string]Tool     `toml:"tools"`
	Jobs        map[string]string   `toml:"jobs"`
	Routes      map[string][]string `toml:"routes"`
	Guidance    Guidance            `toml:"guidance"`

	folder    folder
	parent    *Role
	prose     []Prose
	positions positions
}

// Image is the [image] table.
type Image struct {
	Base     string   `toml:"base"`
	Packages []string `toml:"packages" merge:"append"`
}

// Guidance is the [guidance] table.
type Guidance struct {
	File      string `toml:"file"`
	MaxTokens int    `toml:"max_tokens"`
}

// Tool is one [tools.NAME] table.
type Tool struct {
	Name     string            `toml:"-"`
	Source   string            `toml:"source"`
	Version  string            `toml:"version"`
	Packages []string          `toml:"packages"`
	Suite    string            `toml:"suite"`
	Assets   map[string]string `toml:"assets"`
	Bin      []string          `toml:"bin"`
	Exclude  []string          `toml:"exclude"`
	Optional bool              `toml:"optional"`
	Env      map[string]string `toml:"env"`
	Check    []string          `toml:"check"`
	MCP      *MCP              `toml:"mcp"`
	LSP      *LSP              `toml:"lsp"`
	Use      map[string]string `toml:"use"`
	Notes    []string          `toml:"notes"`

	folder folder // of the manifest that names the source
}

// MCP says how to start a tool as an MCP server.
type MCP struct {
	Command string   `toml:"command"`
	Args    []string `toml:"args"`
}

// LSP says how to start a tool as a language server.
type LSP struct {
	Command    string   `toml:"command"`
	Args       []string `toml:"args"`
	Language   string   `toml:"language"`
	Extensions []string `toml:"extensions"`
}

// Prose is the text of one guidance file.
type Prose struct {
	File, Text string
}

// Scheme returns the part of the source before the colon, such as "npm".
func (t Tool) Scheme() string {
	scheme, _, _ := strings.Cut(t.Source, ":")
	return scheme
}

// Package returns the part of the source after the colon.
func (t Tool) Package() string {
	_, name, _ := strings.Cut(t.Source, ":")
	return name
}

// Path returns where a path: source is on this machine.
func (t Tool) Path() string { return t.folder.resolve(t.Package()) }

// BasePath returns where an oci: base is on this machine.
func (r *Role) BasePath() string {
	return r.owner("image", "base").resolve(strings.TrimPrefix(r.Image.Base, "oci:"))
}

// SortedTools returns the tools by name.
func (r *Role) SortedTools() []Tool {
	return slices.SortedFunc(maps.Values(r.Tools), func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
}

// SortedJobs returns the routed jobs in the order that the manifests give them.
func (r *Role) SortedJobs() []string {
	return slices.SortedFunc(maps.Keys(r.Routes), func(a, b string) int {
		return r.positions.find("routes", a).order - r.positions.find("routes", b).order
	})
}

// Owner returns the first installed tool on a job's route.
func (r *Role) Owner(job string, installed func(tool string) bool) (Tool, bool) {
	if i := slices.IndexFunc(r.Routes[job], installed); i >= 0 {
		return r.Tools[r.Routes[job][i]], true
	}
	return Tool{}, false
}

// Prose returns the authors' guidance, the base role's first.
func (r *Role) Prose() []Prose { return r.prose }

// At returns where a key is written, or else the nearest table around it.
func (r *Role) At(key ...string) textfile.Position {
	if place := r.positions.find(key...); place.File != "" {
		return place.Position
	}
	return textfile.Position{File: r.folder.show(manifestName), Line: 1, Column: 1}
}

// owner returns the folder of the manifest that gives a key its value.
func (r *Role) owner(key ...string) folder {
	for r.parent != nil && r.At(key...).File != r.folder.show(manifestName) {
		r = r.parent
	}
	return r.folder
}
