package resolve

import (
	"slices"

	"rolekit/indexer/internal/graph"
)

// Lookup returns what a name means where it is written.
func (s *Session) Lookup(from Def, name string, space graph.Space) Value {
	key := lookup{from: from, name: name, space: space}
	if known, ok := s.lookups[key]; ok {
		return *known
	}
	// An import may name what it imports, so a lookup may come round to itself. The import then steps aside.
	result := s.rules.Lookup(s, from, name, space)
	if result.IsFound() {
		s.lookups[key] = &result
	}
	return result
}

// Lexical looks a name up in the scopes around a symbol. A type's members are not among them.
func (s *Session) Lexical(from Def, name string, space graph.Space) Value {
	for at := from; ; at = at.Parent() {
		if symbol := at.Symbol(); !symbol.Class.HasMembers() && !symbol.Flags.Has(graph.Holder) {
			if found := s.Within(at, name, space, false); found.IsFound() || at.Index == 0 {
				return found
			}
		}
	}
}

// Children returns the symbols of a name right inside another.
func (s *Session) Children(scope Def, name string, space graph.Space) (found []Def) {
	s.note(scope.File.key, name)
	for _, index := range scope.File.symbols[scopedName{scope.Index, name}] {
		if scope.File.Symbols[index].Space&space != 0 {
			found = append(found, Def{scope.File, index})
		}
	}
	return found
}

// Within returns what a name means in one scope: its symbols, else its imports, else its
// globs. From outside, only what is Visible counts. An import that leads nowhere is Missing.
func (s *Session) Within(scope Def, name string, space graph.Space, isOutside bool) Value {
	found := s.declared(scope, name, space, isOutside)
	if found.IsFound() {
		return found
	}
	for _, source := range s.globSources(scope, isOutside) {
		var member Value
		if source.Kind == Module {
			member = s.declared(source.Def, name, space, !source.isIntimate)
		} else if member = s.Member(scope, source.Value, name, space); len(member.Named) == 0 {
			continue
		}
		if member.IsFound() {
			return member
		}
	}
	return found
}

func (s *Session) declared(scope Def, name string, space graph.Space, isOutside bool) (result Value) {
	defs := s.Children(scope, name, space)
	if isOutside {
		defs = slices.DeleteFunc(defs, func(def Def) bool { return !def.Symbol().Flags.Has(graph.Visible) })
	}
	if len(defs) > 0 {
		return s.Meaning(defs, Value{})
	}
	for _, index := range scope.File.imports[scopedName{scope.Index, name}] {
		if imported := scope.File.Imports[index]; isSeen(imported, isOutside) {
			switch target := s.imported(scope.File, imported.Target, space); {
			case !target.IsFound():
			case !result.IsFound() || len(result.Named) == 0 && len(target.Named) > 0:
				result = target
			case target.Kind == Function && result.Kind == Function && !slices.Contains(result.Named, target.Named[0]):
				result.Named = slices.Concat(result.Named, target.Named) // under another build condition
			}
		}
	}
	return result
}

func isSeen(imported graph.Import, isOutside bool) bool {
	if isOutside {
		return imported.Flags.Has(graph.Visible)
	}
	return !imported.Flags.Has(graph.OutwardOnly)
}

// imported evaluates an import's target in the space that its user wants.
func (s *Session) imported(file *File, target *graph.Expr, space graph.Space) Value {
	key := lookup{expr: target, space: space}
	if known, ok := s.lookups[key]; ok {
		return *known
	}
	result := new(Value)
	if s.lookups[key] = result; s.depth < maxDepth {
		s.depth++
		*result = s.eval(file, target, space)
		s.depth--
	}
	return *result
}

type globKey struct {
	scope     Def
	isOutside bool
}

type globSource struct {
	Value
	isIntimate bool
}

// globSources returns the modules and types whose names a scope takes in, at any remove. Globs can form a cycle.
func (s *Session) globSources(scope Def, isOutside bool) []globSource {
	key := globKey{scope, isOutside}
	if known, ok := s.globs[key]; ok {
		return *known
	}
	sources, seen := new([]globSource), map[globKey]bool{key: true}
	s.globs[key] = sources
	for queue := []globKey{key}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		s.note(at.scope.File.key, needGlobs)
		for _, index := range at.scope.File.imports[scopedName{at.scope.Index, ""}] {
			glob := at.scope.File.Imports[index]
			if !isSeen(glob, at.isOutside) {
				continue
			}
			source := globSource{s.imported(at.scope.File, glob.Target, graph.Types), glob.Flags.Has(graph.Intimate)}
			switch next := (globKey{source.Def, !source.isIntimate}); {
			case source.Kind == Module && !seen[next]:
				seen[next], queue = true, append(queue, next)
				fallthrough
			case source.Kind == Type || source.Kind == Package:
				*sources = append(*sources, source)
			}
		}
	}
	return *sources
}

// GlobTargets returns what a scope's own glob imports name.
func (s *Session) GlobTargets(scope Def) (targets []Value) {
	for _, source := range s.globSources(scope, false) {
		targets = append(targets, source.Value)
	}
	return targets
}
