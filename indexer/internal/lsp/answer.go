package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"golang.org/x/sync/errgroup"

	"rolekit/indexer/internal/verdict"
)

// inFlight is how many questions the server has at once, which hides the round trips.
const inFlight = 32

// Answer opens a document, asks the questions, and closes it.
func (c *Client) Answer(ctx context.Context, document *verdict.Document, questions []verdict.Question) ([][]verdict.Place, error) {
	answers, uri := make([][]verdict.Place, len(questions)), uriOf(filepath.Join(c.Root, document.Path))
	if len(questions) == 0 {
		return answers, nil
	}
	id := cmp.Or(c.LanguageID[strings.ToLower(path.Ext(document.Path))], document.Language)
	if err := c.conn.Notify(ctx, "textDocument/didOpen", object{"textDocument": object{"uri": uri, "languageId": id, "version": 1, "text": document.Text}}); err != nil {
		return nil, err
	}
	asking, untilFailure := errgroup.WithContext(ctx)
	asking.SetLimit(inFlight)
	for i, question := range questions {
		method := "textDocument/definition"
		if question.IsUpward {
			method = c.ToBases
		}
		asking.Go(func() (err error) {
			answers[i], err = c.places(untilFailure, method, object{"textDocument": object{"uri": uri}, "position": document.PositionAt(question.Offset)})
			return err
		})
	}
	if err := asking.Wait(); err != nil {
		return nil, err
	}
	return answers, c.conn.Notify(ctx, "textDocument/didClose", object{"textDocument": object{"uri": uri}})
}

type location struct {
	URI   string
	Range struct{ Start verdict.Position }
}

// places returns nil if the server refuses the question, as it does in code that its build leaves out.
func (c *Client) places(ctx context.Context, method string, params object) ([]verdict.Place, error) {
	var result json.RawMessage
	err := c.conn.Call(ctx, method, params, &result)
	for ; isOvertaken(err); err = c.conn.Call(ctx, method, params, &result) {
		time.Sleep(10 * time.Millisecond)
	}
	if refusal := new(jsonrpc2.Error); errors.As(err, &refusal) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	locations := []location{{}}
	if json.Unmarshal(result, &locations) != nil { // it may be one, and no list
		if err := json.Unmarshal(result, &locations[0]); err != nil {
			return nil, err
		}
	}
	places := make([]verdict.Place, len(locations))
	for i, found := range locations {
		places[i] = verdict.Place{Path: c.pathOf(found.URI), Position: found.Range.Start, Unit: verdict.UTF16}
	}
	return places, nil
}

// isOvertaken reports whether the server has dropped a question because it was still loading.
func isOvertaken(err error) bool {
	const contentModified, serverCancelled = -32801, -32802
	refusal, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok && (refusal.Code == contentModified || refusal.Code == serverCancelled)
}

func (c *Client) pathOf(uri string) string {
	if parsed, err := url.Parse(uri); err == nil && parsed.Scheme == "file" {
		for _, root := range []string{c.Root, c.Original} {
			if inside, ok := strings.CutPrefix(parsed.Path, root+"/"); ok {
				return inside
			}
		}
	}
	return ""
}
