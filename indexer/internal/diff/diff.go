// Package diff compares two versions of some files, symbol by symbol.
package diff

import (
	"cmp"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/lineage"
)

// Fate is what became of a symbol.
type Fate string

// The fates. Reformatted is for a change of layout or comments alone.
const (
	Added       Fate = "added"
	Removed     Fate = "removed"
	Modified    Fate = "modified"
	Renamed     Fate = "renamed"
	Moved       Fate = "moved"
	Reformatted Fate = "reformatted"
)

// Version is a symbol on one side. That of a file with no symbols has the Class Source.
type Version struct {
	lineage.Entity
	Key, Parent graph.Key
}

// Change has no Before if it is Added, and no After if it is Removed.
type Change struct {
	Fate          Fate
	Before, After *Version
	// IsEdited says that a symbol's code has changed along with its name or place.
	IsEdited bool
}

// Latest returns the later of its versions.
func (c Change) Latest() *Version { return cmp.Or(c.After, c.Before) }

// HasLeft reports whether the symbol is no longer there under its old name.
func (c Change) HasLeft() bool { return c.Fate == Removed || c.Fate == Renamed || c.Fate == Moved }

// Compare returns the changes in the order of the files. renames are those of files, from the old path to the new.
// What only follows its type, such as a method of a class that was renamed, is left out.
func Compare(before, after []Version, renames map[string]string, threshold float64) []Change {
	was := match(before, after, renames, threshold)
	became := map[graph.Key]graph.Key{}
	for current, old := range was {
		became[old.Key] = current
	}
	var changes []Change
	for i := range after {
		if change := compare(was[after[i].Key], &after[i], became); change.Fate != "" {
			changes = append(changes, change)
		}
	}
	for i := range before {
		if _, lives := became[before[i].Key]; !lives {
			changes = append(changes, Change{Fate: Removed, Before: &before[i]})
		}
	}
	changes = withoutImplied(changes)
	slices.SortFunc(changes, func(a, b Change) int {
		x, y := a.Latest(), b.Latest()
		return cmp.Or(strings.Compare(x.Path, y.Path), x.Line-y.Line, x.Depth-y.Depth, cmp.Compare(a.Fate, b.Fate), cmp.Compare(x.Key, y.Key))
	})
	return changes
}

// match returns the earlier version of each later one that has any.
func match(before, after []Version, renames map[string]string, threshold float64) map[graph.Key]*Version {
	was, old := map[graph.Key]*Version{}, map[graph.Key]*Version{}
	for i := range before {
		old[before[i].Key] = &before[i]
	}
	var added, removed []lineage.Entity
	var addedKeys []graph.Key
	var removedVersions []*Version
	for _, version := range after {
		if same := old[version.Key]; same != nil {
			was[version.Key] = same
		} else {
			added, addedKeys = append(added, version.Entity), append(addedKeys, version.Key)
		}
	}
	for i, version := range before {
		if was[version.Key] == nil {
			removed, removedVersions = append(removed, version.Entity), append(removedVersions, &before[i])
		}
	}
	for j, i := range lineage.Match(removed, added, renames, threshold) {
		was[addedKeys[j]] = removedVersions[i]
	}
	return was
}

func compare(before, after *Version, became map[graph.Key]graph.Key) Change {
	change := Change{Before: before, After: after}
	if before == nil {
		change.Fate = Added
		return change
	}
	isFile := after.Depth < 0
	switch isEdited := before.Shape != after.Shape; {
	case isFile && before.Path != after.Path || !isFile && before.Name == after.Name && !staysInPlace(before, after, became):
		change.Fate, change.IsEdited = Moved, isEdited
	case !isFile && before.Name != after.Name:
		change.Fate, change.IsEdited = Renamed, isEdited
	case isEdited:
		change.Fate = Modified
	case before.Text != after.Text:
		change.Fate = Reformatted
	}
	return change
}

func staysInPlace(before, after *Version, became map[graph.Key]graph.Key) bool {
	return became[before.Parent] == after.Parent || before.Path == after.Path && before.Local == after.Local
}

// withoutImplied drops the members of what was added or removed, and the blocks that only hold changes.
func withoutImplied(changes []Change) []Change {
	type event struct {
		key  graph.Key
		fate Fate
	}
	isTold, holdsChanges := map[event]bool{}, map[graph.Key]bool{}
	for _, change := range changes {
		version := change.Latest()
		holdsChanges[version.Parent] = true
		isTold[event{version.Key, change.Fate}] = version.Depth >= 0 && version.Class != graph.Block && version.Class != graph.Module
	}
	return slices.DeleteFunc(changes, func(change Change) bool {
		version := change.Latest()
		isHolder := version.Class == graph.Block || version.Kind == "namespace"
		isWhole := change.Fate == Added || change.Fate == Removed
		return isHolder && (change.Fate == Renamed || change.Fate != Modified && holdsChanges[version.Key]) || isWhole && isTold[event{version.Parent, change.Fate}]
	})
}
