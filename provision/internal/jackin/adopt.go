package jackin

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"rolekit/internal/dockerfile"
	"rolekit/internal/quote"
	"rolekit/internal/textfile"
	"rolekit/roles"
)

// Leftover is a part of a repository that the manifest does not hold.
type Leftover struct {
	Where string `json:"where"`
	What  string `json:"what"`
	Hint  string `json:"hint"`
}

// adoption is a manifest being put together.
type adoption struct {
	*repository
	canCopy  func(target string) bool
	base     string
	guidance string
	packages []string
	tools    map[string]roles.Tool
	// tables are the manifest's that map strings to strings.
	tables map[string]map[string]string
	left   []Leftover
}

// Adopt returns the body of a rolekit.toml for a repository, and what that lacks.
// canCopy says whether a path may be a plain file; with nil, no file is carried over.
func Adopt(dir string, canCopy func(target string) bool) (body string, left []Leftover, err error) {
	r, err := open(dir)
	if err != nil {
		return "", nil, err
	}
	if r.Dockerfile == "" {
		return "", nil, r.at().Errorf(`it names no Dockerfile; add dockerfile = "Dockerfile"`)
	}
	text, err := r.read(r.Dockerfile)
	if err != nil {
		return "", nil, r.at("dockerfile").Errorf("%w", err)
	}
	instructions, err := dockerfile.Parse(r.path(r.Dockerfile), text, nil)
	if err != nil {
		return "", nil, err
	}
	stage := dockerfile.LastStage(instructions)
	if stage == nil {
		return "", nil, fmt.Errorf("%s has no FROM", r.path(r.Dockerfile))
	}
	a := &adoption{repository: r, canCopy: canCopy, base: stage[0].Words[0], tools: map[string]roles.Tool{}, tables: map[string]map[string]string{}, left: []Leftover{}}
	for _, instruction := range instructions[:len(instructions)-len(stage)] {
		if instruction.Name == "FROM" {
			a.leave(instruction.At, instruction.Original, "an earlier stage; make what it builds a tool")
		}
	}
	for _, instruction := range stage[1:] {
		a.instruction(instruction)
	}
	a.settings()
	return a.format(), a.left, nil
}

func (a *adoption) leave(at textfile.Position, what, hint string) {
	a.left = append(a.left, Leftover{at.String(), what, hint})
}

func (a *adoption) set(table, key, value string) {
	if a.tables[table] == nil {
		a.tables[table] = map[string]string{}
	}
	a.tables[table][key] = value
}

// settings takes from jackin's manifest what means something without jackin.
func (a *adoption) settings() {
	const stays = "it stays jackin's, in " + ManifestName
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		if declared := a.Env[name]; declared.Interactive || declared.Default == nil || *declared.Default == "" || strings.Contains(*declared.Default, "${") {
			a.leave(a.at("env", name), "env."+name, stays)
		} else {
			a.set("env", name, *declared.Default)
		}
	}
	for _, key := range a.keys.Keys() {
		if len(key) == 2 && key[0] != "env" && (key[0] == "hooks" || key[0] == "docker" || key[1] == "model") || key.String() == "published_image" || key[len(key)-1] == "sparse" || len(key) == 3 && key[1] == "providers" {
			a.leave(a.at(key...), key.String(), stays)
		}
	}
	for _, key := range a.keys.Undecoded() {
		a.leave(a.at(key...), key.String(), "it is no key that rolekit knows of jackin's")
	}
	if a.Claude != nil {
		for _, market := range a.Claude.Marketplaces {
			// A marketplace names itself in a file that is not here. Nearly all take their repository's name.
			name := strings.TrimSuffix(path.Base(market.Source), ".git")
			if slices.ContainsFunc(a.Claude.Plugins, func(plugin string) bool { return strings.HasSuffix(plugin, "@"+name) }) {
				a.set("claude.marketplaces", name, market.Source)
			} else {
				a.leave(a.at("claude", "marketplaces"), "the marketplace "+market.Source, "add it to [claude.marketplaces] under the name that its plugins use")
			}
		}
	}
}

func (a *adoption) format() string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	if a.Identity != nil {
		line("description = %s", quote.String(a.Identity.Name))
	}
	line("agents = %s", quote.List(slices.DeleteFunc(slices.Clone(a.agents()), func(name string) bool { return !slices.Contains(runtimes(), name) })))
	line("\n[image]\n# To keep the whole Dockerfile for now, write base = %s\nbase = %s", quote.String("dockerfile:"+a.Dockerfile), quote.String("docker://"+a.base))
	if len(a.packages) > 0 {
		line("packages = %s", quote.List(a.packages))
	}
	if a.guidance != "" {
		line("\n[guidance]\nfile = %s", quote.String(a.guidance))
	}
	for _, name := range slices.Sorted(maps.Keys(a.tools)) {
		if line("\n[tools.%s]\nsource = %s", name, quote.String(a.tools[name].Source)); a.tools[name].Version != "" {
			line("version = %s", quote.String(a.tools[name].Version))
		}
	}
	if plugins := cmp.Or(a.Claude, &claude{}).Plugins; len(plugins) > 0 {
		line("\n[claude]\nplugins = %s", quote.List(plugins))
	}
	for _, table := range slices.Sorted(maps.Keys(a.tables)) {
		line("\n[%s]", table)
		for _, key := range slices.Sorted(maps.Keys(a.tables[table])) {
			line("%s = %s", quote.TOMLKey(key), quote.String(a.tables[table][key]))
		}
	}
	if len(a.left) > 0 {
		line("\n# Not carried over:")
	}
	for _, left := range a.left {
		line("# - %s", strings.Join(strings.Fields(left.What), " "))
	}
	return out.String()
}
