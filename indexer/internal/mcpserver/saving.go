package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rolekit/indexer/internal/recall"
	"rolekit/indexer/internal/saver"
	"rolekit/indexer/internal/savings"
)

const (
	notesOnAPage = 10
	// mostRecalled bounds one answer, in bytes. The command has no bound.
	mostRecalled = 40_000
)

// withSaving adds memory and recall, and to the tools that read the argument for a second time.
func withSaving(tools []tool) []tool {
	for i, t := range tools {
		if t.reads {
			tools[i].params = append(tools[i].params, text("have", "hash of a read you still hold", func(c *call) *string { return &c.held }))
		}
	}
	memory := newTool("memory", "Project notes that outlast this session. <private>…</private> is not stored.", nil,
		word("do", []string{"save", "search", "forget"}, func(c *call) *string { return &c.action }).required(), subject("text", "the note, words to find, or the id"))
	memory.run, memory.writes = remember, true
	original := newTool("recall", "The original of a shortened output.", nil, subject("id", "").required(),
		text("lines", "10-40", func(c *call) *string { return &c.lines }), text("grep", "", func(c *call) *string { return &c.pattern }))
	original.run = recallPart
	return append(tools, memory, original)
}

func remember(ctx context.Context, s *saver.Saver, c call) (string, error) {
	book, err := s.Notes()
	if err != nil {
		return "", err
	}
	var answer fmt.Stringer
	switch id, notNumber := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(c.Subject), "#")); {
	case c.action == "save":
		answer, err = book.Save(ctx, c.Subject)
	case c.action == "search":
		answer, err = book.Search(c.Subject, notesOnAPage)
	case notNumber != nil:
		return "", errors.New("to forget a note, give its id as the text")
	default:
		answer, err = book.Forget(ctx, id)
	}
	s.Ledger.Record(savings.Answer, "", nil, []byte(answer.String()))
	return answer.String(), err
}

// page is a writer that refuses more than one answer can hold.
type page struct{ text []byte }

func (p *page) Write(data []byte) (int, error) {
	if p.text = append(p.text, data...); len(p.text) > mostRecalled {
		return 0, bytes.ErrTooLarge
	}
	return len(data), nil
}

func recallPart(_ context.Context, s *saver.Saver, c call) (string, error) {
	part, err := recall.Select(c.lines, c.pattern)
	var shown page
	if err == nil {
		err = s.Recall(&shown, c.Subject, part)
	}
	if errors.Is(err, bytes.ErrTooLarge) {
		whole := shown.text[:bytes.LastIndexByte(shown.text[:mostRecalled], '\n')+1]
		return fmt.Sprintf("%s[stopped after %d lines; ask for later lines, or run %s]\n", whole, bytes.Count(whole, []byte{'\n'}), recall.Command(c.Subject)), nil
	}
	return string(shown.text), err
}

// economise tags a read, and enters every answer in the ledger.
func economise(s *saver.Saver, t tool, c call, answer string) string {
	shown := answer
	if t.reads && c.View == "" {
		answer, shown = s.Reread(answer, c.held)
	}
	s.Ledger.Record(savings.Answer, "", nil, []byte(answer))
	return shown
}

// briefing returns the notes that a session starts with, and enters all that it starts with in the ledger.
func briefing(s *saver.Saver, tools []tool) (text string) {
	if book, err := s.Notes(); err == nil {
		text, _ = book.Briefing(s.MemoryTokens) // the memory tool says what is wrong with them
	}
	var schemas []byte
	for _, t := range tools {
		schema, _ := json.Marshal(mcp.Tool{Name: t.name, Description: t.description, InputSchema: t.declaration().InputSchema})
		schemas = append(schemas, schema...)
	}
	s.Ledger.Record(savings.Schemas, "", nil, schemas)
	s.Ledger.Record(savings.Memory, "", nil, []byte(text))
	s.Ledger.Charge(savings.Guidance, s.GuidanceTokens)
	return text
}
