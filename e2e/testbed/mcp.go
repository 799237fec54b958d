package testbed

import (
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Session is an MCP client, and the server that it has started.
type Session struct {
	*mcp.ClientSession
	Server *exec.Cmd
	bed    *Bed
}

// Connect starts a server for the length of the test.
func (b *Bed) Connect(server *exec.Cmd) *Session {
	b.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: server}, nil)
	b.Must(err)
	b.Cleanup(func() { _ = session.Close() })
	return &Session{session, server, b}
}

// Try calls a tool with arguments that are pairs of a name and a value.
func (s *Session) Try(tool string, pairs ...string) (answer Result, isError bool) {
	s.bed.Helper()
	arguments := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i]] = pairs[i+1]
	}
	result, err := s.CallTool(s.bed.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	s.bed.Must(err)
	return Result{bed: s.bed, Stdout: result.Content[0].(*mcp.TextContent).Text}, result.IsError
}

// Call is Try for a call that must succeed.
func (s *Session) Call(tool string, pairs ...string) Result {
	s.bed.Helper()
	answer, isError := s.Try(tool, pairs...)
	if isError {
		s.bed.Fatalf("%s %q: %s", tool, pairs, answer.Stdout)
	}
	return answer
}
