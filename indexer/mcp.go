package indexer

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rolekit/internal/command"
)

// ServeOptions choose the tools that a server offers.
type ServeOptions struct {
	// Root is as for New. If it cannot be indexed, the server still starts, and each call says why.
	Root string
	// Full selects the longer list of tools, under their longer names.
	Full bool
	// Jobs are the ones that roleindex owns in a role. Without any, it offers every tool.
	Jobs []string
}

type symbolArgs struct {
	Name   string `json:"name" jsonschema:"name, Type::name or path:line"`
	Cursor int    `json:"cursor,omitempty"`
}

type fileArgs struct {
	File   string `json:"file"`
	Cursor int    `json:"cursor,omitempty"`
}

// Serve answers MCP on standard input and output until the client goes away.
// The handshake does not wait for the first index.
func Serve(ctx context.Context, options ServeOptions) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	index, rootErr := New(options.Root)
	s := server{mcp.NewServer(&mcp.Implementation{Name: "roleindex", Version: command.Version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	}), rootErr}
	name := func(short, full string) string {
		if options.Full {
			return full
		}
		return short
	}
	// A job that rolekit does not define may be anything, so only these switch the symbol tools off.
	notForSymbols := []string{"none", "files", "text", "syntax", "types", "verify"}
	if len(options.Jobs) == 0 || slices.ContainsFunc(options.Jobs, func(job string) bool { return !slices.Contains(notForSymbols, job) }) {
		addTool(s, name("lookup", "lookup_symbol"), "Where a symbol is defined, with its signature.",
			func(ctx context.Context, args symbolArgs) (fmt.Stringer, error) {
				return index.Lookup(ctx, args.Name, args.Cursor)
			})
		addTool(s, name("outline", "get_file_outline"), "A file's definitions and their line ranges.",
			func(ctx context.Context, args fileArgs) (fmt.Stringer, error) {
				return index.Outline(ctx, args.File, args.Cursor)
			})
		addTool(s, name("callers", "get_callers"), "The call sites of a function or method.",
			func(ctx context.Context, args symbolArgs) (fmt.Stringer, error) {
				return index.Callers(ctx, args.Name, args.Cursor)
			})
		if rootErr == nil {
			go index.Refresh(ctx) //nolint:errcheck // the first call meets the same error, and reports it
		}
	}
	if options.Full {
		addTool(s, "index_files", "Update the index and report its size. Every other tool does this itself.",
			func(ctx context.Context, _ struct{}) (fmt.Stringer, error) { return index.Refresh(ctx) })
	}
	if err := s.Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}

type server struct {
	*mcp.Server
	rootErr error
}

// addTool offers a query as text alone: structured output would be paid for twice.
func addTool[Args any](s server, name, description string, ask func(context.Context, Args) (fmt.Stringer, error)) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(s.Server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, args Args) (*mcp.CallToolResult, any, error) {
		if s.rootErr != nil {
			return nil, nil, s.rootErr
		}
		result, err := ask(ctx, args)
		if err != nil {
			return nil, nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.String()}}}, nil, nil
	})
}
