// Package agents knows where each agent runtime reads its guidance and servers, and in what shape.
package agents

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rolekit/provision/internal/configedit"
)

// All returns the runtimes by name.
func All() map[string]Runtime {
	return map[string]Runtime{
		"amp":      amp,
		"claude":   claude,
		"codex":    codex,
		"copilot":  copilot,
		"cursor":   cursor,
		"gemini":   gemini,
		"grok":     grok,
		"kimi":     kimi,
		"opencode": opencode,
	}
}

// Names returns the runtimes' names in order.
func Names() []string { return slices.Sorted(maps.Keys(All())) }

// Runtime says where an agent's files are in a home.
type Runtime func(Home) Layout

// Home is a home folder, and the variables that move a runtime's files out of it.
type Home struct {
	Dir    string
	Getenv func(string) string // nil to ignore the variables
}

// FindHome returns dir as a Home, or for "" the user's own.
func FindHome(dir string) (home Home, err error) {
	if dir == "" {
		if dir, err = os.UserHomeDir(); err != nil {
			return home, fmt.Errorf("%w; pass --home", err)
		}
		home.Getenv = os.Getenv
	}
	home.Dir, err = filepath.Abs(dir)
	return home, err
}

// moved returns the path in a variable, if it is set.
func (h Home) moved(variable string) string {
	if h.Getenv == nil || h.Getenv(variable) == "" {
		return ""
	}
	path, _ := filepath.Abs(h.Getenv(variable))
	return path
}

// dir returns a runtime's folder: where a variable says, else the usual one.
func (h Home) dir(variable, usual string) string {
	return cmp.Or(h.moved(variable), filepath.Join(h.Dir, usual))
}

// Layout is one runtime's files.
type Layout struct {
	Guidance string // empty if the runtime reads no global file
	Skills   string // a folder with one for each skill
	Configs  []Config
	Expands  Expansion
	// Allows and Denies say which lists of a server's tools the runtime can enforce.
	Allows, Denies bool
}

// Config is a file that holds servers.
type Config struct {
	// Paths are the names that the runtime reads, the one it prefers first. New is the one to create.
	Paths    []string
	New      string
	Dialect  configedit.Dialect
	Sections []Section
	// Hooks is the key of its table from events to hooks, if it has one.
	Hooks string
	// Settings returns the values that belong elsewhere in the file than a server's entry.
	Settings func(Wishes) []Setting
	// Seed is what a new file starts with.
	Seed string
	// LockDir says that the runtime holds the folder PATH.lock while it rewrites the file.
	LockDir bool
}

// Path returns the file to edit, and the others that the runtime also reads.
func (c Config) Path() (edited string, others []string) {
	existing := slices.DeleteFunc(slices.Clone(c.Paths), func(path string) bool {
		_, err := os.Lstat(path)
		return err != nil
	})
	if len(existing) == 0 {
		return cmp.Or(c.New, c.Paths[0]), nil
	}
	return existing[0], existing[1:]
}

// Section is the table of a config that maps names to servers.
type Section struct {
	Key   string // empty if the file itself is the table
	IsLSP bool
	// Entry returns the keys that rolekit keeps right, or nil if the runtime cannot be told of the server.
	Entry func(Server) configedit.Object
	// Initial are keys that are written once, and are then the user's to change.
	Initial configedit.Object
}

// Server is a program to register, or else a URL.
type Server struct {
	Command     string
	Args        []string
	Env         map[string]string
	Language    string
	Extensions  []string
	Allow, Deny []string
	URL         string
	// Bearer and the values of Headers are the names of variables.
	Bearer  string
	Headers map[string]string
}

func field(key string, value configedit.Value) configedit.Field {
	return configedit.Field{Key: key, Value: value}
}

// commandEntry is the shape that most runtimes share.
func commandEntry(s Server) configedit.Object {
	return withEnv(s, "env", field("command", configedit.String(s.Command)), field("args", configedit.List(s.Args)))
}

func withEnv(s Server, key string, fields ...configedit.Field) configedit.Object {
	return append(fields, table(key, s.Env)...)
}

// table returns one field, or none for an empty map.
func table(key string, values map[string]string) configedit.Object {
	var members configedit.Object
	for _, name := range slices.Sorted(maps.Keys(values)) {
		members = append(members, field(name, configedit.String(values[name])))
	}
	if len(members) == 0 {
		return nil
	}
	return configedit.Object{field(key, members)}
}

// languageEntry is commandEntry with a map from extension to language, under key.
func languageEntry(key string) func(Server) configedit.Object {
	return func(s Server) configedit.Object {
		var languages configedit.Object
		for _, extension := range s.Extensions {
			languages = append(languages, field(extension, configedit.String(s.Language)))
		}
		return append(commandEntry(s), field(key, languages))
	}
}
