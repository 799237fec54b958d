package resolve

import (
	"slices"

	"rolekit/indexer/internal/graph"
)

// defsOf finds a verdict's targets, and notes them as needs. ok is false if one is gone.
func (s *Session) defsOf(verdict graph.Verdict) (defs []Def, ok bool) {
	for _, target := range verdict.Targets {
		file := s.File(target.Path)
		if file == nil {
			return nil, false
		}
		s.note(file.key, target.Name)
		index, ok := file.byKey()[target.Key]
		if !ok {
			return nil, false
		}
		defs = append(defs, Def{file, index})
	}
	return defs, true
}

// judgedSite adds the edges that a compiler gives a site, in place of the guessed ones.
func (l *linker) judgedSite(site graph.Site, verdict graph.Verdict) {
	mark := len(l.edges)
	l.site(site)
	targets, ok := l.defsOf(verdict)
	isImport := site.Kind == graph.Imports || site.Kind == graph.Reexports
	if kind := l.Eval(l.Subject, site.Expr).Kind; !ok || len(targets) == 0 && isImport || site.Kind != graph.Calls && (kind == Module || kind == Package) {
		return // compilers differ in what they take for the place of a module
	}
	guesses := slices.Clone(l.edges[mark:])
	l.edges = l.edges[:mark]
	l.linkAll(site, targets)
	l.confirm(mark)

	confirmed := l.edges[mark:]
	isConfirmed := func(guess graph.Edge) bool {
		return slices.ContainsFunc(confirmed, func(e graph.Edge) bool { return e.Target == guess.Target })
	}
	isByPath := func(guess graph.Edge) bool { return guess.Confidence == graph.Certain }
	switch name := site.Expr.HeadName(); {
	case slices.ContainsFunc(guesses, func(guess graph.Edge) bool { return guess.Kind == site.Kind && isConfirmed(guess) }):
		// The others are its variants under build conditions that the compiler did not try.
		l.edges = append(l.edges, slices.DeleteFunc(guesses, isConfirmed)...)
	case len(targets) > 0 || len(guesses) == 0 || name == "":
	case !verdict.IsOutside || slices.ContainsFunc(guesses, isByPath):
		// A value with no node may hold any function of that name, and a path may lead elsewhere in another build.
		l.add(site, graph.NameKey(name), graph.Unresolved)
	}
}

func (l *linker) linkAll(site graph.Site, targets []Def) {
	isConstructor := func(def Def) bool { return def.Symbol().Class == graph.Constructor }
	if i := slices.IndexFunc(targets, isConstructor); i >= 0 && site.Kind == graph.Calls {
		constructor := targets[i]
		l.link(site, constructor, Value{})
		site.Kind, targets = graph.References, slices.DeleteFunc(targets, isConstructor)
		if len(targets) == 0 && (constructor.Symbol().Space == graph.Unseen || constructor.Symbol().Name != site.Expr.HeadName()) {
			targets = []Def{constructor.Parent()} // the site names its class
		}
	}
	for _, target := range targets {
		meaning := l.Meaning([]Def{target}, Value{})
		if l.link(site, target, meaning); site.Kind == graph.Inherits {
			l.bases[site.From] = append(l.bases[site.From], meaning)
		}
	}
}

// judgedSymbol adds the edges to what a compiler says that a type implements, or a member overrides. It reports whether there was a verdict.
func (l *linker) judgedSymbol(def Def, verdicts graph.Verdicts) bool {
	verdict, isJudged := verdicts.Symbols[def.Index]
	targets, ok := l.defsOf(verdict)
	if !isJudged || !ok {
		return false
	}
	site, mark := graph.Site{Kind: graph.Overrides, From: def.Index}, len(l.edges)
	if def.Symbol().Class == graph.Struct {
		site.Kind = graph.Implements
	}
	for _, target := range targets {
		l.add(site, target.Symbol().Key, graph.Certain)
	}
	if l.confirm(mark); len(targets) == 0 && verdict.IsOutside && site.Kind == graph.Overrides {
		l.add(site, graph.NameKey(def.Symbol().Name), graph.Unresolved)
	}
	return true
}

func (l *linker) confirm(since int) {
	for i := since; i < len(l.edges); i++ {
		l.edges[i].IsConfirmed = true
	}
}

// hasConfirmedBases is for the languages whose members override by name, and whose compilers cannot be asked what one overrides.
func (l *linker) hasConfirmedBases(owner Def) bool {
	confirmed := len(l.bases[owner.Index])
	return confirmed > 0 && confirmed >= len(owner.Symbol().Bases) && !owner.Symbol().Flags.Has(graph.Partial)
}
