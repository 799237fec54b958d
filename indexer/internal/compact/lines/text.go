// Package lines holds a command's output while it is shortened, and knows which of its lines must stay.
package lines

import (
	"fmt"
	"strconv"
	"strings"
)

// Text is what a shortening step has made so far.
type Text struct {
	Lines []string
	// Dropped counts the lines that are gone with no mark in their place.
	Dropped int
	pinned  map[string]bool
}

// A Step writes a shorter form of in to out, and reports whether it knew the format.
// It keeps each line that it does not understand.
type Step func(in []string, out *Text) (isRecognised bool)

// Split returns the lines of some output.
func Split(output string) *Text {
	return &Text{Lines: strings.Split(strings.TrimSuffix(output, "\n"), "\n")}
}

// Apply runs a step. If that does not recognise the text, or panics, the text stays as it is.
func (t *Text) Apply(step Step) (isApplied bool) {
	defer func() { _ = recover() }()
	next := &Text{Dropped: t.Dropped}
	if !step(t.Lines, next) {
		return false
	}
	for line := range t.pinned {
		next.pin(line)
	}
	*t = *next
	return true
}

// Keep adds lines that a budget may still cut.
func (t *Text) Keep(lines ...string) { t.Lines = append(t.Lines, lines...) }

// Pin adds a line that names a failure, its place or its cause. No budget cuts it.
func (t *Text) Pin(line string) {
	t.Keep(line)
	t.pin(line)
}

func (t *Text) pin(line string) {
	if t.pinned == nil {
		t.pinned = map[string]bool{}
	}
	t.pinned[line] = true
}

// Append adds another text, with its pins and its count.
func (t *Text) Append(other *Text) {
	t.Keep(other.Lines...)
	t.Skip(other.Dropped)
	for line := range other.pinned {
		t.pin(line)
	}
}

// IsPinned reports whether a step has pinned the line.
func (t *Text) IsPinned(line string) bool { return t.pinned[line] }

// Skip leaves out some lines whose shape shows that they are noise, whatever words they hold.
func (t *Text) Skip(count int) { t.Dropped += count }

// Drop leaves a line out, unless it reports trouble.
func (t *Text) Drop(line string) {
	if IsTrouble(line) {
		t.Pin(line)
	} else {
		t.Skip(1)
	}
}

// Pass is for a line that a step does not understand: only an empty one goes.
func (t *Text) Pass(line string) {
	if strings.TrimSpace(line) == "" {
		t.Skip(1)
	} else {
		t.Keep(line)
	}
}

func (t *Text) String() string {
	if len(t.Lines) == 0 {
		return ""
	}
	return strings.Join(t.Lines, "\n") + "\n"
}

// More is the mark of an omission.
func More(count int) string { return fmt.Sprintf("[%d more lines]", count) }

// standsFor returns how many lines of the original a line is.
func standsFor(line []byte) int {
	if len(line) > 0 && line[0] == '[' {
		if number, isMark := strings.CutSuffix(string(line[1:]), " more lines]"); isMark {
			if count, err := strconv.Atoi(number); err == nil && count > 0 {
				return count
			}
		}
	}
	return 1
}
