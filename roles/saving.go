package roles

import (
	"maps"
	"path"
	"slices"
	"strings"

	"rolekit/internal/filetree"
	"rolekit/internal/suggest"
)

// defaultMemoryTokens is roleindex's own default.
const defaultMemoryTokens = 250

// Saving is the [saving] table.
type Saving struct {
	Enabled        bool   `toml:"enabled" doc:"Have roleindex shorten output and second reads, and keep notes."`
	Filters        string `toml:"filters" doc:"A folder of the role with more output filters."`
	MemoryTokens   *int   `toml:"memory_tokens" doc:"How much of a project's notes a session starts with."`
	HoldoutPercent int    `toml:"holdout_percent" doc:"The share of conversations in which nothing is shortened, to compare with."`
}

// Budget is the [budget] table.
type Budget struct {
	StandingTokens int      `toml:"standing_tokens" json:"standing_tokens" doc:"The most that every session may start with, for doctor --gate."`
	Except         []string `toml:"except" json:"except,omitempty" merge:"append" doc:"MCP servers that are not counted."`
}

// Saver returns the installed roleindex that saves tokens, if the role has that on.
func (r *Role) Saver(installed func(tool string) bool) (Tool, bool) {
	for _, tool := range r.SortedTools() {
		if r.Saving.Enabled && tool.Source == "builtin:roleindex" && len(tool.Bin) > 0 && installed(tool.Name) {
			return tool, true
		}
	}
	return Tool{}, false
}

// Filters returns the role's output filters, and those of the roles that it extends, by their file names.
func (r *Role) Filters() filetree.Tree { return r.filters }

func (r *Role) readFilters(dir string) error {
	if dir == "" {
		return nil
	}
	files, err := r.folder.copy(dir)
	if err != nil {
		return r.At("saving", "filters").Errorf("%w", err)
	}
	maps.DeleteFunc(files, func(name string, _ filetree.File) bool {
		return path.Dir(name) != "." || !strings.EqualFold(path.Ext(name), ".toml")
	})
	if len(files) == 0 {
		return r.At("saving", "filters").Errorf("%s holds no filter; name a folder of .toml files", r.folder.show(dir))
	}
	inherited := r.filters
	r.filters = filetree.Tree{}
	maps.Copy(r.filters, inherited)
	maps.Copy(r.filters, files)
	return nil
}

// saving holds only the role's own manifest to its tools: it may have dropped those that the extended one had in mind.
func (v *validator) saving() {
	r := v.role
	isOwn := func(key ...string) bool { return r.At(key...).File == r.folder.show(manifestName) }
	_, hasSaver := r.Saver(func(string) bool { return true })
	v.require(hasSaver || !r.Saving.Enabled || !isOwn("saving", "enabled"), []string{"saving", "enabled"}, `saving is roleindex's work; add [tools.roleindex] with source = "builtin:roleindex"`)
	v.require(r.Saving.HoldoutPercent >= 0 && r.Saving.HoldoutPercent <= 100, []string{"saving", "holdout_percent"}, "holdout_percent must be from 0 to 100")
	v.require(*r.Saving.MemoryTokens >= 0 && *r.Saving.MemoryTokens <= 100_000, []string{"saving", "memory_tokens"}, "memory_tokens must be from 0 to 100000")
	v.require(r.Budget.StandingTokens >= 0, []string{"budget", "standing_tokens"}, "standing_tokens must be above zero")
	for _, name := range r.Budget.Except {
		if r.parent == nil || !slices.Contains(r.parent.Budget.Except, name) {
			v.knownTool(name, "except", "budget", "except")
		}
	}
	levels := []string{"off", "lean", "terse", "minimal"}
	v.require(r.Guidance.Terse == "" || slices.Contains(levels, r.Guidance.Terse), []string{"guidance", "terse"}, "there is no level %q%s", r.Guidance.Terse, suggest.Hint(r.Guidance.Terse, levels))
}
