package provision

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filetree"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/registrar"
	"rolekit/roles"
)

// Installation is what Install did.
type Installation struct {
	Registration
	Root    string   `json:"root"`
	Tools   []Part   `json:"tools"`
	LeftOut []string `json:"left_out"`
}

// Install puts a role's tools in a home, and registers it with no fixed workspace:
// one home serves many repositories. It replaces the role that was there.
func Install(ctx context.Context, role *roles.Role, home Home, options Options) (Installation, error) {
	plan, err := makePlan(ctx, role, options, &home)
	if err != nil {
		return Installation{}, err
	}
	result := Installation{Registration: Registration{Role: plan.Role}, Root: plan.root, Tools: append([]Part{}, plan.Parts...), LeftOut: append([]string{}, plan.LeftOut...)}
	if err := os.MkdirAll(home.agents.Dir, 0o755); err != nil {
		return result, err
	}
	editor, err := registrar.Open(ctx, home.agents, plan.commandDir(), false)
	if err != nil {
		return result, err
	}
	defer editor.Close()
	if err := errors.Join(editor.MakeFolder(ctx, plan.root), editor.MakeFolder(ctx, home.path(publicDir))); err != nil {
		return result, err
	}
	if earlier, err := installedPlan(home); err == nil && !earlier.isImage() {
		dropped := slices.DeleteFunc(earlier.Agents, func(name string) bool { return slices.Contains(plan.Agents, name) || agents.All()[name] == nil })
		editor.Remove(ctx, dropped, earlier.wanted(""))
	}
	if err := writeRoot(ctx, plan); err != nil {
		return result, ExplainDamage(err)
	}
	if err := publish(home, plan, options.Progress); err != nil {
		return result, err
	}
	err = editor.Register(ctx, plan.Agents, plan.wanted("."))
	result.Changes = editor.Changes()
	return result, err
}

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

// ExplainDamage drops the cache entry that err found damaged, if any, and says so.
func ExplainDamage(err error) error {
	var damaged filetree.DamagedError
	if errors.As(err, &damaged) && cache.Forget(damaged.Store) {
		return fmt.Errorf("%w; it is now out of the cache, so run the command again", err)
	}
	return err
}

// Uninstall takes a role out of a home, and gives the agents' files their original bytes back.
func Uninstall(ctx context.Context, home Home) (Registration, error) {
	plan, err := installedPlan(home)
	if err != nil || plan.isImage() { // an install that was cut short, or is damaged, is removed all the same
		plan = &Plan{root: home.root()}
	}
	if _, err := os.Stat(home.agents.Dir); err != nil {
		return Registration{}, err
	}
	editor, err := registrar.Open(ctx, home.agents, plan.commandDir(), false)
	if err != nil {
		return Registration{}, err
	}
	defer editor.Close()
	editor.Remove(ctx, agents.Names(), plan.wanted(""))
	result := Registration{Role: plan.Role, Changes: editor.Changes()}
	// While a config still names our commands, they stay.
	if result.OK() {
		err = errors.Join(publish(home, &Plan{root: plan.root}, nil), os.RemoveAll(plan.root))
	}
	return result, errors.Join(err, editor.Tidy(ctx, result.OK()))
}
