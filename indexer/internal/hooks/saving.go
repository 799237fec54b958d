package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"

	"rolekit/indexer/internal/reread"
	"rolekit/indexer/internal/savings"
	"rolekit/indexer/internal/shims"
)

// startSaving puts the shims in the file that Claude Code runs before each of its commands.
// A hook that rewrote a command would have the permission rules see the new one: a denied command could then run, and an allowed one be refused.
func startSaving(_ context.Context, given input) (answer specific, err error) {
	reread.Forget(given.Conversation)
	if given.Source == "compact" {
		given.saver().Ledger.Charge(savings.Compaction, 0)
	}
	name := os.Getenv("CLAUDE_ENV_FILE")
	preamble, err := shims.Preamble(true)
	if written, _ := os.ReadFile(name); name == "" || err != nil || strings.Contains(string(written), preamble) {
		return answer, err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return answer, err
	}
	_, err = file.WriteString(preamble)
	return answer, errors.Join(err, file.Close())
}

// forgetReads is for a subagent's compaction too, which starts no session.
func forgetReads(_ context.Context, given input) (specific, error) {
	reread.Forget(given.Conversation)
	return specific{}, nil
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// shortenRead knows what the server cannot: which agent has asked.
func shortenRead(_ context.Context, given input) (answer specific, _ error) {
	var blocks []textBlock
	if _ = json.Unmarshal(given.Response, &blocks); len(blocks) != 1 {
		return answer, nil
	}
	s, whole := given.saver(), blocks[0].Text
	caller, question := reread.Caller{Conversation: given.Conversation, Agent: given.Agent}, given.Call.Name+" "+string(given.Call.Cursor)
	if short := s.Shorten(whole, func() string { return caller.Answer(s.Store, question, whole) }); short != whole {
		answer.Replacement = []textBlock{{"text", short}}
	}
	return answer, nil
}
