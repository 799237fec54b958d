package registrar

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/configedit"
)

// hookEntry is one hook that we wrote. It is known by its command; its matcher and timeout are the user's to change.
type hookEntry struct {
	Table   string `json:"table"`
	Event   string `json:"event"`
	Item    string `json:"item"`
	Command string `json:"command"`
	// Terms are the matcher and timeout that a role declared. When the role changes them, the hook is written anew.
	Terms string `json:"terms,omitempty"`
}

func termsOf(hook agents.Hook) string {
	if hook.Line == "" {
		return ""
	}
	return fmt.Sprintf("%q %d", hook.Matcher, hook.Timeout)
}

// find returns the path of the first hook of the event whose command is accepted, or nil.
func (h hookEntry) find(document configedit.Document, accepts func(command string) bool) []string {
	groups, _ := document.Get(h.Table, h.Event).(configedit.Array)
	for i, group := range groups {
		handlers, _ := valueAt(group, []string{"hooks"}).(configedit.Array)
		if j := slices.IndexFunc(handlers, func(handler configedit.Value) bool { return accepts(commandOf(handler)) }); j >= 0 {
			return []string{h.Table, h.Event, configedit.Index(i), "hooks", configedit.Index(j)}
		}
	}
	return nil
}

func (h hookEntry) runs(command string) bool { return command != "" && command == h.Command }

func isEmptyList(value configedit.Value) bool { return configedit.Equal(value, configedit.List{}) }

// remove takes the hook out, then its group if that is empty, and then its event if we added that.
func (h hookEntry) remove(document configedit.Document, addedEvents []string) (wasThere bool, err error) {
	path := h.find(document, h.runs)
	if path == nil {
		return false, nil
	}
	if err = document.Delete(path...); err == nil && isEmptyList(document.Get(path[:4]...)) {
		err = document.Delete(path[:3]...)
	}
	if err == nil && slices.Contains(addedEvents, h.Event) && isEmptyList(document.Get(path[:2]...)) {
		err = document.Delete(path[:2]...)
	}
	return true, err
}

// hooks adds ours after the user's own, which stay as they are.
func (e *configEdit) hooks(table string) error {
	if e.after.Hooks = nil; table == "" {
		return nil
	}
	for _, old := range e.before.Hooks {
		e.ownedHooks = append(e.ownedHooks, old)
		if slices.ContainsFunc(e.wanted.Hooks, func(hook agents.Hook) bool {
			return "hook "+hook.Name == old.Item && hook.Event == old.Event && termsOf(hook) == old.Terms
		}) {
			continue
		}
		if wasThere, err := old.remove(e.document, e.before.Events); err != nil {
			return err
		} else if wasThere {
			e.report(old.Item, Removed, "it has left the role")
		}
	}
	for _, hook := range e.wanted.Hooks {
		if err := e.hook(table, hook); err != nil {
			return err
		}
	}
	return nil
}

func (e *configEdit) hook(table string, hook agents.Hook) error {
	mine := hookEntry{Table: table, Event: hook.Event, Item: "hook " + hook.Name, Command: hook.Command(), Terms: termsOf(hook)}
	if mine.find(e.document, mine.runs) != nil {
		e.ownedHooks, e.after.Hooks = append(e.ownedHooks, mine), append(e.after.Hooks, mine)
		e.report(mine.Item, Unchanged, "")
		return nil
	}
	var earlier hookEntry
	if i := slices.IndexFunc(e.before.Hooks, func(old hookEntry) bool { return old.Item == mine.Item }); i >= 0 {
		earlier = e.before.Hooks[i]
	}
	isAlike := func(command string) bool {
		return hook.Program != "" && strings.Contains(command, filepath.Base(hook.Program)) && strings.Contains(command, " hook "+hook.Name)
	}
	var err error
	switch outdated := mine.find(e.document, earlier.runs); {
	case outdated != nil:
		e.report(mine.Item, Repaired, "command")
		err = e.document.Set(configedit.String(mine.Command), append(outdated, "command")...)
	case mine.find(e.document, isAlike) != nil:
		e.report(mine.Item, Kept, "your own hook runs it")
		return nil
	case hook.Program != "" && !exists(hook.Program):
		e.report(mine.Item, Skipped, hook.Program+" is missing; install the role again")
		return nil
	default:
		e.report(mine.Item, Added, "")
		err = e.appendHook(mine, hook.Group())
	}
	e.after.Hooks = append(e.after.Hooks, mine)
	return err
}

func (e *configEdit) appendHook(mine hookEntry, group configedit.Object) error {
	switch e.document.Get(mine.Table).(type) {
	case nil:
		e.after.Tables = append(slices.Clone(e.after.Tables), mine.Table)
	case configedit.Object, configedit.Null:
	default:
		return e.document.At(mine.Table).Errorf("%s should be a table of events; the file is untouched", mine.Table)
	}
	found := e.document.Get(mine.Table, mine.Event)
	groups, isList := found.(configedit.Array)
	if found == nil {
		e.after.Events = append(slices.Clone(e.after.Events), mine.Event)
	} else if !isList && !isEmptyList(found) && !configedit.Equal(found, configedit.Null{}) {
		return e.document.At(mine.Table, mine.Event).Errorf("%s should be a list of hooks; the file is untouched", mine.Event)
	}
	return e.document.Set(group, mine.Table, mine.Event, configedit.Index(len(groups)))
}
