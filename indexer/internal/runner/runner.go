// Package runner runs a command exactly as it was asked for, and shows its output shorter.
package runner

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"rolekit/indexer/internal/compact"
	"rolekit/indexer/internal/recall"
	"rolekit/indexer/internal/savings"
)

// Options say how to treat a command's output.
type Options struct {
	// Plan is asked for while the command runs, so that it costs no time.
	Plan  func() compact.Plan
	Store recall.Store
	// OnlyWatches lets all output through, and still samples it.
	OnlyWatches bool
	// Meanwhile is upkeep that runs beside the command.
	Meanwhile func()
}

// Result is how a command ended, and the start of what it wrote and of what was shown.
type Result struct {
	Status          syscall.WaitStatus
	Original, Shown savings.Sample
	// WasRecalled says that the output held a recalled text, and so was let through.
	WasRecalled bool
}

// Run runs a command on this process's input. Its two outputs stay apart, unless they lead to the same place.
func Run(words []string, options Options) (result Result, err error) {
	runtime.LockOSThread() // the command is killed when the thread that started it ends
	defer runtime.UnlockOSThread()
	targets := []*os.File{os.Stdout, os.Stderr}
	if Identify(os.Stdout) == Identify(os.Stderr) {
		targets = targets[:1]
	}
	var streams []*stream
	for _, target := range targets {
		s, err := newStream(target, options)
		if err != nil {
			return result, NotStarted{words[0], err}
		}
		streams = append(streams, s)
	}
	run, signals := recall.NewID(), catchSignals()
	pid, err := start(words, &syscall.ProcAttr{
		Env: append(environmentWithout(recall.Inside(run)), recall.Inside(run)), Sys: attributes(),
		Files: []uintptr{uintptr(syscall.Stdin), streams[0].writeEnd.Fd(), streams[len(streams)-1].writeEnd.Fd()},
	})
	if err != nil {
		return result, err
	}
	var readers sync.WaitGroup
	for _, s := range streams {
		_ = s.writeEnd.Close()
		readers.Go(s.read)
	}
	go func() { options.Plan().Shorten(nil, false) }() // so that the code is paged in when the output comes
	go options.Meanwhile()
	ended := make(chan struct{})
	go forward(signals, pid, ended)
	go tick(streams, ended)
	result.Status, err = wait(pid)
	if close(ended); err != nil {
		return result, err
	}
	for _, s := range streams {
		_ = s.readEnd.SetReadDeadline(time.Now().Add(grace))
	}
	readers.Wait()
	result.WasRecalled = options.Store.WasMarked(run)
	for i := len(streams) - 1; i >= 0; i-- { // stderr first: it has the build, and stdout the verdict
		s := streams[i]
		err = errors.Join(err, s.finish(result.Status.ExitStatus() != 0, result.WasRecalled), s.handOver())
		_, _ = result.Original.Write(s.original)
		_, _ = result.Shown.Write(s.shown)
	}
	return result, err
}

func tick(streams []*stream, ended <-chan struct{}) {
	began, ticker := time.Now(), time.NewTicker(time.Second)
	isAttended := term.IsTerminal(syscall.Stdin)
	for {
		select {
		case <-ended:
			return
		case <-ticker.C:
			for _, s := range streams {
				s.tick(time.Since(began), isAttended)
			}
		}
	}
}

// grace is how long output is waited for after the command has ended. Only a child that it left behind takes that long.
const grace = 100 * time.Millisecond

// stream is a pipe from the command into a capture.
type stream struct {
	*capture
	readEnd, writeEnd, target *os.File
	isStillOpen               bool
}

func newStream(target *os.File, options Options) (*stream, error) {
	s := &stream{capture: &capture{plan: options.Plan, store: options.Store, to: target, isPassing: options.OnlyWatches}, target: target}
	var err error
	s.readEnd, s.writeEnd, err = os.Pipe()
	return s, err
}

func (s *stream) read() {
	const mostBuffered = 1 << 20 // what a pipe can hold
	_, err := io.CopyBuffer(s.capture, struct{ io.Reader }{s.readEnd}, make([]byte, 64<<10))
	if errors.Is(err, os.ErrDeadlineExceeded) { // it may have passed while a slow reader held us up
		_ = s.readEnd.SetReadDeadline(time.Now().Add(grace))
		rest, unfinished := io.ReadAll(io.LimitReader(s.readEnd, mostBuffered))
		_, err = s.Write(rest)
		s.isStillOpen = err == nil && (unfinished != nil || len(rest) == mostBuffered)
	}
	if !s.isStillOpen {
		_ = s.readEnd.Close()
	}
}

// handOver has cat pass on what a child that was left behind still writes. A closed pipe would kill it.
func (s *stream) handOver() error {
	if !s.isStillOpen {
		return nil
	}
	cat := exec.Command("cat") //nolint:noctx // it is to outlive us
	cat.Stdin, cat.Stdout = s.readEnd, s.target
	return errors.Join(syscall.SetNonblock(int(s.readEnd.Fd()), false), cat.Start())
}
