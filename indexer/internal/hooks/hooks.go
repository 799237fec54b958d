// Package hooks answers Claude Code's hooks. None may hold the agent up, so each has a deadline and gives up at it.
package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/workspace"
	"rolekit/internal/suggest"
)

const (
	deadline = 3 * time.Second
	// maxInput is above the largest file that a tool call carries.
	maxInput = 64 << 20
	// maxContext is how many characters Claude Code takes from a hook.
	maxContext = 10_000
)

// input is the part of a hook's JSON that is used.
type input struct {
	Event string `json:"hook_event_name"`
	Dir   string `json:"cwd"`
	Tool  string `json:"tool_name"`
	Call  struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
		Status   string `json:"status"`
		Todos    []struct {
			Status string `json:"status"`
		} `json:"todos"`
	} `json:"tool_input"`
}

type output struct {
	Specific struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

type hook struct {
	// event is the one of Claude Code's that it is registered for.
	event string
	run   func(context.Context, *live.Index, input) (context string, err error)
}

func all() map[string]hook {
	return map[string]hook{
		"pre-compact":    {"SessionStart", centralSymbols},
		"post-tool-use":  {"PostToolUse", reindex},
		"subagent-start": {"SubagentStart", overview},
		"task-completed": {"PostToolUse", leftovers},
	}
}

// Events returns the names that Run takes.
func Events() []string { return slices.Sorted(maps.Keys(all())) }

// Run answers one event. With no root, it takes the repository that the agent is in.
func Run(ctx context.Context, event, root string, in io.Reader, out io.Writer) error {
	h, ok := all()[event]
	if !ok {
		return fmt.Errorf("unknown event %q%s", event, suggest.Hint(event, Events()))
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	type result struct {
		output
		err error
	}
	done := make(chan result, 1)
	go func() { // apart, as its input may never end
		answer, err := h.answer(ctx, root, in)
		done <- result{answer, err}
	}()
	select {
	case r := <-done:
		if r.err != nil || r.Specific.Context == "" {
			return r.err
		}
		return json.NewEncoder(out).Encode(r.output)
	case <-time.After(deadline + deadline/10): // time for a write to be rolled back
		return errors.New("gave up, so as not to hold the agent up")
	}
}

func (h hook) answer(ctx context.Context, root string, in io.Reader) (answer output, err error) {
	defer func() {
		if failure := recover(); failure != nil { // a panic exits with 2, which would block the agent's action
			err = fmt.Errorf("failed, which is a bug: %v", failure)
		}
	}()
	var given input
	if err := json.NewDecoder(io.LimitReader(in, maxInput)).Decode(&given); err != nil && !errors.Is(err, io.EOF) {
		return answer, fmt.Errorf("the input is not a hook's JSON: %w", err)
	}
	if root == "" {
		if root, err = workspace.Around(cmp.Or(given.Dir, ".")); err != nil {
			return answer, err
		}
	}
	index, err := live.New(root)
	if err != nil {
		return answer, err
	}
	defer index.Close()
	text, err := h.run(ctx, index, given)
	answer.Specific.Event, answer.Specific.Context = cmp.Or(given.Event, h.event), wholeLines(text, maxContext)
	return answer, err
}
