package roles

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/suggest"
)

const (
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	uppercase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
)

// isWord reports whether text starts with a letter or digit, so that no program
// takes it for a flag, and goes on with those or the extra characters.
func isWord(text, extra string) bool {
	const alphanumeric = lowercase + uppercase + digits
	return text != "" && len(text) <= 214 && strings.Contains(alphanumeric, text[:1]) && strings.Trim(text, alphanumeric+extra) == ""
}

// validator collects every mistake, so that one run reports them all.
type validator struct {
	role     *Role
	problems []error
}

func (v *validator) require(ok bool, key []string, format string, args ...any) {
	if !ok {
		v.problems = append(v.problems, v.role.At(key...).Errorf(format, args...))
	}
}

func (r *Role) validate() error {
	v := &validator{role: r}
	v.require(r.Name != "", []string{"name"}, "the role has no name; add `name = \"my-role\"`")
	v.require(r.Name == "" || isWord(r.Name, "-_."), []string{"name"}, "the name %q must be letters, digits, '-', '_' and '.'", r.Name)
	v.require(r.Guidance.MaxTokens > 0, []string{"guidance", "max_tokens"}, "max_tokens must be above zero")
	v.require(r.Extends != "" || len(r.Without) == 0, []string{"without"}, "`without` drops tools of an extended role; add `extends`, or remove it")
	for _, platform := range r.Platforms {
		err := platform.Validate()
		v.require(err == nil, []string{"platforms"}, "%w", err)
	}
	for _, file := range r.Forbidden {
		v.require(filepath.IsLocal(strings.TrimPrefix(file, "~/")) && strings.HasPrefix(file, "~/"), []string{"forbidden"}, "%q must be a path in the home, starting with ~/", file)
	}
	for _, name := range r.Retired {
		v.require(r.Tools[name].MCP == nil, []string{"retired"}, "%q is both retired and one of the role's servers; remove one", name)
	}
	v.env(r.Env, "env")
	_, err := ParseAge(r.MinReleaseAge)
	v.require(err == nil, []string{"min_release_age"}, "%w", err)
	v.image()
	v.steps()
	v.hooksAndPlugins()
	v.saving()
	providers := map[string]string{"rolekit": "rolekit itself"}
	for _, tool := range r.SortedTools() {
		v.tool(tool)
		for _, command := range tool.Bin {
			v.require(providers[command] == "", []string{"tools", tool.Name, "bin"}, "the command %q also comes from %s; keep one", command, providers[command])
			providers[command] = fmt.Sprintf("[tools.%s]", tool.Name)
		}
	}
	for _, job := range r.SortedJobs() {
		v.require(isWord(job, "-_"), []string{"routes", job}, "the job %q must be letters, digits, '-' and '_'; describe it in [jobs]", job)
		for _, name := range r.Routes[job] {
			v.knownTool(name, fmt.Sprintf("the route for %q", job), "routes", job)
		}
	}
	return errors.Join(v.problems...)
}

func (v *validator) knownTool(name, subject string, key ...string) {
	if _, known := v.role.Tools[name]; !known {
		v.require(false, key, "%s names the unknown tool %q%s", subject, name, suggest.Hint(name, slices.Collect(maps.Keys(v.role.Tools))))
	}
}

func isVariable(name string) bool {
	return isWord("x"+name, "_") && name != "" && !strings.Contains(digits, name[:1])
}

func (v *validator) env(env map[string]string, key ...string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		v.require(isVariable(name), append(slices.Clone(key), name), "%q cannot name an environment variable; use letters, digits and '_'", name)
	}
}

func (v *validator) tool(tool Tool) {
	key := func(name string) []string { return []string{"tools", tool.Name, name} }
	v.require(isWord(tool.Name, "-_"), key(""), "the tool name %q must be letters, digits, '-' and '_'", tool.Name)
	v.require(!slices.Contains([]string{"base", "role", "rolekit"}, strings.ToLower(tool.Name)), key(""), "%q names a layer of every image; give the tool another name", tool.Name)
	v.require(tool.Source != "", key(""), "[tools.%s] has no source; add one, such as `source = \"npm:%[1]s\"`", tool.Name)
	v.require(tool.Source == "" || tool.Package() != "" && !strings.HasPrefix(tool.Package(), "-"), key("source"), "the source %q must read SCHEME:NAME, such as \"npm:%s\"", tool.Source, tool.Name)
	_, err := parseConstraint(tool.Version)
	v.require(err == nil, key("version"), "%w", err)
	v.require(tool.Suite == "" || isWord(tool.Suite, "-"), key("suite"), "%q is not a Debian suite's name", tool.Suite)
	for _, name := range tool.Packages {
		v.require(isWord(strings.TrimLeft(name, "@_"), "+-._/"), key("packages"), "%q is not a package's name", name)
	}
	for _, platform := range slices.Sorted(maps.Keys(tool.Assets)) {
		err := Platform(platform).Validate()
		v.require(err == nil, append(key("assets"), platform), "%w", err)
	}
	for _, command := range tool.Bin {
		v.require(isWord(command, "+-._"), key("bin"), "%q must be a command's name, with no folder", command)
	}
	for _, pattern := range tool.Exclude {
		_, err := path.Match(pattern, "")
		v.require(err == nil, key("exclude"), "%q is not a glob; check its brackets", pattern)
	}
	v.require(tool.Scheme() != "path" || tool.folder.origin.holds(tool.Path()), key("source"), "%s is outside the repository %s", tool.Package(), tool.folder.origin.url)
	v.env(tool.Env, key("env")...)
	requireCommand := func(command, name string) {
		v.require(slices.Contains(tool.Bin, command), key(name), "%s runs %q, which is not in the tool's `bin`; add it there", name, command)
	}
	if len(tool.Check) > 0 {
		requireCommand(tool.Check[0], "check")
	}
	if tool.MCP != nil {
		if v.server(tool); !tool.IsRemote() {
			requireCommand(tool.MCP.Command, "mcp")
		}
	}
	if tool.LSP != nil {
		requireCommand(tool.LSP.Command, "lsp")
		v.require(isWord(tool.LSP.Language, "-_") && len(tool.LSP.Extensions) > 0, key("lsp"), `lsp needs a language and extensions, such as { language = "rust", extensions = [".rs"] }`)
	}
}
