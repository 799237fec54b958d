package reread

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"rolekit/indexer/internal/private"
	"rolekit/indexer/internal/recall"
	"rolekit/internal/filetree"
	"rolekit/internal/xdg"
)

const (
	// A runtime may clear old answers from a context without saying so.
	heldFor = 30 * time.Minute
	// After so many returns for the whole text, a caller always gets that.
	mostComebacks = 2
)

// Caller is one agent of a conversation, as a runtime's hook names it. Subagents share a server, but not a context.
type Caller struct{ Conversation, Agent string }

type holdings struct {
	Comebacks int
	Reads     map[string]holding
}

type holding struct {
	Hash string
	// At is when the caller last got the whole text. WasShort says that its last answer was less.
	At       time.Time
	WasShort bool
}

func place() private.Place { return private.Below(xdg.Cache, "reads-v1") }

func short(name string) string { return filetree.Digest([]byte(name))[:16] }

// Answer shortens the tagged answer to a question, if the caller holds an earlier answer to it.
// One that asks again after a short answer, with nothing changed, gets the whole.
func (c Caller) Answer(store recall.Store, question, tagged string) string {
	_, hash := cutTag(tagged)
	if hash == "" || c.Conversation == "" {
		return tagged
	}
	name, known := short(c.Conversation)+"-"+short(c.Agent), holdings{Reads: map[string]holding{}}
	if content, err := os.ReadFile(place().Find(name)); err == nil && (json.Unmarshal(content, &known) != nil || known.Reads == nil) {
		known = holdings{Reads: map[string]holding{}}
	}
	answer, last := tagged, known.Reads[question]
	switch {
	case time.Since(last.At) > heldFor || known.Comebacks >= mostComebacks:
	case last.WasShort && last.Hash == hash:
		known.Comebacks++
	default:
		answer = Since(store, tagged, last.Hash)
	}
	if answer == tagged {
		last.At = time.Now()
	}
	known.Reads[question] = holding{hash, last.At, answer != tagged}
	if content, err := json.Marshal(known); err != nil || place().Write(name, os.O_TRUNC, content) != nil {
		return tagged // a comeback would go unnoticed
	}
	return answer
}

// Forget is for a conversation that is compacted, resumed or cleared. It also drops what is too old to be held by anyone.
func Forget(conversation string) {
	for _, dir := range place().Folders() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			isItsOwn, _ := filepath.Match(short(conversation)+"-*", entry.Name())
			if info, err := entry.Info(); isItsOwn || err == nil && time.Since(info.ModTime()) > heldFor {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
}
