// Package registrar keeps a role's guidance and servers in the agents' own
// files, and can take them out again. It owns nothing else in those files.
package registrar

import (
	"context"
	"maps"
	"os"
	"slices"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filelock"
	"rolekit/internal/filetree"
	"rolekit/provision/internal/agents"
)

// Action is what happened to one item.
type Action string

// The actions.
const (
	Unchanged Action = "unchanged"
	Added     Action = "added"
	Repaired  Action = "repaired"
	Removed   Action = "removed"
	Kept      Action = "kept"    // the user's own, left as it is
	Skipped   Action = "skipped" // not done, for the reason in Detail
	Warning   Action = "warning"
	Failed    Action = "failed"
)

// Change is the fate of one item: "guidance", "file", or a kind and a name, such as "mcp NAME" or "skill NAME".
type Change struct {
	Agent  string `json:"agent"`
	File   string `json:"file,omitempty"`
	Item   string `json:"item,omitempty"`
	Action Action `json:"action"`
	Detail string `json:"detail,omitempty"`
}

// IsWrite reports whether the change altered a file.
func (c Change) IsWrite() bool {
	return c.Action == Added || c.Action == Repaired || c.Action == Removed
}

// IsTrouble reports whether the change needs the user's attention.
func (c Change) IsTrouble() bool { return !c.IsWrite() && c.Action != Unchanged }

// Wanted is what every agent should have.
type Wanted struct {
	Guidance        string                   // "" leaves the guidance files alone
	Servers         map[string]agents.Server // their args may hold WorkspaceToken
	LanguageServers map[string]agents.Server
	Hooks           []agents.Hook
	Retired         []string
	Plugins         []string
	Marketplaces    map[string]string
	Skills          map[string]filetree.Tree // nil leaves the skills alone
	// Workspace is a folder, "." for wherever the agent starts, or "" for whatever each file has.
	Workspace string
}

// WorkspaceToken stands for the workspace in a server's arguments.
const WorkspaceToken = "{workspace}"

// Registrar edits one home, which it holds locked until Close.
type Registrar struct {
	home     agents.Home
	commands string // the folder of our commands: an entry that runs one can be known without a record
	dryRun   bool
	ledger   *ledger
	release  func()
	changes  []Change
	// beforeReplace lets a test play the agent that rewrites its config at the worst moment.
	beforeReplace func(path string)
}

// Open waits for the home's lock. A dry run writes nothing.
func Open(ctx context.Context, home agents.Home, commands string, dryRun bool) (*Registrar, error) {
	return OpenFor(ctx, "rolekit", home, commands, dryRun)
}

// OpenFor is Open with a ledger of one program's own. What another has written counts as the user's.
func OpenFor(ctx context.Context, program string, home agents.Home, commands string, dryRun bool) (*Registrar, error) {
	release, err := filelock.Dir(ctx, home.Dir)
	if err != nil {
		return nil, err
	}
	ledger, err := readLedger(home.Dir, program)
	if err != nil {
		release()
		return nil, err
	}
	return &Registrar{home: home, commands: commands, dryRun: dryRun, ledger: ledger, release: release, changes: []Change{}}, nil
}

// Close releases the home.
func (r *Registrar) Close() { r.release() }

// Changes returns what has been done so far. Trouble with one file is a Change, and stops no other.
func (r *Registrar) Changes() Changes { return r.changes }

// MakeFolder creates a folder that Tidy removes again once it is empty.
func (r *Registrar) MakeFolder(ctx context.Context, dir string) error {
	if err := r.ledger.makeFolder(dir); err != nil {
		return err
	}
	return r.ledger.save(ctx)
}

// Register brings the named agents' files to what is wanted.
func (r *Registrar) Register(ctx context.Context, names []string, wanted Wanted) error {
	runtimes := agents.All()
	for _, agent := range names {
		layout := runtimes[agent](r.home)
		if layout.Guidance != "" && wanted.Guidance != "" {
			r.registerGuidance(ctx, agent, layout.Guidance, wanted.Guidance)
		}
		for _, config := range layout.Configs {
			if config.Hooks == "" || len(wanted.Hooks)+len(wanted.settings(config)) > 0 || r.hasRecord(config.Paths[0]) { // else it is none of our business
				r.registerConfig(ctx, agent, layout.Expands, config, wanted)
			}
		}
		if wanted.Skills != nil {
			r.registerSkills(ctx, agent, layout.Skills, wanted.Skills)
		}
	}
	if r.dryRun {
		return nil
	}
	return r.ledger.save(ctx)
}

func (r *Registrar) hasRecord(path string) bool {
	resolved, _ := atomicfile.Target(path)
	return r.ledger.Files[resolved].Agent != ""
}

// Remove takes out of the named agents' files all that is ours, wherever it was written.
// wanted tells our entries apart where the ledger has been lost.
func (r *Registrar) Remove(ctx context.Context, names []string, wanted Wanted) {
	r.adopt(ctx, names, wanted)
	for _, path := range slices.Sorted(maps.Keys(r.ledger.Files)) {
		if record := r.ledger.Files[path]; slices.Contains(names, record.Agent) {
			r.restore(ctx, path, record)
		}
	}
	if wanted.Skills != nil {
		for _, agent := range names {
			r.registerSkills(ctx, agent, agents.All()[agent](r.home).Skills, nil)
		}
	}
}

// adopt adds records for the files that have none, by a dry run on a copy of the ledger.
func (r *Registrar) adopt(ctx context.Context, names []string, wanted Wanted) {
	trial := &Registrar{home: r.home, commands: r.commands, dryRun: true, ledger: &ledger{Files: maps.Clone(r.ledger.Files)}}
	_ = trial.Register(ctx, names, wanted) // a dry run has no error of its own
	for path, found := range trial.ledger.Files {
		if _, recorded := r.ledger.Files[path]; !recorded && exists(path) {
			found.Undo, found.Tables, found.Events = nil, nil, nil // these describe a write that did not happen
			r.ledger.Files[path] = found
		}
	}
}

// Tidy ends a Remove. isLast says that no installed role needs the ledger any more.
func (r *Registrar) Tidy(ctx context.Context, isLast bool) error {
	if r.dryRun {
		return nil
	}
	return r.ledger.tidy(ctx, isLast)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
