// Package mcpserver offers an index's questions as MCP tools.
package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/saver"
	"rolekit/internal/command"
)

// patience is how long an impatient tool waits for the first index.
const patience = 2 * time.Second

// Several servers may stay up all day, so they allow less garbage than usual. The ballast is never touched,
// and so takes no memory, but it keeps the collector from running after every few answers.
const (
	garbagePercent = 30
	ballastSize    = 24 << 20
)

// Options are those of indexer.Serve.
type Options struct {
	Root string
	Full bool
	Jobs []string
}

// Serve answers on standard input and output until the client goes away.
func Serve(ctx context.Context, options Options) error {
	defer debug.SetGCPercent(debug.SetGCPercent(garbagePercent))
	defer runtime.KeepAlive(make([]byte, ballastSize))
	s := &server{ctx: ctx, root: options.Root, saver: saver.New(options.Root, "")}
	defer s.stop()
	offered, instructions := toolsFor(options.Full, options.Jobs), ""
	needsIndex := len(offered) > 0
	if s.saver.IsOn {
		offered = withSaving(offered)
		instructions = briefing(s.saver, offered)
	}
	protocol := mcp.NewServer(&mcp.Implementation{Name: "roleindex", Version: command.Version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}, Instructions: instructions,
	})
	for _, t := range offered {
		protocol.AddTool(t.declaration(), s.handler(t))
	}
	if needsIndex {
		_, _ = s.open() // each call tries again, and says why it fails
	}
	if err := protocol.Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}

type server struct {
	ctx   context.Context
	root  string
	saver *saver.Saver

	mutex sync.Mutex
	index *live.Index
	stops []func()
}

func (s *server) open() (index *live.Index, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.index == nil {
		if s.index, err = live.New(s.root); err == nil {
			s.stops = []func(){s.index.Deepen(s.ctx), s.index.Follow(s.ctx)}
		}
	}
	return s.index, err
}

func (s *server) stop() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, stop := range s.stops {
		stop()
	}
}

// handler answers in text alone: structured output would be paid for twice.
func (s *server) handler(t tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result := &mcp.CallToolResult{}
		if text, err := s.answer(ctx, t, request.Params.Arguments); err != nil {
			result.SetError(err)
		} else {
			result.Content = []mcp.Content{&mcp.TextContent{Text: text}}
		}
		return result, nil
	}
}

func (s *server) answer(ctx context.Context, t tool, arguments []byte) (string, error) {
	c, err := t.decode(arguments)
	if err != nil {
		return "", err
	}
	if t.run != nil {
		return t.run(ctx, s.saver, c)
	}
	index, err := s.open()
	if err != nil {
		return "", err
	}
	if t.isImpatient && !index.Exists() {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	answer, err := live.Ask(ctx, index, c.question, c.Request)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("the first index of %s is being built; other tools wait for it\n", index.Root), nil
	} else if err != nil {
		return "", err
	}
	if s.saver.IsOn {
		return economise(s.saver, t, c, answer.String()), nil
	}
	return answer.String(), nil
}

// call is a tool's arguments, decoded.
type call struct {
	question query.Question
	query.Request
	firstLine, lastLine          int
	action, held, lines, pattern string
}
