package whole

import "rolekit/indexer/internal/graph"

// Tests returns the tests that use some nodes, at any remove, the nearest first.
// A call of an interface's method counts as a call of each implementation.
func (g *Graph) Tests(keys []graph.Key) (tests []graph.Key) {
	if g.users == nil {
		g.users = make([][]int32, len(g.Nodes))
		for _, u := range g.uses {
			if u.kind != graph.Imports && u.kind != graph.Reexports {
				g.users[u.target] = append(g.users[u.target], u.source)
			}
		}
	}
	isReached := make([]bool, len(g.Nodes))
	var queue []int32
	reach := func(nodes ...int32) {
		for _, i := range nodes {
			if i >= 0 && !isReached[i] {
				isReached[i], queue = true, append(queue, i)
			}
		}
	}
	for _, key := range keys {
		if i, ok := g.index[key]; ok {
			reach(i)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if node := g.Nodes[at]; node.Flags.Has(graph.TestCase) {
			tests = append(tests, node.Key)
		} else if owner := g.owners[at]; owner >= 0 && (g.Nodes[owner].Class.IsCallable() || g.Nodes[owner].Flags.Has(graph.TestCase)) {
			reach(owner) // it runs as a part of that
		}
		reach(g.users[at]...)
		reach(g.overrides[at]...)
	}
	return tests
}
