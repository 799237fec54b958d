package registrar

import (
	"fmt"
	"slices"

	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/configedit"
)

// settingEntry is one setting that we wrote. It is ours for as long as it has the value that we gave it.
type settingEntry struct {
	Item     string   `json:"item"`
	Path     []string `json:"path"`
	Value    string   `json:"value"`
	IsMember bool     `json:"is_member,omitempty"`
	// Found counts the keys of Path that were there before. The tables below them go when they are empty.
	Found int `json:"found"`
}

func (w Wanted) settings(config agents.Config) []agents.Setting {
	if config.Settings == nil {
		return nil
	}
	return config.Settings(agents.Wishes{Servers: w.Servers, Plugins: w.Plugins, Marketplaces: w.Marketplaces})
}

func entryFor(setting agents.Setting) settingEntry {
	return settingEntry{Item: setting.Item, Path: setting.Path, Value: fmt.Sprint(setting.Value), IsMember: setting.IsMember}
}

func (s settingEntry) is(other settingEntry) bool {
	return slices.Equal(s.Path, other.Path) && s.Value == other.Value
}

// find returns the path of the value, or nil if it is not there.
func (s settingEntry) find(document configedit.Document) []string {
	found := document.Get(s.Path...)
	if !s.IsMember && found != nil && fmt.Sprint(found) == s.Value {
		return s.Path
	}
	members, _ := found.(configedit.List)
	if i := slices.Index(members, s.Value); s.IsMember && i >= 0 {
		return append(slices.Clone(s.Path), configedit.Index(i))
	}
	return nil
}

func (s settingEntry) remove(document configedit.Document) (wasThere bool, err error) {
	path := s.find(document)
	if path == nil {
		return false, nil
	}
	err = document.Delete(path...)
	for path = path[:len(path)-1]; err == nil && len(path) > s.Found; path = path[:len(path)-1] {
		if left := document.Get(path...); isEmptyList(left) || configedit.Equal(left, configedit.Object{}) {
			err = document.Delete(path...)
		}
	}
	return true, err
}

// settings adds those that the file lacks. A value of the user's own stays.
func (e *configEdit) settings(config agents.Config) error {
	var wanted []agents.Setting
	if e.after.Settings = nil; e.isPreferred {
		wanted = e.wanted.settings(config)
	}
	for _, old := range slices.Backward(e.before.Settings) {
		if slices.ContainsFunc(wanted, func(setting agents.Setting) bool { return old.is(entryFor(setting)) }) {
			continue
		}
		if wasThere, err := old.remove(e.document); err != nil {
			return err
		} else if wasThere {
			e.report(old.Item, Removed, "it has left the role")
		}
	}
	for _, setting := range wanted {
		if err := e.setting(setting); err != nil {
			return err
		}
	}
	return nil
}

func (e *configEdit) setting(setting agents.Setting) error {
	mine, path := entryFor(setting), setting.Path
	if mine.find(e.document) != nil {
		if i := slices.IndexFunc(e.before.Settings, mine.is); i >= 0 {
			e.after.Settings = append(e.after.Settings, e.before.Settings[i])
		}
		e.report(mine.Item, Unchanged, "")
		return nil
	}
	for mine.Found < len(path) && e.document.Get(path[:mine.Found+1]...) != nil {
		mine.Found++
	}
	deepest := e.document.Get(path[:mine.Found]...)
	members, isList := deepest.(configedit.List)
	_, isTable := deepest.(configedit.Object)
	isThere := mine.Found == len(path)
	if isThere && (!mine.IsMember || !isList) || !isThere && mine.Found > 0 && !isTable {
		e.report(mine.Item, Kept, "your own setting")
		return nil
	}
	if mine.IsMember {
		path = append(slices.Clone(path), configedit.Index(len(members)))
	}
	// A table that we made for another setting goes with the last one to leave it.
	for _, other := range slices.Concat(e.before.Settings, e.after.Settings) {
		if other.Found < mine.Found && slices.Equal(other.Path[:min(other.Found+1, len(other.Path))], mine.Path[:other.Found+1]) {
			mine.Found = other.Found
		}
	}
	e.after.Settings = append(e.after.Settings, mine)
	e.report(mine.Item, Added, "")
	return e.document.Set(setting.Value, path...)
}
