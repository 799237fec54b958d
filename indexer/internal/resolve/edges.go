package resolve

import (
	"cmp"
	"maps"
	"slices"

	"rolekit/indexer/internal/graph"
)

// Resolved is what resolution adds to a file.
type Resolved struct {
	// Prefix starts the qualified names of its symbols. Project is the path of its manifest.
	Prefix, Project string
	Edges           []graph.Edge // by target
	Needs           []Need       // in order
}

// Resolve returns the edges of a file of the world, whose sites are given. There need be no verdicts.
func (w *World) Resolve(rules Rules, path string, sites []graph.Site, verdicts graph.Verdicts) Resolved {
	s := w.newSession(rules)
	defer s.recycle()
	s.Subject = s.File(path)
	l := linker{Session: s, bases: map[int32][]Value{}}
	prefix, project := rules.Place(s, l.Subject)
	resolved := Resolved{Prefix: prefix}
	if project != nil {
		resolved.Project = project.Path
	}
	for i, site := range sites {
		if verdict, ok := verdicts.Sites[i]; ok {
			l.judgedSite(site, verdict)
		} else {
			l.site(site)
		}
	}
	for i := 1; i < len(l.Subject.Symbols); i++ {
		l.declaration(Def{l.Subject, int32(i)}, verdicts)
	}
	slices.SortFunc(l.edges, func(a, b graph.Edge) int {
		if a.Target != b.Target {
			return cmp.Compare(a.Target, b.Target)
		}
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Confidence, b.Confidence))
	})
	// Two calls on a line are two call sites, but a type that a line names twice is used once.
	resolved.Edges = slices.CompactFunc(l.edges, func(a, b graph.Edge) bool { return a == b && a.Kind != graph.Calls })
	resolved.Needs = slices.Sorted(maps.Keys(s.needs))
	return resolved
}

// linker gathers the edges of one file.
type linker struct {
	*Session
	edges []graph.Edge
	// bases are those that a compiler has confirmed, by the index of their type.
	bases map[int32][]Value
}

func (l *linker) add(site graph.Site, target graph.Key, confidence graph.Confidence) {
	l.edges = append(l.edges, graph.Edge{Source: l.Subject.Symbols[site.From].Key, Target: target, Line: site.Line, Kind: site.Kind, Confidence: confidence})
}

func (l *linker) site(site graph.Site) {
	v := l.Eval(l.Subject, site.Expr)
	if site.Expr.Op == graph.OpInstance {
		v = l.Eval(l.Subject, site.Expr.Of)
	}
	if len(v.Named) == 0 {
		isUnknown := v.Kind == Unknown || v.Kind == Missing || site.Expr.Op == graph.OpCall
		if name := site.Expr.HeadName(); isUnknown && !v.IsOutside && name != "" {
			l.add(site, graph.NameKey(name), graph.Unresolved)
		}
		return
	}
	if v.Kind == Type && slices.Contains(v.Named, v.Def) && (!areVariants(v.Named) || v.Def.Symbol().Flags.Has(graph.Partial)) {
		v.Named = []Def{v.Def}
	}
	for _, target := range v.Named {
		l.link(site, target, v)
	}
}

func (l *linker) link(site graph.Site, target Def, v Value) {
	symbol, confidence := target.Symbol(), graph.Certain
	switch {
	case site.Kind == graph.Calls && (symbol.Flags.Has(graph.Abstract) || symbol.Class.IsCallable() && target.Parent().Symbol().Class == graph.Interface):
		confidence = graph.Dynamic
	case v.IsInferred:
		confidence = graph.Inferred
	}
	switch isModule := symbol.Class == graph.Module || symbol.Class == graph.Source; {
	case isModule && site.Kind != graph.Imports && site.Kind != graph.Reexports:
		return // a step on the way to something
	case isModule && v.Kind == Module:
		symbol = v.Def.Symbol()
	case site.Kind == graph.Inherits && symbol.Class != graph.Struct && l.Subject.Symbols[site.From].Class != graph.Interface && l.Subject.Symbols[site.From].Class != graph.Type &&
		v.Kind == Type && v.Def.Symbol().Class != graph.Struct:
		site.Kind = graph.Implements
	case site.Kind == graph.Calls && symbol.Class.HasMembers():
		for _, constructor := range l.choose(l.Subject, l.rules.Constructors(l.Session, v), Value{}, site.Expr.Args) {
			l.add(graph.Site{Kind: graph.Calls, From: site.From, Line: site.Line}, constructor.Symbol().Key, confidence)
			site.Kind = graph.References
		}
	}
	if symbol.Flags.Has(graph.Partial) {
		symbol = l.rules.Whole(l.Session, target).Symbol()
	}
	l.add(site, symbol.Key, confidence)
}

