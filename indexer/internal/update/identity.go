package update

import (
	"context"
	"slices"
	"time"

	"rolekit/indexer/internal/git"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/lineage"
	"rolekit/indexer/internal/store"
)

// A move is often two edits, a cut and a paste. So a new symbol may also be one that was journaled a short while ago.
const (
	reviveWithin = 15 * time.Minute
	mostRevived  = 500
)

// keepIdentities hands the ids of the symbols that are gone to those that they have become, and journals the rest.
func (u *update) keepIdentities(ctx context.Context) {
	if len(u.addedNodes)+len(u.removedNodes) == 0 || u.Store.Err() != nil {
		return
	}
	gone := u.removedNodes
	if len(u.addedNodes) > 0 {
		gone = slices.Concat(gone, u.Store.DeletionsSince(time.Now().Add(-reviveWithin), mostRevived))
	}
	var before, after []lineage.Entity
	for _, d := range gone {
		before = append(before, d.Entity(d.Path))
	}
	for _, node := range u.addedNodes {
		after = append(after, node.Entity(u.Catalog.ByID[node.File].Path))
	}
	var renames map[string]string
	if u.hasGainedFile && slices.ContainsFunc(gone, func(d store.Deletion) bool { return d.Class == graph.Source }) {
		renames = git.Repository{Root: u.Root.Name()}.Renames(ctx)
	}
	was, lives := lineage.Match(before, after, renames, u.RenameSimilarity), map[int]bool{}
	for added, old := range was {
		u.Store.SetID(u.addedNodes[added].Row, gone[old].ID)
		if lives[old] = true; old >= len(u.removedNodes) {
			u.Store.Revive(gone[old])
		}
	}
	var deleted []store.Deletion
	for i, d := range u.removedNodes {
		if !lives[i] {
			deleted = append(deleted, d)
		}
	}
	u.Store.Journal(deleted)
	u.avoidTakenIDs(was)
}

// avoidTakenIDs is for a new symbol that stands where one stood before it moved away, and took that id with it.
func (u *update) avoidTakenIDs(was map[int]int) {
	taken := map[graph.Key]bool{}
	for _, id := range u.Store.InheritedIDs() {
		taken[graph.Key(id)] = true
	}
	for _, d := range u.Store.DeletionsSince(time.Now().Add(-reviveWithin), mostRevived) {
		taken[d.ID] = true
	}
	for i, node := range u.addedNodes {
		if _, isOld := was[i]; !isOld && taken[node.Key] {
			u.Store.SetID(node.Row, node.Key.Mix(graph.Key(time.Now().UnixNano())))
		}
	}
}
