package sources

import (
	"context"

	"rolekit/internal/filetree"
	"rolekit/roles"
)

// remote is "remote:URL": an MCP server that runs elsewhere. It has a registration, and no files.
type remote struct{}

func (remote) Resolve(context.Context, Request) (string, []roles.Pin, error) { return "", nil, nil }

func (remote) Unpack(context.Context, Request, []roles.Pin) (Package, error) {
	return Package{Files: filetree.Tree{}}, nil
}
