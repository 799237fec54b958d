package registrar

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"rolekit/internal/atomicfile"
	"rolekit/internal/textfile"
)

const (
	maxConfigSize = 256 << 20
	maxRewrites   = 50
)

var errRewritten = errors.New("another program keeps rewriting it; try again")

// file is what was read, to edit and to notice a rewrite by.
type file struct {
	path    string // with symlinks followed, unless a link itself is to be replaced
	content []byte
	mode    fs.FileMode
	exists  bool
	lockDir string
}

func (f file) reread() (file, error) {
	f.content, f.exists = nil, false
	handle, err := os.OpenFile(f.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return f, err
	}
	defer handle.Close()
	info, err := handle.Stat()
	if err != nil {
		return f, err
	}
	f.mode, f.exists = info.Mode().Perm(), true
	f.content, err = textfile.ReadAll(handle, f.path, maxConfigSize)
	return f, err
}

// outcome is what an edit makes of a file.
type outcome struct {
	content []byte
	write   bool
	delete  bool
	record  *record // nil once nothing in the file is ours
	changes []Change
}

// update reads a file, edits it and writes it back, again if somebody else wrote in between.
// It reports to the registrar's changes, under shown.
func (r *Registrar) update(ctx context.Context, agent, shown string, target file, edit func(file, record) (outcome, error)) {
	before, recorded := r.ledger.Files[target.path]
	var result outcome
	err := errRewritten
	for attempt := 0; errors.Is(err, errRewritten) && attempt < maxRewrites; attempt++ {
		time.Sleep(time.Duration(attempt) * time.Millisecond)
		if target, err = target.reread(); err == nil {
			result, err = edit(target, before)
		}
		if err == nil {
			err = r.commit(ctx, target, result)
		}
	}
	if err != nil {
		if delete(r.ledger.Files, target.path); recorded {
			r.ledger.Files[target.path] = before
		}
		result.changes = []Change{{Action: Failed, Detail: err.Error()}}
	}
	for _, change := range result.changes {
		change.Agent, change.File = agent, shown
		r.changes = append(r.changes, change)
	}
}

func (r *Registrar) commit(ctx context.Context, target file, result outcome) error {
	if result.record != nil {
		r.ledger.Files[target.path] = *result.record
	}
	var err error
	switch {
	case r.dryRun:
	case result.delete:
		if err = target.requireUnchanged(); err == nil {
			err = os.Remove(target.path)
		}
	case result.write:
		err = r.replace(ctx, target, result.content)
	}
	if err == nil && result.record == nil {
		delete(r.ledger.Files, target.path)
	}
	return err
}

// replace saves the ledger first: after a kill between the two, no entry is ours without a record.
func (r *Registrar) replace(ctx context.Context, target file, content []byte) error {
	if err := r.ledger.makeFolder(filepath.Dir(target.path)); err != nil {
		return err
	}
	if err := r.ledger.save(ctx); err != nil {
		return fmt.Errorf("%s is unchanged, as the edit could not be recorded: %w", target.path, err)
	}
	held := false
	defer func() {
		if held {
			_ = os.Remove(target.lockDir)
		}
	}()
	return atomicfile.Replace(ctx, target.path, content, target.mode, func() error {
		if r.beforeReplace != nil {
			r.beforeReplace(target.path)
		}
		held = target.lockDir != "" && holdLockDir(ctx, target.lockDir)
		return errors.Join(ctx.Err(), target.requireUnchanged())
	})
}

func (f file) requireUnchanged() error {
	now, err := f.reread()
	if err == nil && (now.exists != f.exists || !bytes.Equal(now.content, f.content)) {
		return fmt.Errorf("%s: %w", f.path, errRewritten)
	}
	return err
}

// holdLockDir takes a runtime's own lock, a folder that counts as abandoned once it is ten seconds old.
func holdLockDir(ctx context.Context, dir string) bool {
	const stale = 10 * time.Second
	for start := time.Now(); ctx.Err() == nil && time.Since(start) < 2*stale; time.Sleep(5 * time.Millisecond) {
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return err == nil
		}
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > stale {
			_ = os.Remove(dir)
		}
	}
	return false
}

// edited returns the outcome of giving a file new content, with the way back recorded.
func edited(current file, before, after record, content []byte, changes []Change) (outcome, error) {
	var err error
	original, isKnown := before.Undo.apply(current.content)
	if !isKnown { // only then is the file parsed again
		original, _, err = withoutOurItems(current, before)
	}
	after.Created, after.Undo = after.Created || !current.exists, newUndo(original, content)
	return outcome{content: content, write: true, record: &after, changes: changes}, err
}

// withoutUs returns a file's content with our part taken out, and the items that this removes.
// If nobody else has written to the file since we did, these are the bytes that we found.
func withoutUs(current file, mine record) (content []byte, items []string, err error) {
	content, items, err = withoutOurItems(current, mine)
	if original, ok := mine.Undo.apply(current.content); ok {
		return original, items, nil
	}
	return content, items, err
}

func withoutOurItems(current file, mine record) (content []byte, items []string, err error) {
	if mine.Dialect == "" {
		return withoutGuidance(current)
	}
	return withoutEntries(current, mine)
}

// restore takes our part out of one file, and the file too if we made it and nothing else is in it.
func (r *Registrar) restore(ctx context.Context, path string, mine record) {
	target, deleted := file{path: path, lockDir: mine.LockDir}, false
	r.update(ctx, mine.Agent, path, target, func(current file, _ record) (outcome, error) {
		content, items, err := withoutUs(current, mine)
		result := outcome{content: content, write: current.exists && !bytes.Equal(content, current.content)}
		rest := string(bytes.TrimSpace(content))
		deleted = current.exists && mine.Created && (rest == "" || rest == "{}" || rest+"\n" == mine.Seed)
		result.delete = deleted
		for _, item := range items {
			result.changes = append(result.changes, Change{Item: item, Action: Removed})
		}
		return result, err
	})
	if deleted && mine.ReplacedLink != "" && !r.dryRun {
		_ = os.Symlink(mine.ReplacedLink, path) // fails only if the file could not be removed, which was reported
	}
}
