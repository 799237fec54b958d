// Package graph is the model that extraction, resolution, the store and queries share.
package graph

// File is what one source file or manifest says, with no other file looked at.
type File struct {
	Path     string
	Language string
	Symbols  []Symbol // Symbols[0] is the file itself, and a parent comes before its children
	Imports  []Import
	Shares   []Share
	Manifest Manifest
	Sites    []Site
	// Details are by the index of their symbol. Resolution needs none.
	Details []Detail
	// Extents are by that index too. They are not stored.
	Extents []Extent
	// Trouble says why the file may have more symbols than were found.
	Trouble string
}

// Symbol is what resolution knows of a definition.
type Symbol struct {
	Key    Key
	Name   string
	Class  Class
	Flags  Flags
	Space  Space
	Parent int32
	// Overload tells it from others of its name. Those that agree are one thing under several build conditions.
	Overload string
	// Type is what a function returns, a variable holds, an alias names or a module's body is.
	Type *Expr
	// Owner is the type that an impl block or a method outside a class belongs to.
	Owner    *Expr
	Bases    []*Expr
	Generics []*Expr
	// Params are the types that a function accepts, in languages with overloads, or with closures that take their types from there. Required of them must be given.
	Params   []*Expr
	Required int32
}

// Detail is what people are shown of a definition, and what tells its versions apart.
type Detail struct {
	Kind           string // the language's own word: fn, struct, trait
	Local          string // its qualified name within the file
	Line, EndLine  int
	Depth          int
	Signature, Doc string
	Print
}

// Print identifies a definition's own code, without that of the definitions inside it.
type Print struct {
	Text   uint64 // of its bytes
	Shape  uint64 // of its tokens, so layout and comments do not count
	Tokens Tokens
}

// Import brings a name, or with an empty Alias all of a module's names, into a scope.
type Import struct {
	Scope  int32
	Alias  string
	Target *Expr
	// Flags may hold Visible and Public, as a symbol's do, and OutwardOnly and Intimate.
	Flags Flags
}

// Share lists a symbol in a table that spans files, such as a Go package or the impl blocks of a type.
type Share struct {
	Group, Name string
	Symbol      int32
}

// Site is a place that uses a name.
type Site struct {
	Kind EdgeKind
	From int32 // the symbol around it
	Line int32
	// Offset is that of its name in the text, or Nowhere. It is not stored.
	Offset int32
	Expr   *Expr
}

// Nowhere is the Offset of a site that no compiler can be asked about.
const Nowhere int32 = -1

// Extent is where a definition is in its text: from after its doc comment to its end, and its name.
type Extent struct{ Start, End, Name int32 }

// Manifest is what a project's file says about names.
type Manifest struct {
	Name     string
	Settings []Setting
}

// Setting is one entry of a manifest, such as a dependency or a path mapping.
type Setting struct{ Table, Name, Value string }

// Add appends a setting that has a value.
func (m *Manifest) Add(table, name, value string) {
	if value != "" {
		m.Settings = append(m.Settings, Setting{table, name, value})
	}
}

// Table returns the settings of one table, in order.
func (m *Manifest) Table(table string) (settings []Setting) {
	for _, setting := range m.Settings {
		if setting.Table == table {
			settings = append(settings, setting)
		}
	}
	return settings
}

// Get returns the first value of a setting.
func (m *Manifest) Get(table, name string) string {
	for _, setting := range m.Settings {
		if setting.Table == table && setting.Name == name {
			return setting.Value
		}
	}
	return ""
}
