// Package savings keeps a local ledger of the tokens that were saved and spent, and prices it.
package savings

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rolekit/indexer/internal/private"
	"rolekit/indexer/internal/settings"
	"rolekit/internal/filelock"
	"rolekit/internal/tokens"
	"rolekit/internal/xdg"
)

const (
	ledgerName = "ledger.jsonl"
	// The ledger is set aside at this size, in place of the one that was set aside before.
	mostLedgerBytes = 32 << 20
	// SampleSize is where Claude Code cuts a command's output anyway. What lies beyond was never going to cost anything.
	SampleSize = 30_000
)

// Sample is a writer that keeps the first SampleSize bytes.
type Sample []byte

func (s *Sample) Write(data []byte) (int, error) {
	*s = append(*s, data[:min(len(data), SampleSize-len(*s))]...)
	return len(data), nil
}

// Kind is what happened.
type Kind string

// Schemas starts a stretch of a conversation, and Compaction another. Guidance and Memory stand with the schemas.
// Command, Recall and Answer are tool calls. Reread replaces an Answer by a shorter one.
const (
	Schemas    Kind = "schemas"
	Guidance   Kind = "guidance"
	Memory     Kind = "memory"
	Compaction Kind = "compaction"
	Subagent   Kind = "subagent"
	Hook       Kind = "hook"
	Command    Kind = "command"
	Recall     Kind = "recall"
	Answer     Kind = "answer"
	Reread     Kind = "reread"
)

// Event is one line of the ledger. Original and Shown are in tokens.
type Event struct {
	At           int64  `json:"at"`
	Project      string `json:"project,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	IsHeldOut    bool   `json:"held_out,omitempty"`
	Kind         Kind   `json:"kind"`
	Name         string `json:"name,omitempty"`
	Original     int    `json:"original,omitempty"`
	Shown        int    `json:"shown,omitempty"`
}

// pending is an event whose texts are not counted yet: loading the tokenizer takes longer than a run may add.
type pending struct {
	Event
	OriginalText []byte `json:"original_text,omitempty"`
	ShownText    []byte `json:"shown_text,omitempty"`
}

func place() private.Place { return private.Below(xdg.State, "savings-v1") }

// Ledger records for one conversation in one project.
type Ledger struct{ stamp Event }

// For returns a conversation's ledger. With no conversation, it takes the one that the environment names.
func For(project, conversation string, configured settings.Saving) Ledger {
	for _, variable := range []string{"ROLEINDEX_CONVERSATION", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"} {
		conversation = cmp.Or(conversation, os.Getenv(variable))
	}
	digest := sha256.Sum256([]byte(conversation))
	lot := int(binary.BigEndian.Uint32(digest[:]) % 100)
	return Ledger{Event{Project: project, Conversation: conversation, IsHeldOut: conversation != "" && lot < configured.HoldoutPercent}}
}

// IsHeldOut reports whether nothing is to be shortened in this conversation.
func (l Ledger) IsHeldOut() bool { return l.stamp.IsHeldOut }

// Record notes what was shown in place of an original. A ledger that cannot be written stops nothing.
func (l Ledger) Record(kind Kind, name string, original, shown []byte) {
	l.record(pending{Event{Kind: kind, Name: name}, original[:min(len(original), SampleSize)], shown[:min(len(shown), SampleSize)]})
}

// Charge notes a cost that is already counted.
func (l Ledger) Charge(kind Kind, tokens int) {
	l.record(pending{Event: Event{Kind: kind, Shown: tokens}})
}

func (l Ledger) record(p pending) {
	p.At, p.Project, p.Conversation, p.IsHeldOut = time.Now().UnixNano(), l.stamp.Project, l.stamp.Conversation, l.stamp.IsHeldOut
	content, _ := json.Marshal(p)
	_ = place().Write(fmt.Sprintf("%d-%d.pending", p.At, os.Getpid()), os.O_EXCL, content)
}

func pendingIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".pending" {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return names
}

// IsBehind reports whether so many texts wait to be counted that it is time to Read.
func IsBehind() bool {
	const many = 100
	return slices.ContainsFunc(place().Folders(), func(dir string) bool { return len(pendingIn(dir)) >= many && !filelock.IsUsed(dir) })
}

// Read counts the texts that wait, forgets them, and returns all events in order.
func Read(ctx context.Context) (events []Event, err error) {
	for _, dir := range place().Folders() {
		release, err := filelock.Dir(ctx, dir)
		if err != nil {
			return nil, err
		}
		counted, err := settle(ctx, dir)
		events = slices.Concat(events, counted, eventsIn(filepath.Join(dir, ledgerName+".old")), eventsIn(filepath.Join(dir, ledgerName)))
		if release(); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.At, b.At) })
	return slices.Compact(events), nil // an event may be both counted and in the ledger
}

func settle(ctx context.Context, dir string) (counted []Event, err error) {
	name, counter := filepath.Join(dir, ledgerName), tokens.NewCounter()
	if info, err := os.Stat(name); err == nil && info.Size() > mostLedgerBytes {
		_ = os.Rename(name, name+".old")
	}
	for _, file := range pendingIn(dir) {
		var p pending
		if content, err := os.ReadFile(file); err != nil || json.Unmarshal(content, &p) != nil {
			if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()) > time.Hour { // its writer is gone
				_ = os.Remove(file)
			}
			continue
		}
		original, first := counter.Count(string(p.OriginalText))
		shown, second := counter.Count(string(p.ShownText))
		if err := errors.Join(first, second, ctx.Err()); err != nil {
			return nil, err
		}
		p.Original, p.Shown = original, p.Shown+shown
		line, _ := json.Marshal(p.Event)
		// The line end comes first, in case a full disk has cut the last line short. In a sandbox the folder may be read-only.
		if counted = append(counted, p.Event); (private.Place{dir}).Write(ledgerName, os.O_APPEND, append([]byte{'\n'}, line...)) == nil {
			_ = os.Remove(file)
		}
	}
	return counted, nil
}

func eventsIn(name string) (events []Event) {
	content, _ := os.ReadFile(name)
	for line := range bytes.Lines(content) {
		var event Event
		if json.Unmarshal(line, &event) == nil {
			events = append(events, event)
		}
	}
	return events
}
