package provision

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filetree"
)

// writeRoot brings the role's folder to the plan. The folders that differ are
// all written aside first, so a failure leaves the earlier install as it was.
func writeRoot(ctx context.Context, plan *Plan) error {
	staging := filepath.Join(plan.root, ".staging")
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(filepath.Join(plan.root, "tools"), 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	files := plan.allFiles(nil)
	folders := splitFolders(files)
	var replaced []string
	for name, wanted := range folders {
		present, err := filetree.Scan(filepath.Join(plan.root, name))
		if err == nil && len(differences(wanted, present, false)) == 0 {
			continue
		}
		if err := wanted.WriteDir(ctx, filepath.Join(staging, "new", name)); err != nil {
			return err
		}
		replaced = append(replaced, name)
	}
	tools, _ := os.ReadDir(filepath.Join(plan.root, "tools"))
	for _, tool := range tools {
		if name := "tools/" + tool.Name(); folders[name] == nil {
			replaced = append(replaced, name)
		}
	}
	if err := os.MkdirAll(filepath.Join(staging, "old", "tools"), 0o755); err != nil {
		return err
	}
	for _, name := range replaced {
		for _, move := range [][2]string{{name, ".staging/old/" + name}, {".staging/new/" + name, name}} {
			if err := os.Rename(filepath.Join(plan.root, move[0]), filepath.Join(plan.root, move[1])); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	name := filepath.Join(plan.root, receiptName)
	if present, _ := filetree.Stat(name); present.SHA256 == files[receiptName].SHA256 {
		return nil
	}
	receipt, _ := files[receiptName].Read() // it is in memory
	return atomicfile.Write(ctx, name, receipt, 0o644)
}

// splitFolders cuts a home's files into the folders that are replaced whole: bin, files and each tool.
func splitFolders(files filetree.Tree) map[string]filetree.Tree {
	folders := map[string]filetree.Tree{"bin": {}, "files": {}}
	for name, file := range files {
		folder, below, _ := strings.Cut(name, "/")
		if folder == "tools" {
			var tool string
			tool, below, _ = strings.Cut(below, "/")
			folder = path.Join(folder, tool)
		}
		if below != "" {
			if folders[folder] == nil {
				folders[folder] = filetree.Tree{}
			}
			folders[folder][below] = file
		}
	}
	return folders
}
