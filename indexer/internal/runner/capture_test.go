package runner

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"rolekit/indexer/internal/compact"
	"rolekit/indexer/internal/recall"
)

func newCapture(t *testing.T, megabytes int) (*capture, *strings.Builder) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	shown := &strings.Builder{}
	return &capture{plan: func() compact.Plan { return compact.For([]string{"job"}, nil) }, store: recall.NewStore(megabytes), to: shown}, shown
}

// feed writes lines in pieces that end anywhere.
func feed(c *capture, count int, line func(i int) string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(line(i) + "\n")
	}
	for rest := all.String(); rest != ""; rest = rest[min(len(rest), 65_000):] {
		_, _ = c.Write([]byte(rest[:min(len(rest), 65_000)]))
	}
	return all.String()
}

func recalled(t *testing.T, c *capture, shown string) string {
	t.Helper()
	text, err := c.store.Load(regexp.MustCompile(`[0-9a-f]{8}\b`).FindString(shown[strings.LastIndex(shown, "recall"):]), 1<<30)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestOutputTooLargeToParseKeepsItsErrorAndItsOriginal(t *testing.T) {
	c, shown := newCapture(t, 100)
	original := feed(c, 400_000, func(i int) string {
		return map[bool]string{true: "error: deep inside", false: fmt.Sprint("step ", i)}[i == 250_000]
	})
	if len(c.held) > 2*chunk {
		t.Errorf("%d bytes are held", len(c.held))
	}
	if err := c.finish(true, false); err != nil || !strings.Contains(shown.String(), "step 49\n[249950 more lines]\nerror: deep inside\n") || shown.Len() > 2000 {
		t.Fatal(err, shown)
	}
	if recalled(t, c, shown.String()) != original {
		t.Error("the original differs")
	}
}

func TestWhatCannotBeKeptIsNotShortened(t *testing.T) {
	c, shown := newCapture(t, 12) // it fills up after some has gone into the budget
	original := feed(c, 400_000, func(int) string { return rand.Text() })
	if err := c.finish(false, false); err != nil || shown.String() != original {
		t.Errorf("%v: %d bytes of %d", err, shown.Len(), len(original))
	}
}

func TestASlowCommandShowsALittleAndOffersTheRest(t *testing.T) {
	c, shown := newCapture(t, 1)
	step := func(i int) string { return fmt.Sprint("step ", i) }
	original := feed(c, 2, step)
	if c.tick(patience/2, false); shown.Len() > 0 {
		t.Fatal(shown)
	}
	if c.tick(patience, false); shown.String() != original {
		t.Fatal(shown)
	}
	original += feed(c, 500, step)
	c.tick(patience, false)
	original += feed(c, 1, step)
	if c.tick(patience, false); strings.Count(shown.String(), "still running") != 1 || recalled(t, c, shown.String()) != original {
		t.Fatal(shown)
	}
	if err := c.finish(false, false); err != nil || !strings.Contains(shown.String(), "[421 more lines]") || recalled(t, c, shown.String()) != original {
		t.Fatal(err, shown)
	}
}
