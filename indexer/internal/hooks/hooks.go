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
	"rolekit/indexer/internal/saver"
	"rolekit/indexer/internal/savings"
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
	Event        string `json:"hook_event_name"`
	Conversation string `json:"session_id"`
	Agent        string `json:"agent_id"`
	Source       string `json:"source"`
	Dir          string `json:"cwd"`
	Tool         string `json:"tool_name"`
	Call         struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
		Status   string `json:"status"`
		Todos    []struct {
			Status string `json:"status"`
		} `json:"todos"`
		Name   string          `json:"name"`
		Cursor json.RawMessage `json:"cursor"`
	} `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`

	// root is the workspace, unless noProject says why there is none.
	root      string
	noProject error
}

func (i input) saver() *saver.Saver { return saver.New(i.root, i.Conversation) }

// specific is all that a hook of ours ever says. It has no way to block a command or to grant a permission.
type specific struct {
	Event       string      `json:"hookEventName"`
	Context     string      `json:"additionalContext,omitempty"`
	Replacement []textBlock `json:"updatedToolOutput,omitempty"`
}

type output struct {
	Specific specific `json:"hookSpecificOutput"`
}

type hook struct {
	// event is the one of Claude Code's that it is registered for.
	event string
	run   func(context.Context, input) (specific, error)
}

func all() map[string]hook {
	return map[string]hook{
		"pre-compact":    {"SessionStart", fromIndex(centralSymbols)},
		"post-tool-use":  {"PostToolUse", fromIndex(reindex)},
		"subagent-start": {"SubagentStart", fromIndex(overview)},
		"task-completed": {"PostToolUse", fromIndex(leftovers)},
		"saving.start":   {"SessionStart", startSaving},
		"saving.compact": {"PreCompact", forgetReads},
		"saving.read":    {"PostToolUse", shortenRead},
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
		if r.err != nil || r.Specific.Context == "" && r.Specific.Replacement == nil {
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
	if given.root = root; root == "" {
		given.root, given.noProject = workspace.Around(cmp.Or(given.Dir, "."))
	}
	answer.Specific, err = h.run(ctx, given)
	answer.Specific.Event = cmp.Or(given.Event, h.event)
	return answer, err
}

// fromIndex makes a hook that adds to the context, which the ledger takes for a cost.
func fromIndex(ask func(context.Context, *live.Index, input) (string, error)) func(context.Context, input) (specific, error) {
	return func(ctx context.Context, given input) (answer specific, err error) {
		if given.noProject != nil {
			return answer, given.noProject
		}
		index, err := live.New(given.root)
		if err != nil {
			return answer, err
		}
		defer index.Close()
		text, err := ask(ctx, index, given)
		if answer.Context = wholeLines(text, maxContext); index.Settings.Saving.IsOn && text != "" && err == nil {
			ledger := given.saver().Ledger
			if ledger.Record(savings.Hook, "", nil, []byte(answer.Context)); given.Event == "SubagentStart" {
				ledger.Charge(savings.Subagent, 0)
			}
		}
		return answer, err
	}
}
