package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rolekit/indexer/internal/codec"
	"rolekit/indexer/internal/diff"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// Leftovers is what a change has left undone.
type Leftovers struct {
	Unused Definitions
	Broken []Change
}

// Leftovers finds the symbols that the uncommitted changes left unused, and the references that they broke.
func (s *Source) Leftovers(Request) (answer Leftovers, err error) {
	compared, err := s.compare("HEAD")
	if err != nil || len(compared.changes) == 0 {
		return answer, err
	}
	all, isNew := s.wholeGraph(), map[graph.Key]bool{}
	for _, change := range compared.changes {
		isNew[change.Latest().Key] = change.Fate == diff.Added || change.Fate == diff.Renamed
		if change.HasLeft() && len(answer.Broken) < s.Settings.MaxResults && len(s.orphans(change.Before)) > 0 {
			answer.Broken = append(answer.Broken, s.change(change, all))
		}
	}
	dead, _ := all.Dead()
	lost := s.lostUses(compared)
	answer.Unused = s.definitions(slices.DeleteFunc(s.unused(dead), func(node store.Node) bool { return !isNew[node.Key] && lost[node.Name] <= 0 }), 0)
	return answer, nil
}

// lostUses counts, by name, how many fewer uses the changed files have now.
func (s *Source) lostUses(compared comparison) map[string]int {
	lost := maps.Clone(compared.usesBefore)
	for _, name := range compared.files {
		if file := s.Catalog.ByPath[name]; file != nil && file.HasNodes() {
			sites, err := codec.ReadSites(s.Store.Blob(store.Sites, file.ID))
			s.Store.Fail(err)
			for _, site := range sites {
				lost[site.Expr.HeadName()]--
			}
		}
	}
	return lost
}

// String is empty if there are none.
func (l Leftovers) String() string {
	var text strings.Builder
	if len(l.Broken) > 0 {
		text.WriteString("These are gone or renamed, but still used:\n" + strings.Join(each(l.Broken, Change.String), ""))
	}
	if len(l.Unused.Symbols) > 0 {
		fmt.Fprint(&text, "Nothing uses these after the uncommitted changes:\n", l.Unused)
	}
	return text.String()
}
