package registrar

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filetree"
	"rolekit/provision/internal/configedit"
)

const ledgerSchema = 1

// ledger says what in a home is ours. It is kept on our side because
// Claude Code resets a config that holds a marker.
type ledger struct {
	Schema  int               `json:"schema"`
	Files   map[string]record `json:"files,omitempty"`   // by path, with symlinks followed
	Folders []string          `json:"folders,omitempty"` // that we created
	Copies  map[string]copied `json:"copies,omitempty"`  // the role's plain files, by path

	path   string
	stored *ledger // what the file holds; nil if there is none
}

// record is our part of one file.
type record struct {
	Agent     string             `json:"agent"`
	Dialect   configedit.Dialect `json:"dialect,omitempty"` // empty for guidance
	Seed      string             `json:"seed,omitempty"`
	LockDir   string             `json:"lock_dir,omitempty"`
	Workspace string             `json:"workspace,omitempty"`
	Created   bool               `json:"created,omitempty"`
	Tables    []string           `json:"tables,omitempty"` // the sections that we added
	Entries   []entry            `json:"entries,omitempty"`
	Hooks     []hookEntry        `json:"hooks,omitempty"`
	Settings  []settingEntry     `json:"settings,omitempty"`
	Events    []string           `json:"events,omitempty"` // the lists of hooks that we added
	// UserLink says that the user's own symlink leads here. ReplacedLink is the target of one that stood here.
	UserLink     bool   `json:"user_link,omitempty"`
	ReplacedLink string `json:"replaced_link,omitempty"`
	Undo         *undo  `json:"undo,omitempty"`
}

// entry is one server that we wrote.
type entry struct {
	Section string     `json:"section"`
	Name    string     `json:"name"`
	Item    string     `json:"item"`
	Command string     `json:"command"`
	Keys    [][]string `json:"keys"` // every other key in the entry is the user's
}

// undo turns the file as we left it back into the file without us, byte for byte.
type undo struct {
	SHA256 string `json:"sha256"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Text   []byte `json:"text"`
}

func newUndo(original, edited []byte) *undo {
	start, tail := 0, 0
	for start < min(len(original), len(edited)) && original[start] == edited[start] {
		start++
	}
	for tail < min(len(original), len(edited))-start && original[len(original)-1-tail] == edited[len(edited)-1-tail] {
		tail++
	}
	return &undo{filetree.Digest(edited), start, len(edited) - tail, original[start : len(original)-tail]}
}

// apply fails if anybody has changed the file since.
func (u *undo) apply(content []byte) ([]byte, bool) {
	if u == nil || u.Start < 0 || u.Start > u.End || u.End > len(content) || filetree.Digest(content) != u.SHA256 {
		return nil, false
	}
	return slices.Concat(content[:u.Start], u.Text, content[u.End:]), true
}

func readLedger(home, program string) (*ledger, error) {
	l := &ledger{Schema: ledgerSchema, Files: map[string]record{}, Copies: map[string]copied{}, path: filepath.Join(home, ".local", "state", program, "ledger.json")}
	content, err := os.ReadFile(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err == nil {
		err = json.Unmarshal(content, l)
	}
	switch {
	case l.Schema > ledgerSchema:
		return nil, fmt.Errorf("%s is from a newer rolekit; upgrade this one", l.path)
	case err != nil:
		return nil, fmt.Errorf("%s: %w; delete it, and rolekit will know its entries by their commands", l.path, err)
	}
	if l.Files == nil {
		l.Files = map[string]record{}
	}
	if l.Copies == nil {
		l.Copies = map[string]copied{}
	}
	l.markStored()
	return l, nil
}

// save writes the ledger if it has changed. It is private: an undo may quote a config.
func (l *ledger) save(ctx context.Context) error {
	if stored := cmp.Or(l.stored, &ledger{}); slices.Equal(l.Folders, stored.Folders) && maps.Equal(l.Copies, stored.Copies) && maps.EqualFunc(l.Files, stored.Files, sameRecord) {
		return nil
	}
	if err := l.makeFolder(filepath.Dir(l.path)); err != nil {
		return err
	}
	content, err := json.Marshal(l)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(ctx, l.path, content, 0o600); err != nil {
		return err
	}
	l.markStored()
	return nil
}

// markStored can copy shallowly: a record is replaced, never changed in place.
func (l *ledger) markStored() {
	l.stored = &ledger{Files: maps.Clone(l.Files), Folders: slices.Clone(l.Folders), Copies: maps.Clone(l.Copies)}
}

func sameRecord(a, b record) bool { return reflect.DeepEqual(a, b) }

// makeFolder is os.MkdirAll that remembers what it made.
func (l *ledger) makeFolder(dir string) error {
	var missing []string
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(at); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, at)
	}
	if len(missing) == 0 {
		return nil
	}
	l.Folders = slices.Compact(slices.Sorted(slices.Values(append(l.Folders, missing...))))
	return os.MkdirAll(dir, 0o755)
}

// tidy removes the folders of ours that are empty, and the ledger once it has nothing to say.
func (l *ledger) tidy(ctx context.Context, isLast bool) error {
	removeEmpty := func() {
		for _, dir := range slices.Backward(l.Folders) {
			if info, err := os.Lstat(dir); err == nil && info.IsDir() {
				_ = os.Remove(dir) // fails for a folder that is in use
			}
		}
	}
	removeEmpty()
	if len(l.Files)+len(l.Copies) > 0 || !isLast {
		return l.save(ctx)
	}
	if err := os.Remove(l.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	removeEmpty()
	l.Folders, l.stored = nil, nil
	return nil
}
