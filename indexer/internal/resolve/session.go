package resolve

import (
	"maps"
	"path"
	"slices"

	"rolekit/indexer/internal/graph"
)

// Rules are what languages differ in. They see other files only through the Session.
type Rules interface {
	// Place returns the qualified name that a file's symbols start with, and its project's manifest, if any.
	Place(s *Session, file *File) (prefix string, project *File)
	// Lookup returns what a name means where it is written.
	Lookup(s *Session, from Def, name string, space graph.Space) Value
	// Open returns the module that an import's specifier names.
	Open(s *Session, from Def, specifier string) Value
	// InModule returns a member of a Module or Package.
	InModule(s *Session, module Value, name string, space graph.Space) Value
	// Attached returns the members of a type that are declared outside it.
	Attached(s *Session, owner Def, name string) []Def
	// Beyond returns a member that no declaration of the receiver's type has: an extension, or a built-in one.
	// It returns Missing for one that may be in the workspace even though the type is not.
	Beyond(s *Session, from Def, receiver Value, name string, space graph.Space) Value
	// Derive takes something out of a built-in container.
	Derive(s *Session, of Value, way string) Value
	// Implied returns the supertypes of a type that its own declaration does not name.
	Implied(s *Session, owner Def) []Value
	// Constructors returns the functions that may run when a type is called.
	Constructors(s *Session, of Value) []Def
	// Whole returns the declaration that stands for all the parts of a type.
	Whole(s *Session, part Def) Def
}

// Defaults are the Rules of a language that declares all of a type in one place.
type Defaults struct{}

// Attached finds nothing.
func (Defaults) Attached(*Session, Def, string) []Def { return nil }

// Implied finds nothing.
func (Defaults) Implied(*Session, Def) []Value { return nil }

// Constructors finds none.
func (Defaults) Constructors(*Session, Value) []Def { return nil }

// Whole returns the part.
func (Defaults) Whole(_ *Session, part Def) Def { return part }

// Session resolves one file. It shares nothing with other sessions but the World,
// so the order in which files are resolved cannot change an answer.
type Session struct {
	*World
	// Subject is the file that is being resolved.
	Subject *File
	rules   Rules
	needs   map[Need]struct{}
	depth   int

	values  map[*graph.Expr]*Value
	lookups map[lookup]*Value
	globs   map[globKey]*[]globSource
	facts   map[Fact]Value
	lists   map[Fact][]Value
}

func (w *World) newSession(rules Rules) (s *Session) {
	select {
	case s = <-w.idle:
	default:
		s = &Session{
			World: w, needs: map[Need]struct{}{}, values: map[*graph.Expr]*Value{}, lookups: map[lookup]*Value{},
			globs: map[globKey]*[]globSource{}, facts: map[Fact]Value{}, lists: map[Fact][]Value{},
		}
	}
	s.rules, s.depth = rules, 0
	return s
}

// recycle saves the next session from growing its tables, unless they are so large that clearing them costs more.
func (s *Session) recycle() {
	const largest = 10_000
	if len(s.values) < largest {
		clear(s.needs)
		clear(s.values)
		clear(s.lookups)
		clear(s.globs)
		clear(s.facts)
		clear(s.lists)
		select {
		case s.idle <- s:
		default:
		}
	}
}

type lookup struct {
	from  Def
	name  string
	space graph.Space
	expr  *graph.Expr // of an import
}

func (s *Session) note(place graph.Key, name string) { s.needs[needOf(place, name)] = struct{}{} }

// File returns an indexed file, or nil.
func (s *Session) File(path string) *File {
	s.note(graph.FileKey(path), needPresence)
	return s.file(path)
}

// Above returns the nearest file with one of some names, in a folder or those around it.
func (s *Session) Above(dir string, names ...string) *File {
	for ; ; dir = path.Dir(dir) {
		for _, name := range names {
			if file := s.File(path.Join(dir, name)); file != nil {
				return file
			}
		}
		if dir == path.Dir(dir) {
			return nil
		}
	}
}

// Imports returns all of a file's imports.
func (s *Session) Imports(file *File) []graph.Import {
	s.note(file.key, needNames)
	return file.Imports
}

// Shared returns the symbols that are listed under a name in a group. The slice is not the caller's to change.
func (s *Session) Shared(group, name string) []Def {
	key := graph.GroupKey(group)
	s.note(key, name)
	return slices.Clip(s.group(group, key).table()[name])
}

// SharedNames returns the names in a group, in order.
func (s *Session) SharedNames(group string) []string {
	key := graph.GroupKey(group)
	s.note(key, needNames)
	return slices.Sorted(maps.Keys(s.group(group, key).table()))
}

// HasGroup reports whether any file shares something in a group.
func (s *Session) HasGroup(group string) bool {
	key := graph.GroupKey(group)
	s.note(key, needPresence)
	return len(s.group(group, key).paths()) > 0
}

// Fact names something that a language works out about a symbol.
type Fact struct {
	Of   Def
	Name string
}

// Once works a fact out once. While it does so, the fact is Unknown, which ends a cycle.
func (s *Session) Once(fact Fact, work func() Value) Value {
	value, ok := s.facts[fact]
	if !ok {
		s.facts[fact] = Value{}
		value = work()
		s.facts[fact] = value
	}
	return value
}

// OnceList is Once for a list.
func (s *Session) OnceList(fact Fact, work func() []Value) []Value {
	list, ok := s.lists[fact]
	if !ok {
		s.lists[fact] = nil
		list = slices.Clip(work())
		s.lists[fact] = list
	}
	return list
}
