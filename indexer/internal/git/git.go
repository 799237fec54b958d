// Package git asks git about a workspace. It changes nothing, and runs no program that a repository's configuration names.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Repository is the one around a root. All paths are relative to that root.
type Repository struct{ Root string }

func (r Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}, args...)...)
	// A hook of git's sets these for its own repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	cmd.Dir, cmd.Env = r.Root, append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

func (r Repository) run(ctx context.Context, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if line, _, _ := strings.Cut(complaint.String(), "\n"); err != nil && line != "" {
		err = errors.New("git: " + strings.TrimPrefix(line, "fatal: "))
	}
	return string(output), err
}

// runOnFiles is run for a command that reads the work tree, which would send files through the repository's own filters.
func (r Repository) runOnFiles(ctx context.Context, args ...string) (string, error) {
	filters, _ := r.run(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	for _, key := range fields(filters) {
		args = slices.Insert(args, 0, "-c", key+"=")
	}
	return r.run(ctx, args...)
}

func fields(output string) []string {
	return strings.FieldsFunc(output, func(c rune) bool { return c == 0 })
}

// Commit returns the hash of what a user names, or of the empty tree for the HEAD of a repository with no commit.
// "main..." is where HEAD branched off main.
func (r Repository) Commit(ctx context.Context, ref string) (string, error) {
	if _, err := r.run(ctx, "rev-parse", "--git-dir"); err != nil {
		return "", err
	}
	name, isFork := strings.CutSuffix(strings.Replace(ref, "...HEAD", "...", 1), "...")
	hash, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err == nil && isFork {
		hash, err = r.run(ctx, "merge-base", strings.TrimSpace(hash), "HEAD")
	}
	if err != nil && ref == "HEAD" {
		hash, err = r.run(ctx, "hash-object", "-t", "tree", os.DevNull)
	}
	if err != nil {
		return "", fmt.Errorf("%q is not a commit, branch or tag of this repository", ref)
	}
	return strings.TrimSpace(hash), nil
}

// Change is a file that differs. Before is empty for a new one, and After for one that is gone.
type Change struct{ Before, After string }

// Diff compares a commit with another, or with the files on disk. Untracked ones are left out.
func (r Repository) Diff(ctx context.Context, commits ...string) (changes []Change, err error) {
	output, err := r.runOnFiles(ctx, slices.Concat([]string{"diff", "-z", "--name-status", "--relative", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules"}, commits, []string{"--"})...)
	for rest := fields(output); len(rest) >= 2; rest = rest[2:] {
		change := Change{rest[1], rest[1]}
		switch rest[0][0] {
		case 'A':
			change.Before = ""
		case 'D':
			change.After = ""
		case 'R':
			rest = rest[1:]
			change.After = rest[1]
		}
		changes = append(changes, change)
	}
	return changes, err
}

// Untracked returns the files that git neither tracks nor ignores.
func (r Repository) Untracked(ctx context.Context) ([]string, error) {
	output, err := r.run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return fields(output), err
}

// Renames returns, from the old path to the new, those that are staged or that HEAD's last move made. Without git there are none.
func (r Repository) Renames(ctx context.Context) map[string]string {
	renames := map[string]string{}
	for _, commits := range [][]string{{"HEAD@{1}", "HEAD"}, {"HEAD"}} {
		changes, _ := r.Diff(ctx, commits...)
		for _, change := range changes {
			if change.Before != change.After && change.Before != "" && change.After != "" {
				renames[change.Before] = change.After
			}
		}
	}
	return renames
}

// Dirty returns the files that differ from HEAD or are untracked. Without git there are none.
func (r Repository) Dirty(ctx context.Context) map[string]bool {
	dirty := map[string]bool{}
	untracked, err := r.Untracked(ctx)
	if err != nil {
		return dirty
	}
	changes, _ := r.Diff(ctx, "HEAD")
	for _, change := range changes {
		dirty[change.After] = true
	}
	for _, name := range untracked {
		dirty[name] = true
	}
	return dirty
}

// History returns the files of each of the latest commits that touch a file, the newest first.
func (r Repository) History(ctx context.Context, name string, most int) (commits [][]string, err error) {
	output, err := r.run(ctx, "log", "-z", "--no-merges", "--full-diff", "--name-only", "--relative", "--format=%x01", fmt.Sprint("--max-count=", most), "--", name)
	for commit := range strings.SplitSeq(output, "\x01") {
		if names := fields(strings.TrimLeft(commit, "\x00\n")); len(names) > 0 {
			commits = append(commits, names)
		}
	}
	return commits, err
}
