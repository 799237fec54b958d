// Package roles reads, validates and writes a role's manifest and lock.
package roles

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"rolekit/internal/filetree"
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

// Role is a manifest laid over the ones that it extends. The doc tags make the JSON Schema.
type Role struct {
	Schema        int                 `toml:"schema" doc:"The format's version: 1."`
	Name          string              `toml:"name" doc:"The name of the role and of its image."`
	Description   string              `toml:"description" doc:"A label of the image."`
	Extends       string              `toml:"extends" doc:"An embedded role, a folder from this one, or a git URL with #COMMIT."`
	Without       []string            `toml:"without" doc:"Tools of the extended role to drop."`
	Agents        []string            `toml:"agents" fold:"lower" doc:"The runtimes to register with."`
	Platforms     []Platform          `toml:"platforms" fold:"lower" doc:"What lock pins, verify requires and --push builds."`
	Retired       []string            `toml:"retired" merge:"append" doc:"MCP entries to remove from the agents' configs."`
	Forbidden     []string            `toml:"forbidden" merge:"append" doc:"Files, starting with ~/, that verify refuses."`
	MinReleaseAge string              `toml:"min_release_age" doc:"How old a release must be before it is pinned, such as 3d."`
	Env           map[string]string   `toml:"env" doc:"Variables for every tool."`
	Image         Image               `toml:"image" doc:"The base, and how the image is packed."`
	Steps         map[string]Step     `toml:"steps" doc:"Commands that BuildKit runs on the base, in the order written."`
	Tools         map[string]Tool     `toml:"tools" doc:"The tools, by name."`
	Jobs          map[string]string   `toml:"jobs" doc:"How the guidance describes a job of your own."`
	Routes        map[string][]string `toml:"routes" doc:"For each job, tools in order of preference."`
	Guidance      Guidance            `toml:"guidance" doc:"Your own rules, and their budget."`
	Saving        Saving              `toml:"saving" doc:"How roleindex saves tokens."`
	Budget        Budget              `toml:"budget" doc:"What every session may start with."`
	Skills        map[string]string   `toml:"skills" doc:"For each skill's name, its folder with a SKILL.md."`
	Files         map[string]string   `toml:"files" doc:"For each path, starting with ~/ or /, the role's file or folder to put there."`
	Hooks         map[string]Hook     `toml:"hooks" doc:"Commands that Claude Code runs at its events."`
	Claude        Claude              `toml:"claude" doc:"Claude Code's plugins."`
	Licenses      Licenses            `toml:"licenses" doc:"Which licences the packages may have."`

	folder     folder
	parent     *Role
	prose      []Prose
	dockerfile Prose
	skills     []Skill
	files      filetree.Tree
	filters    filetree.Tree
	positions  positions
}

// Image is the [image] table.
type Image struct {
	Base        string            `toml:"base" doc:"debian:RELEASE, docker://REF, oci:DIR, dockerfile:FILE or scratch."`
	Packages    []string          `toml:"packages" merge:"append" doc:"Debian packages for the base layer."`
	Args        map[string]string `toml:"args" doc:"Values for a Dockerfile's ARG lines."`
	Compression string            `toml:"compression" doc:"gzip or zstd."`
	Annotations map[string]string `toml:"annotations" doc:"OCI annotations."`
}

// Guidance is the [guidance] table.
type Guidance struct {
	File      string `toml:"file" doc:"The file with your own rules."`
	MaxTokens int    `toml:"max_tokens" doc:"Guidance over this budget fails the build."`
	Skill     bool   `toml:"skill" doc:"Deliver your own rules as a skill, and keep only the routes always on."`
	Terse     string `toml:"terse" doc:"Ask for shorter replies: off, lean, terse or minimal."`
}

// Step is one [steps.NAME] table.
type Step struct {
	Name    string            `toml:"-"`
	Run     string            `toml:"run" doc:"A script for sh -e."`
	User    string            `toml:"user" doc:"root or agent."`
	Tools   []string          `toml:"tools" doc:"The role's tools that the script needs."`
	Env     map[string]string `toml:"env" doc:"Variables for this step alone."`
	Secrets []string          `toml:"secrets" doc:"Variables whose values come from --secret."`
}

// Hook is one [hooks.NAME] table.
type Hook struct {
	Event   string `toml:"event" json:"event" doc:"One of Claude Code's events, such as PostToolUse."`
	Matcher string `toml:"matcher" json:"matcher,omitempty" doc:"Narrows the event down, such as Edit|Write."`
	Command string `toml:"command" json:"command" doc:"A line for the shell."`
	Timeout int    `toml:"timeout" json:"timeout,omitempty" doc:"In seconds."`
}

