package roles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rolekit/internal/filetree"
	"rolekit/internal/xdg"
)

const fetchTimeout = 5 * time.Minute

// origin is the commit that a fetched role came from. It is zero for any other role.
type origin struct{ url, commit, checkout string }

// holds keeps someone else's role from naming this machine's files.
func (o origin) holds(path string) bool {
	below, err := filepath.Rel(o.checkout, path)
	return o.url == "" || err == nil && filepath.IsLocal(below)
}

// reference returns the URL of a folder of the checkout, pinned to its commit.
func (o origin) reference(dir string) string {
	below, _ := filepath.Rel(o.checkout, dir)
	return o.url + "#" + strings.TrimSuffix(o.commit+":"+below, ":.")
}

// Origin returns the pinned git URL of a role that was fetched, or "".
func (r *Role) Origin() string {
	if r.folder.origin.url == "" {
		return ""
	}
	return r.folder.origin.reference(r.folder.path)
}

func isGitURL(ref string) bool {
	return slices.ContainsFunc([]string{"git+", "git@", "git://", "ssh://", "https://", "http://", "file://"}, func(prefix string) bool { return strings.HasPrefix(ref, prefix) })
}

func holdsPassword(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.User != nil && strings.Contains(parsed.Scheme, "http")
}

func isCommit(revision string) bool {
	return (len(revision) == 40 || len(revision) == 64) && strings.Trim(revision, digits+"abcdef") == ""
}

// fetch returns the folder that URL#REVISION:DIR names. A commit that is in the cache needs no network.
func fetch(ref string, mustBePinned bool) (folder, error) {
	address, fragment, _ := strings.Cut(ref, "#")
	revision, dir, _ := strings.Cut(fragment, ":")
	switch {
	case holdsPassword(address):
		return folder{}, errors.New("a login in a git URL would reach the provenance; give it to git's credential helper")
	case strings.HasPrefix(revision, "-") || !filepath.IsLocal(cmp.Or(dir, ".")):
		return folder{}, fmt.Errorf("%s must read URL#REVISION:DIR, with a folder inside the repository", ref)
	}
	cache, err := xdg.Cache("rolekit")
	if err != nil {
		return folder{}, err
	}
	from, checkouts := origin{url: address, commit: revision}, filepath.Join(cache, "git")
	if _, err := os.Stat(filepath.Join(checkouts, revision)); !isCommit(revision) || err != nil {
		if from.commit, err = checkOut(strings.TrimPrefix(address, "git+"), cmp.Or(revision, "HEAD"), checkouts); err != nil {
			return folder{}, fmt.Errorf("cannot fetch %s: %w", ref, err)
		}
	}
	from.checkout = filepath.Join(checkouts, from.commit)
	at := folder{path: filepath.Join(from.checkout, dir), origin: from}
	if _, err := os.Stat(at.resolve(manifestName)); err != nil {
		return at, fmt.Errorf("%s has no %s; name the role's folder as URL#REVISION:DIR", ref, manifestName)
	}
	if mustBePinned && !isCommit(revision) {
		return at, fmt.Errorf("a branch or tag can move under the lock; write extends = %q", from.reference(at.path))
	}
	return at, nil
}

// checkOut puts a revision's files in a folder that is named for its commit.
func checkOut(address, revision, checkouts string) (commit string, err error) {
	if err := os.MkdirAll(checkouts, 0o755); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(checkouts, "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"fetch", "--quiet", "--depth=1", "--", address, revision},
		{"-c", "core.autocrlf=false", "-c", "core.hooksPath=" + os.DevNull, "checkout", "--quiet", "--detach", "FETCH_HEAD"},
		{"rev-parse", "HEAD"},
	} {
		if commit, err = git(ctx, draft, args); err != nil {
			return "", err
		}
	}
	if err := os.RemoveAll(filepath.Join(draft, ".git")); err != nil {
		return "", err
	}
	files, err := filetree.Scan(draft)
	if err := errors.Join(err, files.Confine()); err != nil {
		return "", err
	}
	if err = os.Rename(draft, filepath.Join(checkouts, commit)); errors.Is(err, os.ErrExist) {
		err = nil // an earlier run has brought the same commit
	}
	return commit, err
}

func git(ctx context.Context, dir string, args []string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	// Inside one of git's own hooks, these name the user's repository.
	cmd.Dir, cmd.Env = dir, slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}, name)
	})
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git: %s", strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSpace(string(output)), cmp.Or(ctx.Err(), err)
}
