package whole

import "rolekit/indexer/internal/graph"

// Dead returns the outermost symbols that nothing outside them uses. It spares entry points, tests, exports, the
// members of interfaces, overrides and fields. doubtful are spared only because an unresolved use has their name, or another build may use them.
func (g *Graph) Dead() (dead, doubtful []graph.Key) {
	isAlive, isMentioned := make([]bool, len(g.Nodes)), make([]bool, len(g.Nodes))
	for _, u := range g.uses {
		for used := u.target; used >= 0 && !g.isInside(u.source, used); used = g.owners[used] {
			isAlive[used] = true
		}
	}
	for i, node := range g.Nodes {
		// A type lives if the runtime calls into it. A trait's method says nothing of its type.
		_, isOverride := g.overrides[int32(i)]
		isCalled := node.Flags.Has(graph.Entry|graph.TestCase) && !isOverride && node.Class != graph.Constructor
		for at := int32(i); at >= 0 && (isCalled || g.mentioned[node.Name] && node.Class != graph.Block); at = g.owners[at] {
			isAlive[at], isMentioned[at] = isAlive[at] || isCalled, true
		}
	}
	for i, isVariant := range g.variantsOf(isAlive) {
		isMentioned[i] = isMentioned[i] || isVariant
	}
	isUnused := func(i int32) bool { return !isAlive[i] && g.canBeDead(i) }
	for i, node := range g.Nodes {
		isOutermost := isUnused(int32(i))
		for at := g.owners[i]; at >= 0 && isOutermost; at = g.owners[at] {
			isOutermost = !isUnused(at) || isMentioned[at]
		}
		if isOutermost && isMentioned[i] {
			doubtful = append(doubtful, node.Key)
		} else if isOutermost {
			dead = append(dead, node.Key)
		}
	}
	return dead, doubtful
}

func (g *Graph) canBeDead(i int32) bool {
	node, owner := g.Nodes[i], g.owners[i]
	if _, isOverride := g.overrides[i]; isOverride || owner < 0 || node.Name == graph.NameKey("_") ||
		node.Flags.Has(graph.Exported|graph.Entry|graph.Test|graph.Generated|graph.Abstract) {
		return false
	}
	switch outer := g.Nodes[owner]; {
	case node.Class == graph.Module || node.Class == graph.Block || node.Class == graph.Constructor:
		return false
	case outer.Class == graph.Interface || outer.Class == graph.Type || outer.Flags.Has(graph.Holder):
		return false // an object's members are used through whatever it is passed as
	case node.Flags.Has(graph.Partial):
		return !outer.Flags.Has(graph.Partial)
	default:
		return node.Class != graph.Property || !outer.Class.HasMembers()
	}
}

// variantsOf marks each member that has the name of a living one, in a type or module of the same name.
// That is how code for another platform or feature looks, and an import leads to only one of the two.
func (g *Graph) variantsOf(isAlive []bool) []bool {
	nameOf := func(i int) (name graph.Key, ok bool) {
		owner := g.owners[i]
		return g.Nodes[i].Name.Mix(g.Nodes[max(owner, 0)].Name), owner >= 0 && g.Nodes[owner].Class != graph.Source
	}
	living, isVariant := map[graph.Key]bool{}, make([]bool, len(g.Nodes))
	for i := range g.Nodes {
		if name, ok := nameOf(i); ok && isAlive[i] {
			living[name] = true
		}
	}
	for i := range g.Nodes {
		name, ok := nameOf(i)
		isVariant[i] = ok && living[name]
	}
	return isVariant
}
