// Package notes keeps what agents want to remember of a project. They are the user's data, apart from any index.
package notes

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rolekit/indexer/internal/workspace"
	"rolekit/internal/atomicfile"
	"rolekit/internal/filelock"
	"rolekit/internal/filetree"
	"rolekit/internal/textfile"
	"rolekit/internal/xdg"
)

const (
	schema = 1
	// LongestNote is in bytes.
	LongestNote = 16 << 10
	maxFileSize = 64 << 20
)

// Note is a text as it was written. Its id is never given again.
type Note struct {
	ID    int       `json:"id"`
	Saved time.Time `json:"saved"`
	Text  string    `json:"text"`
}

func (n Note) String() string { return fmt.Sprintf("#%d %s\n", n.ID, strings.TrimSuffix(n.Text, "\n")) }

type document struct {
	Schema  int    `json:"schema"`
	Project string `json:"project"`
	LastID  int    `json:"last_id"`
	Notes   []Note `json:"notes"`
}

// Book is the notes of one project, which all its worktrees share.
type Book struct{ project, file string }

// Of returns the book of the project that a root is in.
func Of(root string) (Book, error) {
	dir, err := xdg.Data("roleindex")
	project := workspace.Project(root)
	return Book{project, filepath.Join(dir, "memory", filetree.Digest([]byte(project))[:32]+".json")}, err
}

func (b Book) read() (d document, err error) {
	content, err := textfile.Read(b.file, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return d, nil
	} else if err != nil {
		return d, err
	}
	content = textfile.Clean(content)
	err = json.Unmarshal(content, &d)
	at, syntax := textfile.Position{File: b.file}, &json.SyntaxError{}
	if errors.As(err, &syntax) {
		at = textfile.PositionAt(b.file, content, int(syntax.Offset))
	}
	switch {
	case d.Schema > schema:
		return d, at.Errorf("these notes are from a newer roleindex; upgrade this one")
	case err != nil || d.Schema < 1:
		return d, at.Errorf("the notes are damaged, and are left as they are; mend the file, or move it away")
	}
	return d, nil
}

func (b Book) change(ctx context.Context, edit func(*document) error) error {
	if err := os.MkdirAll(filepath.Dir(b.file), 0o700); err != nil {
		return err
	}
	release, err := filelock.Dir(ctx, filepath.Dir(b.file))
	if err != nil {
		return err
	}
	defer release()
	d, err := b.read()
	if err == nil {
		err = edit(&d)
	}
	if err != nil {
		return err
	}
	d.Schema, d.Project = schema, b.project
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	if encoder.SetIndent("", "  "); encoder.Encode(d) != nil || content.Len() > maxFileSize {
		return fmt.Errorf("the notes would take over %d MiB; forget some", maxFileSize>>20)
	}
	return atomicfile.Write(ctx, b.file, content.Bytes(), 0o600)
}

// Receipt says what became of a note.
type Receipt struct {
	ID     int    `json:"id"`
	Action string `json:"action"`
}

func (r Receipt) String() string { return fmt.Sprintf("%s #%d\n", r.Action, r.ID) }

// Save keeps a text, less its private spans. One that is there already is not kept twice.
func (b Book) Save(ctx context.Context, text string) (receipt Receipt, err error) {
	switch text = withoutPrivate(text); {
	case strings.TrimSpace(text) == "":
		return receipt, errors.New("there is nothing to save, apart from what is private")
	case len(text) > LongestNote:
		return receipt, fmt.Errorf("the note is over the limit of %d KiB; split it", LongestNote>>10)
	case !utf8.ValidString(text):
		return receipt, errors.New("the note is not UTF-8 text")
	}
	err = b.change(ctx, func(d *document) error {
		for _, note := range d.Notes {
			if d.LastID = max(d.LastID, note.ID); note.Text == text {
				receipt = Receipt{note.ID, "kept"}
				return nil
			}
		}
		d.LastID++
		d.Notes, receipt = append(d.Notes, Note{d.LastID, time.Now().UTC().Truncate(time.Second), text}), Receipt{d.LastID, "saved"}
		return nil
	})
	return receipt, err
}

// Forget removes a note from the disk.
func (b Book) Forget(ctx context.Context, id int) (Receipt, error) {
	return Receipt{id, "forgot"}, b.change(ctx, func(d *document) error {
		i := slices.IndexFunc(d.Notes, func(note Note) bool { return note.ID == id })
		if i < 0 {
			return fmt.Errorf("there is no note #%d; a search shows their ids", id)
		}
		d.Notes = slices.Delete(d.Notes, i, i+1)
		return nil
	})
}
