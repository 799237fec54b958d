package registrar

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filetree"
)

// WasEdited is the Detail of a plain file of ours that the user has changed.
const WasEdited = "it was edited; delete it to get the role's"

// copied is a plain file that holds what the role gave it.
type copied struct {
	SHA256  string `json:"sha256"`
	Created bool   `json:"created,omitempty"`
}

// RegisterFiles brings the role's plain files, by their paths in the home, to the wanted ones. It overwrites no text of the user's.
func (r *Registrar) RegisterFiles(ctx context.Context, wanted filetree.Tree) error {
	byPath := filetree.Tree{}
	byPath.Graft(r.home.Dir, wanted)
	paths := slices.AppendSeq(byPath.Paths(), maps.Keys(r.ledger.Copies))
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		change := Change{Agent: "all", File: path, Item: "file"}
		var err error
		if change.Action, change.Detail, err = r.syncFile(ctx, path, byPath[path]); err != nil {
			change.Action, change.Detail = Failed, err.Error()
		}
		r.changes = append(r.changes, change)
	}
	if r.dryRun {
		return nil
	}
	return r.ledger.save(ctx)
}

func (r *Registrar) syncFile(ctx context.Context, path string, wanted filetree.File) (action Action, detail string, err error) {
	mine, isRecorded := r.ledger.Copies[path]
	present, err := filetree.Stat(path)
	if ignoreMissing(err) != nil {
		return "", "", err
	}
	isUntouched := isRecorded && present.SHA256 == mine.SHA256
	switch {
	case wanted.Kind == 0:
		delete(r.ledger.Copies, path)
		if !isUntouched || !mine.Created {
			return Unchanged, "", nil
		} else if r.dryRun {
			return Removed, "it has left the role", nil
		}
		return Removed, "it has left the role", os.Remove(path)
	case present.Kind == 0:
		action, mine.Created = Added, true
	case matches(present, wanted):
		action = Unchanged
	case isUntouched:
		action, detail = Repaired, "its content"
	case isRecorded:
		return Kept, WasEdited, nil
	default:
		return Kept, path + " is your own; remove it to get the role's", nil
	}
	if !r.dryRun {
		err = r.copyFile(ctx, path, wanted)
	}
	if err == nil {
		r.ledger.Copies[path] = copied{wanted.SHA256, mine.Created}
	}
	return action, detail, err
}

// matches ignores the group's and others' permissions, which an umask or a launcher changes.
func matches(present, wanted filetree.File) bool {
	return present.SHA256 == wanted.SHA256 && present.IsExecutable() == wanted.IsExecutable()
}

func holds(path string, wanted filetree.File) bool {
	present, _ := filetree.Stat(path)
	return matches(present, wanted)
}

func (r *Registrar) copyFile(ctx context.Context, path string, file filetree.File) error {
	if holds(path, file) {
		return nil
	}
	content, err := file.Read()
	if err == nil {
		err = r.ledger.makeFolder(filepath.Dir(path))
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(ctx, path, content, fs.FileMode(file.Mode))
}
