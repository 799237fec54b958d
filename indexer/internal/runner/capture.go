package runner

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"time"

	"rolekit/indexer/internal/compact"
	"rolekit/indexer/internal/compact/lines"
	"rolekit/indexer/internal/recall"
	"rolekit/indexer/internal/savings"
)

const (
	// Output of more bytes or lines is not parsed, but goes through the budget as it comes.
	mostParsedBytes = 8 << 20
	mostParsedLines = 150_000
	// Of such output, a chunk is held at a time. A longer line, or more errors than mostKept, let it all through.
	chunk    = 1 << 20
	mostKept = 12 << 20
	// After patience, a command's output is shown if it is little, and else offered for recall: it may be killed.
	patience = 15 * time.Second
	little   = 1 << 10
)

// capture holds one of a command's streams back, to show it shorter. Whatever stands in the way of that, it lets the stream through.
type capture struct {
	plan  func() compact.Plan
	store recall.Store
	to    io.Writer

	mutex sync.Mutex
	// held is the stream from the offset base on. The entry has it up to saved, and to has it up to released.
	held                  []byte
	base, saved, released int
	lineCount             int
	entry                 *recall.Entry
	budget                *lines.Budget
	isPassing, isOffered  bool
	writtenAt             time.Time
	original, shown       savings.Sample
}

func (c *capture) Write(data []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	_, _ = c.original.Write(data)
	if c.writtenAt = time.Now(); c.isPassing {
		return c.show().Write(data)
	}
	c.held, c.lineCount = append(c.held, data...), c.lineCount+bytes.Count(data, []byte{'\n'})
	isLarge := len(c.held) > mostParsedBytes || c.lineCount > mostParsedLines
	if bytes.IndexByte(data, 0) >= 0 || (isLarge || c.budget != nil && len(c.held) > chunk) && !c.digest() {
		return len(data), c.pass()
	}
	return len(data), nil
}

func (c *capture) show() io.Writer { return io.MultiWriter(&c.shown, c.to) }

func (c *capture) unreleased() []byte { return c.held[max(c.released-c.base, 0):] }

// save puts all that has come into the store.
func (c *capture) save() (err error) {
	if c.entry == nil {
		if c.entry, err = c.store.Create(recall.NewID()); err != nil {
			return err
		}
	}
	if err = c.entry.Write(c.held[c.saved-c.base:]); err == nil {
		c.saved = c.base + len(c.held)
	}
	return err
}

// digest moves the whole lines that are held into the budget.
func (c *capture) digest() (isDone bool) {
	if c.save() != nil {
		return false
	}
	plan := c.plan()
	if c.budget == nil {
		c.budget = plan.Budget()
	}
	rest := c.unreleased()
	for end := bytes.IndexByte(rest, '\n'); end >= 0; end = bytes.IndexByte(rest, '\n') {
		c.budget.Add(plan.Clean(rest[:end]))
		rest = rest[end+1:]
	}
	c.base, c.lineCount = c.base+len(c.held)-len(rest), 0
	c.held = append(c.held[:0], rest...)
	return len(c.held) < chunk && c.budget.Size() < mostKept
}

// pass shows what was held back as it was, and lets the rest follow.
func (c *capture) pass() (err error) {
	if c.isPassing = true; c.base > c.released {
		earlier := c.entry.Reader()
		if _, err = io.CopyN(io.Discard, earlier, int64(c.released)); err == nil {
			_, err = io.CopyN(c.show(), earlier, int64(c.base-c.released))
		}
	}
	if err == nil && len(c.unreleased()) > 0 {
		_, err = c.show().Write(c.unreleased())
	}
	if c.entry != nil && c.isOffered && c.save() == nil {
		_ = c.entry.Close()
	} else if c.entry != nil {
		c.entry.Discard()
	}
	c.held, c.budget = nil, nil
	return err
}

// tick is called every second while the command runs. Someone at a terminal must see a prompt to answer it.
func (c *capture) tick(elapsed time.Duration, isAttended bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch waiting := c.unreleased(); {
	case c.isPassing || len(waiting) == 0 && c.base == 0:
	case isAttended && len(waiting) > 0 && !bytes.HasSuffix(waiting, []byte{'\n'}) && time.Since(c.writtenAt) > time.Second/2:
		_ = c.pass()
	case elapsed < patience:
	case c.base+len(c.held) <= little:
		_, _ = c.show().Write(waiting)
		c.released = len(c.held)
	case c.save() != nil:
		_ = c.pass()
	case !c.isOffered:
		c.isOffered = true
		fmt.Fprintf(c.show(), "[still running; so far: %s]\n", recall.Command(c.entry.ID))
	}
}

// finish shows the short form if that is worth it and the original is safe, and else the original.
func (c *capture) finish(hasFailed, mustPass bool) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.isPassing {
		return nil
	}
	if mustPass || c.budget == nil && len(c.unreleased()) == 0 {
		return c.pass()
	}
	short, dropped := c.shorten(hasFailed)
	ending := func(id string) string {
		if dropped > 0 {
			return lines.More(dropped) + " " + recall.Command(id) + "\n"
		}
		return "Original: " + recall.Command(id) + "\n"
	}
	isWorthIt := c.budget != nil && len(short) < (c.base-c.released)/20*19 || c.budget == nil && compact.IsWorthIt(short+ending(recall.NewID()), string(c.unreleased()))
	if !isWorthIt || c.save() != nil {
		return c.pass()
	}
	c.isPassing = true
	_ = c.entry.Close()
	_, err := io.WriteString(c.show(), short+ending(c.entry.ID))
	return err
}

func (c *capture) shorten(hasFailed bool) (short string, dropped int) {
	if c.budget == nil {
		return c.plan().Shorten(c.unreleased(), hasFailed)
	}
	for line := range bytes.Lines(c.held) {
		c.budget.Add(c.plan().Clean(bytes.TrimSuffix(line, []byte{'\n'})))
	}
	return c.budget.Finish(), 0
}
