package update

import (
	"time"

	"rolekit/indexer/internal/codec"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/resolve"
	"rolekit/indexer/internal/store"
)

// write stores a reading, and notes what it changes for other files.
func (u *update) write(r *reading) {
	if r.isSame {
		r.before.Stamp = r.Stamp
		u.Store.PutFile(u.Catalog, r.before)
		return
	}
	hadNodes := r.before != nil && r.before.HasNodes()
	if hadNodes {
		u.touch(r.before)
	}
	if r.before != nil {
		r.file.ID = r.before.ID
	}
	if r.IsGone {
		u.Store.DeleteFile(u.Catalog, r.before)
	} else {
		file := r.file // the catalog must not keep the whole reading alive
		u.Store.PutFile(u.Catalog, &file)
		r.file.ID = file.ID
	}
	if u.Store.PutBlob(store.Ngrams, r.file.ID, r.ngrams); r.IsGone && r.before.Language != "" {
		u.Removed++
	} else if r.file.Language != "" {
		u.Parsed++
		u.hasGainedFile = u.hasGainedFile || r.before == nil
	}
	if hadNodes || r.nodes != nil {
		u.writeFacts(r, hadNodes)
		u.writeNodes(r, hadNodes)
	}
}

func (u *update) writeFacts(r *reading, hadNodes bool) {
	id := r.file.ID
	var before *graph.File
	if hadNodes {
		before = u.unpack(u.Store.Blob(store.Declarations, id))
	}
	for _, group := range groupsOf(before) {
		u.oldShares = append(u.oldShares, store.Membership{Group: group, File: id})
	}
	for _, group := range r.groups {
		if u.newShares = append(u.newShares, store.Membership{Group: group, File: id}); u.Store.IsDraft() {
			u.sharing[group] = append(u.sharing[group], r.Path)
		}
	}
	u.Store.PutBlob(store.Declarations, id, r.declarations)
	u.Store.PutBlob(store.Sites, id, r.sites)
	if r.nodes == nil {
		u.Store.PutEdges(id, nil)
		u.Store.PutBlob(store.Needs, id, nil)
		resolve.Changed(before, nil, u.changed)
	} else if u.parsed = append(u.parsed, r.Path); !u.Store.IsDraft() {
		resolve.Changed(before, u.unpack(r.declarations), u.changed)
	}
}

func (u *update) unpack(declarations []byte) *graph.File {
	file, err := codec.ReadDeclarations(declarations)
	u.fail(err)
	return file
}

func (u *update) fail(err error) {
	if err != nil {
		u.storeLock.Lock()
		defer u.storeLock.Unlock()
		u.Store.Fail(err)
	}
}

// writeNodes leaves alone the rows that stay the same, as most do after an edit.
func (u *update) writeNodes(r *reading, hadNodes bool) {
	var stored []store.Node
	if hadNodes {
		stored = u.Store.NodesWithPrints(r.file.ID)
	}
	old := make(map[graph.Key]store.Node, len(stored))
	for _, node := range stored {
		old[node.Key] = node
	}
	added, addedWords := r.nodes[:0], r.words[:0]
	for i, node := range r.nodes {
		node.File = r.file.ID
		if before, ok := old[node.Key]; ok {
			u.Store.UpdateNode(before, node, r.words[i])
			delete(old, node.Key)
		} else {
			added, addedWords = append(added, node), append(addedWords, r.words[i])
		}
	}
	for _, node := range stored {
		if _, isGone := old[node.Key]; isGone {
			u.Store.DeleteNode(node)
			u.removedNodes = append(u.removedNodes, store.Deletion{Node: node, Path: r.Path, Time: time.Now()})
		}
	}
	if u.Store.InsertNodes(added, addedWords); !u.Store.IsDraft() {
		u.addedNodes = append(u.addedNodes, added...)
	}
}
