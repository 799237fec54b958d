package registrar

import (
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/quote"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/configedit"
)

// slot is one name in a section: what is there now, and whether the role wants it.
type slot struct {
	section             agents.Section
	name                string
	value               configedit.Value
	isWanted, isRetired bool
}

func (s slot) item() string {
	if s.section.IsLSP {
		return "lsp " + s.name
	}
	return "mcp " + s.name
}

func (s slot) path(keys ...string) []string {
	return pathIn(s.section.Key, append([]string{s.name}, keys...)...)
}

// newEntry is an entry as it is first written.
func (s slot) newEntry(wanted configedit.Object) configedit.Object {
	initial := slices.DeleteFunc(slices.Clone(s.section.Initial), func(field configedit.Field) bool { return wanted.Get(field.Key) != nil })
	return append(initial, wanted...)
}

// commandOf returns the program that an entry runs, or else its URL.
func commandOf(value configedit.Value) string {
	object, _ := value.(configedit.Object)
	switch command := object.Get("command").(type) {
	case configedit.String:
		return string(command)
	case configedit.List:
		if len(command) > 0 {
			return command[0]
		}
	}
	address, _ := object.Get("url").(configedit.String)
	return string(address)
}

// owns reports whether an entry that we wrote is still ours. One that now runs another, working program is the user's.
func (e entry) owns(value configedit.Value) bool {
	command := commandOf(value)
	return command == e.Command || filepath.IsAbs(command) && !exists(command)
}

// claim returns our record of the slot's entry, if that is ours.
func (e *configEdit) claim(found slot) (mine entry, isOurs bool) {
	mine = entry{Section: found.section.Key, Name: found.name, Item: found.item(), Command: commandOf(found.value)}
	i := slices.IndexFunc(e.before.Entries, func(owned entry) bool { return owned.Item == mine.Item })
	if i >= 0 {
		mine.Keys, isOurs = e.before.Entries[i].Keys, e.before.Entries[i].owns(found.value)
	}
	// The config may have outlived the ledger, as a mounted folder does a container.
	// But a user may also run one of our commands under a name of their own.
	runsOurs := filepath.Dir(mine.Command) == e.commands
	return mine, found.value != nil && (isOurs || runsOurs && (found.isWanted || !exists(mine.Command)))
}

func (e *configEdit) entry(found slot, server agents.Server) error {
	var wanted configedit.Object
	if found.isWanted {
		wanted = found.section.Entry(e.launch(server))
	}
	mine, isOurs := e.claim(found)
	// A remote server runs no command of ours, so without a record only our very entry is ours.
	if isOurs = isOurs || server.URL != "" && configedit.Equal(found.value, found.newEntry(wanted)); isOurs {
		e.owned = append(e.owned, mine)
	}
	shadowed := e.elsewhere[found.item()]
	switch isUsers := found.value != nil && !isOurs; {
	case found.isRetired:
		e.report(found.item(), Removed, "the role has retired it")
		return e.document.Delete(found.path()...)
	case isUsers && !e.isPreferred:
		e.elsewhere[found.item()] = e.path
	case isUsers && found.isWanted:
		e.report(found.item(), Kept, "your own entry has this name; remove it to get the role's")
	case isOurs && !found.isWanted:
		e.report(found.item(), Removed, "it has left the role")
		return e.document.Delete(found.path()...)
	case isOurs && (!e.isPreferred || shadowed != ""):
		e.report(found.item(), Removed, "another of the runtime's files holds it")
		return e.document.Delete(found.path()...)
	case !found.isWanted || !e.isPreferred:
	case shadowed != "":
		e.report(found.item(), Kept, "your own entry in "+shadowed+" has this name; remove it to get the role's")
	case wanted == nil:
		e.report(found.item(), Skipped, "this runtime cannot take a header from a variable")
		if isOurs {
			e.report(found.item(), Removed, "its login has changed")
			return e.document.Delete(found.path()...)
		}
	case server.URL == "" && !exists(server.Command):
		if e.report(found.item(), Skipped, server.Command+" is missing; install the role again"); isOurs {
			e.after.Entries = append(e.after.Entries, mine)
		}
	default:
		return e.write(found, mine, wanted)
	}
	return nil
}

// write adds the entry, or sets those of our keys that differ. The user's keys in it stay.
func (e *configEdit) write(found slot, mine entry, wanted configedit.Object) error {
	earlier := mine.Keys
	mine.Command, mine.Keys = commandOf(wanted), leafKeys(wanted)
	e.after.Entries = append(e.after.Entries, mine)
	if found.value == nil {
		e.report(found.item(), Added, "")
		return e.document.Set(found.newEntry(wanted), found.path()...)
	}
	var repaired []string
	for _, key := range slices.Concat(mine.Keys, earlier) {
		value := valueAt(wanted, key)
		if len(key) == 0 || configedit.Equal(valueAt(found.value, key), value) || slices.Contains(repaired, quote.TOMLKey(key...)) {
			continue
		}
		repaired = append(repaired, quote.TOMLKey(key...))
		var err error
		if value == nil {
			err = e.document.Delete(found.path(key...)...)
		} else {
			err = e.document.Set(value, found.path(key...)...)
		}
		if err != nil {
			return err
		}
	}
	if len(repaired) > 0 {
		e.report(found.item(), Repaired, strings.Join(repaired, ", "))
	} else {
		e.report(found.item(), Unchanged, "")
	}
	return nil
}

func leafKeys(object configedit.Object) (keys [][]string) {
	for _, field := range object {
		inner, isObject := field.Value.(configedit.Object)
		if !isObject {
			keys = append(keys, []string{field.Key})
		}
		for _, key := range leafKeys(inner) {
			keys = append(keys, append([]string{field.Key}, key...))
		}
	}
	return keys
}

func valueAt(value configedit.Value, key []string) configedit.Value {
	for _, part := range key {
		object, _ := value.(configedit.Object)
		value = object.Get(part)
	}
	return value
}
