package registrar

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rolekit/internal/atomicfile"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/configedit"
)

// registerConfig edits the file that the runtime prefers. From the others that it
// reads, our entries are removed, and the user's entries there still win.
func (r *Registrar) registerConfig(ctx context.Context, agent string, expands agents.Expansion, config agents.Config, wanted Wanted) {
	path, others := config.Path()
	elsewhere := map[string]string{}
	for _, shown := range append(others, path) {
		resolved, err := atomicfile.Target(shown)
		if err != nil {
			r.changes = append(r.changes, Change{Agent: agent, File: shown, Action: Failed, Detail: err.Error()})
			continue
		}
		target := file{path: resolved, mode: 0o600} // a config may come to hold a login
		if config.LockDir {
			target.lockDir = shown + ".lock"
		}
		r.update(ctx, agent, shown, target, func(current file, before record) (outcome, error) {
			edit := &configEdit{wanted: wanted, expands: expands, commands: r.commands, path: shown, isPreferred: shown == path, elsewhere: elsewhere, before: before}
			return edit.run(agent, config, current)
		})
	}
}

// configEdit is one pass over one file.
type configEdit struct {
	wanted      Wanted
	expands     agents.Expansion
	commands    string
	path        string
	isPreferred bool
	elsewhere   map[string]string // the user's items in the runtime's other files

	document      configedit.Document
	before, after record
	owned         []entry // ours, as found in the file
	ownedHooks    []hookEntry
	changes       []Change
	dirty         bool
}

func (e *configEdit) run(agent string, config agents.Config, current file) (result outcome, err error) {
	content := current.content
	if !current.exists {
		content = []byte(config.Seed)
	}
	if e.document, err = configedit.Parse(e.path, content, config.Dialect); err != nil {
		return result, fmt.Errorf("%w; the file is untouched, mend it and run `rolekit register`", err)
	}
	e.after = e.before
	e.after.Agent, e.after.Dialect, e.after.Seed, e.after.Entries = agent, config.Dialect, config.Seed, nil
	e.after.LockDir, e.after.Workspace = current.lockDir, cmp.Or(e.wanted.Workspace, e.before.Workspace, ".")
	if warning := e.document.Warning(); warning != nil {
		e.report("", Warning, warning.Error())
	}
	for _, section := range config.Sections {
		if err := e.section(section); err != nil {
			return result, err
		}
	}
	if err := e.hooks(config.Hooks); err != nil {
		return result, err
	}
	if err := e.settings(config); err != nil {
		return result, err
	}
	if e.dirty {
		// Entries known only by their commands are ours too, and so no part of the original.
		e.before.Dialect, e.before.Entries, e.before.Hooks = config.Dialect, e.owned, e.ownedHooks
		return edited(current, e.before, e.after, e.document.Bytes(), e.changes)
	}
	result.changes = e.changes
	if len(e.after.Entries)+len(e.after.Hooks)+len(e.after.Settings) > 0 || e.before.Agent != "" {
		result.record = &e.after
	}
	return result, nil
}

func (e *configEdit) report(item string, action Action, detail string) {
	if change := (Change{Item: item, Action: action, Detail: detail}); !slices.Contains(e.changes, change) {
		e.changes, e.dirty = append(e.changes, change), e.dirty || change.IsWrite()
	}
}

// pathIn returns the path of a key below a section, which may be the file itself.
func pathIn(section string, keys ...string) []string {
	if section == "" {
		return keys
	}
	return append([]string{section}, keys...)
}

func (e *configEdit) section(section agents.Section) error {
	servers, retired := e.wanted.Servers, e.wanted.Retired
	if section.IsLSP {
		servers, retired = e.wanted.LanguageServers, nil
	}
	var table configedit.Object
	switch found := e.document.Get(pathIn(section.Key)...).(type) {
	case configedit.Object:
		table = found
	case nil, configedit.Null:
	default:
		if !section.IsLSP {
			return e.document.At(section.Key).Errorf("%s should be a table of servers; the file is untouched", section.Key)
		}
		if len(servers) > 0 { // a switch, such as OpenCode's "lsp": false
			e.report("lsp", Kept, "your own setting")
		}
		return nil
	}
	names := slices.Collect(maps.Keys(servers))
	for _, field := range table {
		names = append(names, field.Key)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		server, isWanted := servers[name]
		found := slot{section: section, name: name, value: table.Get(name), isWanted: isWanted, isRetired: slices.Contains(retired, name)}
		if err := e.entry(found, server); err != nil {
			return err
		}
	}
	if table == nil && section.Key != "" && !slices.Contains(e.after.Tables, section.Key) && e.dirty {
		if _, added := e.document.Get(section.Key).(configedit.Object); added {
			e.after.Tables = append(slices.Clone(e.after.Tables), section.Key)
		}
	}
	return nil
}

// launch returns a server as this file should start it.
func (e *configEdit) launch(server agents.Server) agents.Server {
	args := make([]string, len(server.Args))
	for i, arg := range server.Args {
		args[i] = strings.ReplaceAll(arg, WorkspaceToken, e.after.Workspace)
	}
	paths := []string{server.Command}
	if !slices.Equal(args, server.Args) {
		paths = append(paths, e.after.Workspace)
	}
	server.Args = args
	return e.expands.Protect(server, paths...)
}

// withoutEntries removes our entries one by one, for a file that others have changed.
func withoutEntries(current file, mine record) (content []byte, items []string, err error) {
	if len(mine.Entries)+len(mine.Hooks)+len(mine.Settings)+len(mine.Tables) == 0 {
		return current.content, nil, nil
	}
	document, err := configedit.Parse(current.path, current.content, mine.Dialect)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; the file is untouched, mend it and try again", err)
	}
	for _, owned := range mine.Entries {
		path := pathIn(owned.Section, owned.Name)
		if found := document.Get(path...); found != nil && owned.owns(found) {
			if err := document.Delete(path...); err != nil {
				return nil, nil, err
			}
			items = append(items, owned.Item)
		}
	}
	for _, owned := range mine.Hooks {
		if wasThere, err := owned.remove(document, mine.Events); err != nil {
			return nil, nil, err
		} else if wasThere {
			items = append(items, owned.Item)
		}
	}
	for _, owned := range slices.Backward(mine.Settings) {
		if wasThere, err := owned.remove(document); err != nil {
			return nil, nil, err
		} else if wasThere && !slices.Contains(items, owned.Item) {
			items = append(items, owned.Item)
		}
	}
	for _, key := range mine.Tables {
		if table, ok := document.Get(key).(configedit.Object); ok && len(table) == 0 {
			if err := document.Delete(key); err != nil {
				return nil, nil, err
			}
		}
	}
	return document.Bytes(), items, nil
}
