// Package supervise runs a helper program at a low priority, and sees to it that it and its children end.
package supervise

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	niceness      = 10
	checkInterval = 250 * time.Millisecond
	// mostKept is how much of the end of its standard error is kept.
	mostKept = 2000
)

// Command is a program to run.
type Command struct {
	Args, Env []string
	Dir       string
	// MaxMegabytes bounds the resident memory of it and its children. 0 is no bound.
	MaxMegabytes int
	// IsUrgent leaves its priority alone, as somebody waits for it.
	IsUrgent bool
}

// Process is a running program. Reading gives its output, and writing its input.
type Process struct {
	io.Reader
	io.Writer
	// Context ends with the program. Its cause says why.
	Context context.Context
	stop    func()
}

// Start runs a command until ctx ends, it exits, or it is closed.
func Start(ctx context.Context, command Command) (*Process, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	cmd, complaints := exec.CommandContext(ctx, command.Args[0], command.Args[1:]...), &tail{}
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = command.Dir, command.Env, complaints, attributes(), checkInterval
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		cancel(err)
		return nil, err
	}
	if !command.IsUrgent {
		_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, niceness) // it is a courtesy
	}
	var watchers sync.WaitGroup
	watchers.Go(func() {
		_ = cmd.Wait()   // the state says it better
		_ = cmd.Cancel() // its children
		cancel(fmt.Errorf("it ended with %s%s", cmd.ProcessState, complaints))
	})
	if command.MaxMegabytes > 0 {
		watchers.Go(func() { cancel(watchMemory(ctx, cmd.Process.Pid, command.MaxMegabytes)) })
	}
	return &Process{Reader: output, Writer: input, Context: ctx, stop: func() {
		cancel(os.ErrClosed)
		watchers.Wait()
	}}, nil
}

// Close ends the program, and waits for that.
func (p *Process) Close() error {
	p.stop()
	return nil
}

// Explain returns why the program ended, if that is what an error of its pipes comes from.
func (p *Process) Explain(err error) error {
	if err == nil {
		return nil
	}
	select {
	case <-p.Context.Done():
		return context.Cause(p.Context)
	case <-time.After(2 * checkInterval):
		return err
	}
}

// ErrMemory is the cause of the end of a program that took too much.
var ErrMemory = errors.New("it took too much memory")

func watchMemory(ctx context.Context, group, megabytes int) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(checkInterval):
			if residentBytes(ctx, group) > megabytes<<20 {
				return ErrMemory
			}
		}
	}
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.text = append(t.text, data...)
	t.text = t.text[max(len(t.text)-mostKept, 0):]
	return len(data), nil
}

func (t *tail) String() string {
	const mostShown = 300
	text := strings.Join(strings.Fields(string(t.text)), " ")
	if text == "" {
		return ""
	}
	return ": " + strings.ToValidUTF8(text[max(len(text)-mostShown, 0):], "")
}
