// Package progress tells the user what is going on: bars on a terminal, plain lines elsewhere.
package progress

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// smallestBar keeps bars to the transfers that last. Hundreds of small ones would scroll the screen.
const smallestBar = 4 << 20

// Reporter is safe for concurrent use. A nil Reporter is silent.
type Reporter struct {
	out      io.Writer
	terminal bool

	mu       sync.Mutex
	bars     *mpb.Progress // set while a bar is on screen
	running  int
	warnings []string
}

// New returns a Reporter that writes to out.
func New(out io.Writer) *Reporter {
	file, isFile := out.(*os.File)
	return &Reporter{out: out, terminal: isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

// Printf reports a step.
func (r *Reporter) Printf(format string, args ...any) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	out := r.out
	if r.bars != nil {
		out = r.bars
	}
	_, _ = fmt.Fprintf(out, format+"\n", args...)
}

// Warnf reports trouble that does not stop the work.
func (r *Reporter) Warnf(format string, args ...any) {
	if r == nil {
		return
	}
	message, label := fmt.Sprintf(format, args...), "warning:"
	r.mu.Lock()
	repeated := slices.Contains(r.warnings, message)
	r.warnings = append(r.warnings, message)
	r.mu.Unlock()
	if r.terminal && os.Getenv("NO_COLOR") == "" {
		label = "\x1b[33m" + label + "\x1b[0m"
	}
	if !repeated {
		r.Printf("%s %s", label, message)
	}
}

// Track reports the reading of body, whose size is negative when unknown. Call done when it ends.
func (r *Reporter) Track(name string, size int64, body io.Reader) (tracked io.Reader, done func()) {
	if r == nil || r.terminal && size >= 0 && size < smallestBar {
		return body, func() {}
	}
	if !r.terminal {
		r.Printf("fetching %s", name)
		return body, func() {}
	}
	bar := r.start(name, size, decor.CountersKibiByte("%.1f/%.1f", decor.WCSyncSpace))
	return &counter{body, bar}, func() { r.finish(bar) }
}

// Count shows on a terminal how many of total steps are taken. Call done when they end.
func (r *Reporter) Count(name string, total int) (step, done func()) {
	if r == nil || !r.terminal || total == 0 {
		return func() {}, func() {}
	}
	bar := r.start(name, int64(total), decor.CountersNoUnit("%d/%d", decor.WCSyncSpace))
	return bar.Increment, func() { r.finish(bar) }
}

func (r *Reporter) start(name string, total int64, amount decor.Decorator) *mpb.Bar {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bars == nil {
		r.bars = mpb.New(mpb.WithOutput(r.out), mpb.WithWidth(30))
	}
	r.running++
	return r.bars.AddBar(total, mpb.BarRemoveOnComplete(), mpb.AppendDecorators(amount, decor.Name(" "+name)))
}

func (r *Reporter) finish(bar *mpb.Bar) {
	bar.Abort(true)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running--; r.running == 0 {
		r.bars.Wait()
		r.bars = nil
	}
}

type counter struct {
	body io.Reader
	bar  *mpb.Bar
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.body.Read(p)
	c.bar.IncrBy(n)
	return n, err
}

// Size formats a number of bytes for people.
func Size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
