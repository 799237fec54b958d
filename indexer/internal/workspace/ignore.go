package workspace

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"rolekit/internal/textfile"
	"rolekit/internal/xdg"
)

// ignoreFiles hold rules for their folder. Of two that disagree, the later wins.
func ignoreFiles() []string { return []string{".gitignore", ".ignore"} }

// rule is one line of an ignore file.
type rule struct {
	glob                                string
	dir                                 string // that it applies below, with a slash at its end
	isAnchored, isNegated, isForFolders bool
}

// rules are in rising order of precedence.
type rules []rule

func readRules(file, dir string) (all rules) {
	const maxSize = 1 << 20
	opened, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer opened.Close()
	content, _ := textfile.ReadAll(opened, file, maxSize)
	for line := range strings.SplitSeq(string(textfile.Clean(content)), "\n") {
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		r := rule{dir: strings.TrimSuffix(dir, "/") + "/"}
		line, r.isNegated = strings.CutPrefix(line, "!")
		line, r.isForFolders = strings.CutSuffix(line, "/")
		if r.isAnchored = strings.Contains(line, "/"); strings.HasSuffix(line, "/**") {
			line += "/*" // what is inside, and not the folder itself
		}
		r.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		all = append(all, r)
	}
	return all
}

// ignore takes an absolute path.
func (all rules) ignore(name string, isFolder bool) bool {
	base := path.Base(name)
	for _, r := range slices.Backward(all) {
		subject := base
		if r.isAnchored {
			subject = strings.TrimPrefix(name, r.dir)
		}
		if (isFolder || !r.isForFolders) && doublestar.MatchUnvalidated(r.glob, subject) {
			return !r.isNegated
		}
	}
	return false
}

// outerRules returns those that come from outside the root's own files: the user's, the repository's, and those of the folders above.
func outerRules(root string) (all rules) {
	top := repositoryOf(root)
	if top == "" {
		return nil
	}
	if config, err := xdg.Config("git"); err == nil {
		all = readRules(filepath.Join(config, "ignore"), top)
	}
	all = append(all, readRules(filepath.Join(commonDir(top), "info", "exclude"), top)...)
	for dir := top; dir != root; {
		for _, name := range ignoreFiles() {
			all = append(all, readRules(filepath.Join(dir, name), dir)...)
		}
		next, _, _ := strings.Cut(root[len(dir)+1:], "/")
		if dir += "/" + next; all.ignore(dir, true) {
			return nil // it was asked for all the same
		}
	}
	return all
}

// linkedGitDir returns where a .git file points, or "" if it is a folder or missing.
func linkedGitDir(top string) string {
	if info, err := os.Lstat(filepath.Join(top, ".git")); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := os.ReadFile(filepath.Join(top, ".git"))
	dir := strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(top, dir)
	}
	return dir
}

// GitDir returns the folder that holds the HEAD and the staging area of the repository around a root.
func GitDir(root string) string {
	top := cmp.Or(repositoryOf(root), root)
	return cmp.Or(linkedGitDir(top), filepath.Join(top, ".git"))
}

func isWorktree(top string) bool {
	return filepath.Base(filepath.Dir(linkedGitDir(top))) == "worktrees"
}

func commonDir(top string) string {
	if isWorktree(top) {
		return filepath.Dir(filepath.Dir(linkedGitDir(top)))
	}
	return GitDir(top)
}

// Project names the repository that a root is in, alike in all its worktrees. Outside one, it is the root.
func Project(root string) string {
	top := repositoryOf(root)
	if top == "" || !isWorktree(top) {
		return cmp.Or(top, root)
	}
	common, err := filepath.EvalSymlinks(commonDir(top))
	if err != nil {
		return top
	}
	return strings.TrimSuffix(common, "/.git")
}