// Claude is the [claude] table.
type Claude struct {
	Plugins      []string          `toml:"plugins" json:"plugins,omitempty" merge:"append" doc:"Plugins to enable, each as PLUGIN@MARKETPLACE."`
	Marketplaces map[string]string `toml:"marketplaces" json:"marketplaces,omitempty" doc:"For each marketplace's name, OWNER/REPO on GitHub or a git URL."`
}

// Licenses is the [licenses] table.
type Licenses struct {
	Allow    []string          `toml:"allow" doc:"SPDX identifiers, or globs such as BSD-*."`
	Except   []string          `toml:"except" merge:"append" doc:"Packages and tools that are not checked; base names the base."`
	Declared map[string]string `toml:"declared" doc:"The licence of a package or tool that states none, or states it wrongly."`
}

// Tool is one [tools.NAME] table.
type Tool struct {
	Name     string            `toml:"-"`
	Source   string            `toml:"source" doc:"SCHEME:NAME, with npm, conda, deb, github, url, cargo, go, path, builtin or remote."`
	Version  string            `toml:"version" doc:"Exact, or a constraint such as ~> 1.2."`
	Packages []string          `toml:"packages" doc:"More packages from the same source."`
	Suite    string            `toml:"suite" doc:"The Debian suite, such as trixie-backports."`
	Assets   map[string]string `toml:"assets" doc:"For each platform, the release's file."`
	Bin      []string          `toml:"bin" doc:"The commands that reach PATH."`
	Exclude  []string          `toml:"exclude" doc:"Globs for files and folders to drop."`
	Optional bool              `toml:"optional" doc:"Leave the tool out if it cannot be reached."`
	Env      map[string]string `toml:"env" doc:"The tool's variables."`
	Check    []string          `toml:"check" doc:"What doctor runs."`
	MCP      *MCP              `toml:"mcp" doc:"Register the tool as an MCP server."`
	LSP      *LSP              `toml:"lsp" doc:"Register the tool as a language server."`
	Use      map[string]string `toml:"use" doc:"For each job, what the guidance says when this tool owns it."`
	Notes    []string          `toml:"notes" doc:"Lines for the guidance."`

	folder folder // of the manifest that names the source
}

// MCP says how to start a tool as an MCP server, or to log in to a remote one.
type MCP struct {
	Command string            `toml:"command" doc:"One of the tool's bin."`
	Args    []string          `toml:"args" doc:"{workspace} stands for the agent's project."`
	Allow   []string          `toml:"allow" doc:"Offer only these of the server's tools."`
	Deny    []string          `toml:"deny" doc:"Do not offer these of the server's tools."`
	Bearer  string            `toml:"bearer" doc:"The name of the variable that holds a remote server's token."`
	Headers map[string]string `toml:"headers" doc:"For each header, the name of the variable that holds its value."`
}

// LSP says how to start a tool as a language server.
type LSP struct {
	Command    string   `toml:"command" doc:"One of the tool's bin."`
	Args       []string `toml:"args" doc:"Its arguments."`
	Language   string   `toml:"language" doc:"The language's id, such as rust."`
	Extensions []string `toml:"extensions" doc:"Its files' extensions, such as .rs."`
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

// IsRemote reports whether the tool is an MCP server that runs elsewhere.
func (t Tool) IsRemote() bool { return t.Scheme() == "remote" }

// BasePath returns where an oci: or dockerfile: base is on this machine.
func (r *Role) BasePath() string {
	_, path, _ := strings.Cut(r.Image.Base, ":")
	return r.owner("image", "base").resolve(path)
}

// Dockerfile returns a dockerfile: base. For any other base its File is empty.
func (r *Role) Dockerfile() Prose { return r.dockerfile }

// Dir returns the role's folder, or "" for an embedded role.
func (r *Role) Dir() string {
	if r.folder.embedded {
		return ""
	}
	return r.folder.path
}

// SortedTools returns the tools by name.
func (r *Role) SortedTools() []Tool {
	return slices.SortedFunc(maps.Values(r.Tools), func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
}

// SortedJobs returns the routed jobs in the order that the manifests give them.
func (r *Role) SortedJobs() []string { return r.asWritten("routes", maps.Keys(r.Routes)) }

// SortedSteps returns the steps in the order that the manifests give them.
func (r *Role) SortedSteps() (steps []Step) {
	for _, name := range r.asWritten("steps", maps.Keys(r.Steps)) {
		step := r.Steps[name]
		step.Name = name
		steps = append(steps, step)
	}
	return steps
}

func (r *Role) asWritten(table string, names iter.Seq[string]) []string {
	return slices.SortedFunc(names, func(a, b string) int {
		return cmp.Or(r.positions.find(table, a).order-r.positions.find(table, b).order, strings.Compare(a, b))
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
