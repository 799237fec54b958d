package hooks

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"rolekit/indexer/internal/live"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/workspace"
)

func central(ctx context.Context, index *live.Index, count int) (string, error) {
	ranked, err := live.Ask(ctx, index, (*query.Source).Central, query.Request{Limit: count})
	if err != nil || len(ranked.Symbols) == 0 {
		return "", err
	}
	ranked.Page = query.Page{}
	return "The most central symbols of this workspace, from roleindex:\n" + ranked.String(), nil
}

func centralSymbols(ctx context.Context, index *live.Index, _ input) (string, error) {
	return central(ctx, index, 30)
}

// reindex leaves a first index to the server: it would be started, and given up, at every edit.
func reindex(ctx context.Context, index *live.Index, given input) (string, error) {
	if !index.Exists() {
		return "", nil
	}
	if name, err := workspace.Inside(index.Root, cmp.Or(given.Call.File, given.Call.Notebook)); err == nil && name != "." {
		index.Visit(name)
	}
	_, err := live.Ask(ctx, index, (*query.Source).Status, query.Request{})
	return "", err
}

func overview(ctx context.Context, index *live.Index, _ input) (string, error) {
	status, err := live.Ask(ctx, index, (*query.Source).Status, query.Request{})
	if err != nil || status.Symbols == 0 {
		return "", err
	}
	symbols, err := central(ctx, index, 15)
	return fmt.Sprintf("roleindex has indexed %d files with %d symbols and %d edges. "+
		"Its MCP tools (lookup, outline, read, callers, graph, search, changes) answer in fewer tokens than reading files.\n%s",
		status.Files, status.Symbols, status.Edges, symbols), err
}

func leftovers(ctx context.Context, index *live.Index, given input) (string, error) {
	// A list of todos is written whole each time, so only its end is known to be news.
	isDone := given.Tool != "TaskUpdate" || given.Call.Status == "completed"
	for _, todo := range given.Call.Todos {
		isDone = isDone && todo.Status == "completed"
	}
	if !isDone {
		return "", nil
	}
	found, err := live.Ask(ctx, index, (*query.Source).Leftovers, query.Request{})
	return found.String(), err
}

func wholeLines(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return text[:strings.LastIndexByte(text[:most], '\n')+1]
}
