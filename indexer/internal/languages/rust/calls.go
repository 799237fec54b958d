package rust

import (
	"slices"

	"rolekit/indexer/internal/graph"
)

// Resolve adds the files' symbols and calls to a graph. A call that could go
// two ways gets no callee: a wrong edge is worse than a missing one.
func (Language) Resolve(files []graph.File, into *graph.Graph) {
	r := &resolver{crates: joinFiles(files), members: map[memberKey][]*scope{}}
	foreignMethods := map[string]bool{} // that the workspace gives to types outside it
	for _, file := range files {
		for _, s := range r.symbols[file.Path] {
			depth := 0
			if s.parent.symbol != nil {
				depth = into.Nodes[s.parent.node].Depth + 1
			}
			s.node = len(into.Nodes)
			into.Nodes = append(into.Nodes, graph.Node{Symbol: s.symbol, Path: file.Path, Qualified: r.qualified(s), Depth: depth})
			if s.kind() == "impl" {
				r.attachImpl(s, foreignMethods)
			}
		}
	}
	for _, file := range files {
		for _, call := range file.Facts.Calls {
			from := r.files[file.Path]
			if call.Caller != graph.NoSymbol {
				from = r.symbols[file.Path][call.Caller]
			}
			edge := graph.Edge{Caller: from.node, Callee: graph.NoSymbol, Path: file.Path, Line: call.Line, Name: call.Name(), Confidence: graph.Unresolved}
			callees, isForeign := r.callees(from, call.Steps)
			if len(callees) == 0 && (!isForeign || foreignMethods[edge.Name]) {
				into.Edges = append(into.Edges, edge)
			}
			for _, callee := range callees {
				edge.Callee, edge.Name, edge.Confidence = callee.node, callee.symbol.Name, confidence(call, callee)
				into.Edges = append(into.Edges, edge)
			}
		}
	}
}

func confidence(call graph.Call, callee *scope) graph.Confidence {
	switch {
	case callee.parent.kind() == "trait":
		return graph.Dynamic
	case len(call.Steps) > 1:
		return graph.Inferred
	}
	return graph.Certain
}

func (r *resolver) attachImpl(impl *scope, foreignMethods map[string]bool) {
	impl.body = r.only(r.path(impl.parent, impl.symbol.Type.Path, types))
	if impl.body != nil && impl.body.kind() == "trait" {
		impl.body = nil // an impl for `dyn Trait` says nothing of the trait's own methods
	}
	for name, methods := range impl.names {
		if foreignMethods[name] = foreignMethods[name] || impl.body == nil; impl.body != nil {
			for _, method := range methods {
				addTo(&impl.body.methods, name, method)
			}
		}
	}
	if trait := r.only(r.path(impl.parent, impl.symbol.Trait, types)); trait != nil && impl.body != nil && !slices.Contains(impl.body.traits, trait) {
		impl.body.traits = append(impl.body.traits, trait)
	}
}

// value is a type, and the scope that it was written in.
type value struct {
	graph.Type
	from *scope
}

// callees returns what the last step calls. isForeign says that this is known to be outside the workspace.
func (r *resolver) callees(from *scope, steps []graph.Step) (found []*scope, isForeign bool) {
	var current value
	for _, step := range steps {
		owner := r.only(r.path(current.from, current.Path, types))
		found, isForeign = nil, len(current.Path) > 0 && owner == nil && current.Path[0] != "Self"
		switch {
		case step.Kind == graph.Value:
			current = value{step.Type, from}
			continue
		case step.Kind == graph.Function:
			path := step.Type.Path
			found = r.path(from, path, values)
			isForeign = len(path) > 1 && path[0] != "Self" && len(r.head(from, path[0], types)) == 0
		case step.Kind == graph.Unwrap || current.Inner != nil && (step.Name == "unwrap" || step.Name == "expect"):
			if current.Inner == nil {
				current = value{}
			} else {
				current.Type = *current.Inner
			}
			continue
		case step.Kind == graph.Method && step.Name == "clone" && (current.IsShared || owner != nil && len(associated(owner, "clone")) == 0):
			isForeign = true // a pointer's, or a derived one
			continue
		case owner == nil:
		case step.Kind == graph.Field:
			found = slices.DeleteFunc(slices.Clone(owner.names[step.Name]), func(s *scope) bool { return s.kind() != "field" })
		default:
			found = associated(owner, step.Name)
		}
		// Free functions of one name are one function under several cfgs. Methods of one name are not.
		if len(found) > 1 && found[0].parent.kind() != "mod" {
			found = nil
		}
		current = resultOf(found)
	}
	return slices.DeleteFunc(slices.Clone(found), func(s *scope) bool { return s.symbol == nil }), isForeign
}

// resultOf returns the value that calling, or reading, a symbol gives.
func resultOf(found []*scope) value {
	if len(found) == 0 || found[0].symbol == nil {
		return value{}
	}
	switch symbol := found[0]; symbol.kind() {
	case "struct":
		return value{graph.Type{Path: graph.Path{"Self"}}, symbol}
	case "variant":
		return value{graph.Type{Path: graph.Path{"Self"}}, symbol.parent}
	default:
		return value{symbol.symbol.Type, symbol}
	}
}
