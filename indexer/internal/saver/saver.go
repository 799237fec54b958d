// Package saver brings together what spending fewer tokens takes, for the command line, the server and the hooks alike. It needs no index.
package saver

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"rolekit/indexer/internal/compact"
	"rolekit/indexer/internal/compact/filters"
	"rolekit/indexer/internal/notes"
	"rolekit/indexer/internal/recall"
	"rolekit/indexer/internal/reread"
	"rolekit/indexer/internal/savings"
	"rolekit/indexer/internal/settings"
	"rolekit/indexer/internal/workspace"
)

// Saver serves one conversation in one workspace.
type Saver struct {
	settings.Saving
	Store  recall.Store
	Ledger savings.Ledger
	// Trouble is what is wrong with the settings. Saving goes on without the file, as no command may fail for it.
	Trouble error

	root      string
	noProject error
}

// New returns the Saver of a root, or for "" of the repository around the current folder, if there is one.
func New(root, conversation string) *Saver {
	s, project := &Saver{}, ""
	if s.root, s.noProject = workspace.Root(root); s.noProject == nil {
		project = workspace.Project(s.root)
	}
	configured, err := settings.Load(s.root)
	if s.Trouble = err; err != nil {
		configured, _ = settings.Load("")
	}
	s.Saving = configured.Saving
	s.Store, s.Ledger = recall.NewStore(s.StoreMegabytes), savings.For(project, conversation, s.Saving)
	return s
}

// Root fails outside a project.
func (s *Saver) Root() (string, error) { return s.root, s.noProject }

// LoadFilters returns those in force: for some commands, or with none for all.
func (s *Saver) LoadFilters(commands ...[]string) filters.Set {
	var programs []string
	for _, words := range commands {
		programs = append(programs, compact.Program(words))
	}
	return filters.Load(s.root, s.Filters, programs...)
}

// Notes returns the project's.
func (s *Saver) Notes() (notes.Book, error) {
	if s.noProject != nil {
		return notes.Book{}, s.noProject
	}
	return notes.Of(s.root)
}

// Recall writes an original or a part of it, and enters that as a cost.
func (s *Saver) Recall(out io.Writer, id string, part recall.Selection) error {
	s.Store.Mark()
	var shown savings.Sample
	defer func() { s.Ledger.Record(savings.Recall, "", nil, shown) }()
	return s.Store.Copy(io.MultiWriter(&shown, out), id, part)
}

// Reread tags the answer to a read. For a caller that gives the hash of an earlier one, it is only what has changed.
func (s *Saver) Reread(answer, held string) (tagged, shown string) {
	tagged = reread.Tag(s.Store, answer)
	return tagged, s.Shorten(tagged, func() string { return reread.Since(s.Store, tagged, held) })
}

// Shorten enters a shorter form of a read in the ledger, unless the conversation is held out.
func (s *Saver) Shorten(whole string, shorten func() string) string {
	if s.Ledger.IsHeldOut() {
		return whole
	}
	short := shorten()
	if short != whole {
		s.Ledger.Record(savings.Reread, "", []byte(whole), []byte(short))
	}
	return short
}

// CatchUp has another roleindex count the ledger's texts once many wait. If this one lives a while, it also drops old originals.
func (s *Saver) CatchUp() {
	time.AfterFunc(time.Second/4, s.Store.Tidy)
	if program, err := os.Executable(); err == nil && savings.IsBehind() {
		counter := exec.Command(program, "savings", "--all") //nolint:noctx // it is to outlive us
		counter.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if counter.Start() == nil {
			go func() { _ = counter.Wait() }()
		}
	}
}