// declaration adds the edges that no single site gives. Their line is 0, which stands for that of their source.
func (l *linker) declaration(def Def, verdicts graph.Verdicts) {
	symbol := def.Symbol()
	add := func(kind graph.EdgeKind, target Def, confidence graph.Confidence) {
		l.add(graph.Site{Kind: kind, From: def.Index}, target.Symbol().Key, confidence)
	}
	if symbol.Owner != nil || symbol.Flags.Has(graph.Partial) {
		if self := l.Self(def); self.Kind == Type && self.Def != def {
			add(graph.PartOf, self.Def, graph.Certain)
		}
	}
	if l.judgedSymbol(def, verdicts) {
		return
	}
	if symbol.Class.HasMembers() && !symbol.Flags.Has(graph.Partial) {
		for _, implied := range l.rules.Implied(l.Session, def) {
			add(graph.Implements, implied.Def, graph.Inferred)
		}
	}
	if symbol.Class != graph.Method && symbol.Class != graph.Property || symbol.Owner == nil && !def.Parent().Symbol().Class.HasMembers() {
		return
	}
	overridden, isOpen := l.overridden(def)
	mark := len(l.edges)
	for _, target := range overridden {
		add(graph.Overrides, target, graph.Certain)
	}
	if l.hasConfirmedBases(def.Parent()) {
		l.confirm(mark)
	}
	if len(overridden) == 0 && isOpen {
		l.add(graph.Site{Kind: graph.Overrides, From: def.Index}, graph.NameKey(symbol.Name), graph.Unresolved)
	}
}

// overridden returns the members that one replaces. isOpen says that it may replace one outside the workspace.
func (l *linker) overridden(member Def) (found []Def, isOpen bool) {
	symbol, self := member.Symbol(), l.Self(member)
	space := symbol.Space
	if space == graph.Unseen { // an explicit implementation
		space = graph.Values
	}
	var supertypes []Value
	switch parent := member.Parent(); {
	case l.hasConfirmedBases(parent):
		supertypes = l.bases[parent.Index]
	case parent.Symbol().Class == graph.Block:
		supertypes = l.evalEach(l.Subject, parent.Symbol().Bases)
	case symbol.Owner != nil && self.Kind == Type:
		supertypes = l.rules.Implied(l.Session, self.Def)
	case symbol.Owner == nil:
		supertypes = l.Supertypes(self)
	}
	for _, supertype := range supertypes {
		inherited, isBaseOpen := l.Inherited(supertype.Instance(), symbol.Name, space)
		isOpen = isOpen || isBaseOpen || supertype.Kind == Unknown
		candidates := slices.DeleteFunc(slices.Clone(inherited.Named), func(def Def) bool {
			return def == member || slices.Contains(found, def) ||
				symbol.Flags.Has(graph.Overloadable) && len(def.Symbol().Params) != len(symbol.Params) ||
				symbol.Flags.Has(graph.Standalone) && (def.Parent().Symbol().Class != graph.Interface || !symbol.Flags.Has(graph.Public) && symbol.Space != graph.Unseen)
		})
		if !areVariants(candidates) {
			candidates = slices.DeleteFunc(candidates, func(def Def) bool { return def.Symbol().Overload != symbol.Overload })
		}
		found = append(found, candidates...)
	}
	return found, isOpen
}
