package registrar

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rolekit/internal/filetree"
)

// SkillMarker is the file in a skill's folder that lists what we put there.
// It is kept there and not in the ledger, since a mounted ~/.claude outlives the container's ledger.
const SkillMarker = ".rolekit"

// WithMarker returns a skill's files as they are installed.
func WithMarker(skill filetree.Tree) filetree.Tree {
	files := maps.Clone(skill)
	files[SkillMarker] = filetree.Bytes(skill.Listing(), 0o644)
	return files
}

// registerSkills brings the skills of ours in dir to the wanted ones.
func (r *Registrar) registerSkills(ctx context.Context, agent, dir string, wanted map[string]filetree.Tree) {
	names := slices.Collect(maps.Keys(wanted))
	present, _ := os.ReadDir(dir)
	for _, entry := range present {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		change := Change{Agent: agent, File: filepath.Join(dir, name), Item: "skill " + name}
		var err error
		if change.Action, change.Detail, err = r.syncSkill(ctx, change.File, wanted[name]); err != nil {
			change.Action, change.Detail = Failed, err.Error()
		}
		if change.Action != "" {
			r.changes = append(r.changes, change)
		}
	}
}

// syncSkill leaves alone any file that we did not write, and returns no action for a skill that is none of our business.
func (r *Registrar) syncSkill(ctx context.Context, dir string, wanted filetree.Tree) (action Action, detail string, err error) {
	marker, noMarker := os.ReadFile(filepath.Join(dir, SkillMarker))
	content, _ := os.ReadDir(dir)
	switch {
	case noMarker != nil && wanted == nil:
		return "", "", nil
	case noMarker != nil && len(content) > 0:
		return Kept, "your own skill has this name; remove it to get the role's", nil
	case noMarker != nil:
		action = Added
	case wanted == nil:
		action, detail = Removed, "it has left the role"
	case bytes.Equal(marker, wanted.Listing()) && !slices.ContainsFunc(wanted.Paths(), func(name string) bool { return !holds(filepath.Join(dir, name), wanted[name]) }):
		return Unchanged, "", nil
	default:
		action, detail = Repaired, "its files"
	}
	if r.dryRun {
		return action, detail, nil
	}
	earlier, _ := filetree.ParseListing(marker) // a damaged one names nothing to remove
	if err := removeFiles(dir, earlier, wanted); err != nil || wanted == nil {
		return action, detail, err
	}
	files := WithMarker(wanted)
	// The marker comes first: after a kill, the folder is still known as ours.
	for _, name := range append([]string{SkillMarker}, wanted.Paths()...) {
		if err := r.copyFile(ctx, filepath.Join(dir, name), files[name]); err != nil {
			return action, detail, err
		}
	}
	return action, detail, nil
}

// removeFiles takes out the earlier files that are not wanted, and the folders that this empties.
func removeFiles(dir string, earlier, wanted filetree.Tree) error {
	names := slices.DeleteFunc(earlier.Paths(), func(name string) bool { return wanted[name].Kind != 0 })
	if wanted == nil {
		names = append(names, SkillMarker)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ignoreMissing(err)
	}
	defer root.Close()
	for _, name := range names {
		if err := ignoreMissing(root.Remove(name)); err != nil {
			return err
		}
		for parent := filepath.Dir(name); parent != "." && root.Remove(parent) == nil; {
			parent = filepath.Dir(parent)
		}
	}
	if info, err := os.Lstat(dir); wanted == nil && err == nil && info.IsDir() {
		_ = os.Remove(dir) // fails if the user has files in it
	}
	return nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
