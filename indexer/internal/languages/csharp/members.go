package csharp

import (
	"path"
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/resolve"
)

const (
	sequences = "[] Collection HashSet IAsyncEnumerable ICollection IEnumerable IList IQueryable IReadOnlyCollection IReadOnlyList ISet ImmutableArray LinkedList List Queue ReadOnlySpan Span Stack"
	tables    = "ConcurrentDictionary Dictionary IDictionary IReadOnlyDictionary SortedDictionary"
)

// parts returns all declarations of a type.
func parts(s *resolve.Session, part resolve.Def) []resolve.Def {
	symbol := part.Symbol()
	if !symbol.Flags.Has(graph.Partial) {
		return []resolve.Def{part}
	}
	return slices.DeleteFunc(slices.Clone(s.Shared(typeGroup+symbol.Name, qualified(part.Parent()))), func(other resolve.Def) bool {
		return other != part && (!other.Symbol().Flags.Has(graph.Partial) || other.Symbol().Overload != symbol.Overload || projectOf(s, other.File) != projectOf(s, part.File))
	})
}

// Whole prefers the part in the file that is named after the type.
func (rules) Whole(s *resolve.Session, part resolve.Def) resolve.Def {
	if !part.Symbol().Flags.Has(graph.Partial) {
		return part
	}
	all := append(parts(s, part), part)
	return all[max(slices.IndexFunc(all, func(def resolve.Def) bool { return path.Base(def.File.Path) == def.Symbol().Name+".cs" }), 0)]
}

func (rules) Attached(s *resolve.Session, owner resolve.Def, name string) (members []resolve.Def) {
	for _, part := range parts(s, owner) {
		if part != owner {
			members = append(members, s.Children(part, name, graph.AnySpace|graph.Unseen)...)
		}
	}
	return members
}

// Implied returns the bases that a partial type's other parts name.
func (rules) Implied(s *resolve.Session, owner resolve.Def) (bases []resolve.Value) {
	for _, part := range parts(s, owner) {
		for _, base := range part.Symbol().Bases {
			if part != owner {
				bases = append(bases, s.Eval(part.File, base))
			}
		}
	}
	return bases
}

func (rules) Constructors(s *resolve.Session, of resolve.Value) []resolve.Def {
	if of.Kind != resolve.Type {
		return nil
	}
	return s.Own(of.Def, of.Def.Symbol().Name, graph.Unseen)
}

// Beyond tries the extension methods in scope, and then what collections have.
func (rules) Beyond(s *resolve.Session, from resolve.Def, receiver resolve.Value, name string, _ graph.Space) resolve.Value {
	if receiver.IsInstance && s.HasGroup(extensionGroup+name) {
		var found []resolve.Def
		for _, namespace := range namespacesInScope(s, from) {
			for _, extension := range inSight(s, s.Shared(extensionGroup+name, namespace)) {
				if extends(s, extension, receiver) {
					found = append(found, extension)
				}
			}
		}
		// It may also extend a supertype of an outside type, which cannot be known.
		return s.Meaning(found, receiver).Or(resolve.Value{Kind: resolve.Missing})
	}
	switch isSequence := language.OneOf(receiver.Name, sequences); {
	case receiver.Kind != resolve.Foreign:
		if language.OneOf(name, "Equals GetHashCode GetType HasFlag ToString") {
			return resolve.Value{Kind: resolve.Opaque}
		}
	case isSequence && language.OneOf(name, "Dequeue ElementAt Find First FirstOrDefault Last LastOrDefault Peek Pop Single SingleOrDefault"):
		return resolve.Giving(receiver.Arg(0))
	case isSequence && language.OneOf(name, "Concat Distinct OrderBy OrderByDescending Reverse Skip Take ThenBy ToArray ToList Where"):
		return resolve.Giving(receiver)
	case language.OneOf(receiver.Name, tables) && name == "Values":
		return outside(resolve.Holding(graph.List, receiver.Arg(1)))
	case name == "Result" && receiver.Name == "Task", name == "Value" && language.OneOf(receiver.Name, "KeyValuePair Lazy Nullable"):
		return outside(receiver.Arg(-1))
	case name == "ConfigureAwait":
		return resolve.Giving(receiver)
	}
	return resolve.Value{}
}

func outside(v resolve.Value) resolve.Value {
	v.IsOutside = true
	return v
}

func extends(s *resolve.Session, extension resolve.Def, receiver resolve.Value) bool {
	extended := s.Eval(extension.File, extension.Symbol().Params[0])
	return extended.Kind == resolve.Param || extended.Name == "object" || slices.ContainsFunc(s.Lineage(receiver), func(t resolve.Value) bool {
		isSame := t.Kind == extended.Kind && t.Def == extended.Def && t.Name == extended.Name
		return t.Kind != resolve.Unknown && isSame || extended.Name == "IEnumerable" && language.OneOf(t.Name, sequences)
	})
}

func (rules) Derive(_ *resolve.Session, of resolve.Value, way string) resolve.Value {
	switch {
	case of.Kind != resolve.Foreign:
	case way == graph.ByAwait && (of.Name == "Task" || of.Name == "ValueTask"), way != graph.ByAwait && language.OneOf(of.Name, sequences):
		return of.Arg(0)
	case language.OneOf(of.Name, tables) && way == graph.ByIndex:
		return of.Arg(1)
	case language.OneOf(of.Name, tables):
		return resolve.Holding("KeyValuePair", of.Arg(0), of.Arg(1))
	}
	return resolve.Value{}
}
