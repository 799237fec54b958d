package lines

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

const (
	// longestLine bounds a line that reports no trouble, in bytes.
	longestLine = 2000
	// aftermath is how many lines after an error are taken for its place and message.
	aftermath = 3
)

// Budget is the last resort: it keeps the first and last lines of a text, and between them only those that matter.
// It takes one line at a time, and holds no more than it will show.
type Budget struct {
	head, tail int
	weigh      func(line []byte) Importance

	shown bytes.Buffer
	// last is a ring of the newest lines past the head.
	last            []waiting
	count           int
	omitted, toKeep int
	saidBytes       int
	isSaid          map[string]bool
}

type waiting struct {
	text  []byte
	stays bool
}

// Importance says whether a budget may cut a line.
type Importance int

// A Trouble stays with the lines that follow it, and a Pinned line alone.
const (
	Ordinary Importance = iota
	Trouble
	Pinned
)

// NewBudget returns one of head and tail lines.
func NewBudget(head, tail int, weigh func(line []byte) Importance) *Budget {
	return &Budget{head: head, tail: tail, weigh: weigh, last: make([]waiting, tail), isSaid: map[string]bool{}}
}

// Add takes a line without its end.
func (b *Budget) Add(line []byte) {
	stays := b.judge(line)
	if b.count++; b.count <= b.head {
		b.show(line, stays)
		return
	}
	slot := &b.last[(b.count-b.head-1)%b.tail]
	if b.count > b.head+b.tail {
		b.settle(*slot)
	}
	if slot.stays = stays; stays || len(line) <= longestLine {
		slot.text = append(slot.text[:0], line...)
	} else {
		slot.text = clip(slot.text[:0], line)
	}
}

// judge has an error stay once: its thousandth copy says nothing new.
func (b *Budget) judge(line []byte) bool {
	importance := b.weigh(line)
	if importance == Trouble && !b.isSaid[string(line)] {
		b.isSaid[string(line)], b.saidBytes, b.toKeep = true, b.saidBytes+len(line), aftermath
		return true
	}
	b.toKeep--
	return importance == Pinned || b.toKeep >= 0 && importance != Trouble
}

func (b *Budget) settle(line waiting) {
	if line.stays {
		b.show(line.text, true)
	} else {
		b.omitted += standsFor(line.text)
	}
}

func (b *Budget) show(line []byte, isWhole bool) {
	if b.omitted > 0 {
		b.shown.WriteString(More(b.omitted) + "\n")
		b.omitted = 0
	}
	if !isWhole && len(line) > longestLine {
		line = clip(nil, line)
	}
	b.shown.Write(line)
	b.shown.WriteByte('\n')
}

func clip(into, line []byte) []byte {
	end := longestLine
	for end > 0 && !utf8.RuneStart(line[end]) {
		end--
	}
	return fmt.Appendf(append(into, line[:end]...), " [%d more bytes]", len(line)-end)
}

// Size is the memory that it holds, roughly.
func (b *Budget) Size() int { return 2*b.shown.Len() + 2*b.saidBytes + 64*len(b.isSaid) }

// Finish returns the text.
func (b *Budget) Finish() string {
	for i := max(b.count-b.tail, b.head); i < b.count; i++ {
		b.show(b.last[(i-b.head)%b.tail].text, true)
	}
	return b.shown.String()
}
