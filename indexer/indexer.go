// Package indexer keeps a workspace's symbol graph, and answers from it.
package indexer

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"rolekit/indexer/internal/cli"
	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/mcpserver"
	"rolekit/indexer/internal/query"
)

// Index is the index of one workspace. Every answer is of the files as they are at that moment.
// It holds nothing open between calls.
type Index struct{ live *live.Index }

// Status describes an index after a refresh.
type Status = query.Status

// New returns the index of the folder root, or for "" of the repository around the current folder.
func New(root string) (*Index, error) {
	index, err := live.New(root)
	if err != nil {
		return nil, err
	}
	return &Index{index}, nil
}

// Refresh brings the index up to date, and describes it.
func (x *Index) Refresh(ctx context.Context) (Status, error) {
	return ask(ctx, x, (*query.Source).Status, "", 0)
}

// Lookup finds where a name is defined. cursor is 0, or an earlier answer's.
func (x *Index) Lookup(ctx context.Context, name string, cursor int) (query.Definitions, error) {
	return ask(ctx, x, (*query.Source).Lookup, name, cursor)
}

// Outline lists a file's definitions.
func (x *Index) Outline(ctx context.Context, file string, cursor int) (query.FileOutline, error) {
	return ask(ctx, x, (*query.Source).Outline, file, cursor)
}

// Callers finds the calls of a function.
func (x *Index) Callers(ctx context.Context, name string, cursor int) (query.CallSites, error) {
	return ask(ctx, x, (*query.Source).Callers, name, cursor)
}

func ask[Answer fmt.Stringer](ctx context.Context, x *Index, question func(*query.Source, query.Request) (Answer, error), subject string, cursor int) (Answer, error) {
	defer x.live.Close()
	return live.Ask(ctx, x.live, question, query.Request{Subject: subject, Cursor: cursor})
}

// ServeOptions choose the tools that a server offers.
type ServeOptions struct {
	// Root is as for New. If it cannot be indexed, the server still starts, and each call says why.
	Root string
	// Full selects the longer list of tools, under their longer names.
	Full bool
	// Jobs are the ones that roleindex owns in a role. Without any, it offers every tool.
	Jobs []string
}

// Serve answers MCP on standard input and output until the client goes away.
// The handshake does not wait for the first index.
func Serve(ctx context.Context, options ServeOptions) error {
	return mcpserver.Serve(ctx, mcpserver.Options(options))
}

// Command returns roleindex's command line, which has every question.
func Command() *cobra.Command { return cli.Root() }
