// Package lsp is as much of a language server's client as asking for definitions takes.
package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"rolekit/indexer/internal/language"
)

// greetingPatience ends the wait for a program that does not speak LSP.
const greetingPatience = time.Minute

type object = map[string]any

// Server is what a client has to know of one.
type Server struct {
	language.Compiler
	// Configuration is what the Compiler's Options gave.
	Configuration map[string]any
	// Root is the folder that it works on. If that is a copy, links may lead it to the Original.
	Root, Original string
}

// Client talks to a server. It is a verdict.Oracle.
type Client struct {
	Server
	conn *jsonrpc2.Conn

	mutex    sync.Mutex
	warning  string
	isLoaded chan struct{}
}

func uriOf(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// Connect returns once the server can answer. The client ends with its stream.
func Connect(ctx context.Context, stream io.ReadWriteCloser, server Server) (*Client, error) {
	c := &Client{Server: server, isLoaded: make(chan struct{}, 1)}
	c.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}), c, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	greeting, cancel := context.WithTimeout(ctx, greetingPatience)
	defer cancel()
	err := c.conn.Call(greeting, "initialize", object{
		"processId": os.Getpid(), "rootUri": uriOf(c.Root), "workspaceFolders": []object{{"uri": uriOf(c.Root), "name": filepath.Base(c.Root)}},
		"initializationOptions": c.Configuration[c.Program],
		"capabilities": object{
			// A server that thinks that we watch files does not do so itself, and one that thinks that we pull diagnostics does not compute them.
			"workspace":    object{"configuration": true, "didChangeWatchedFiles": object{"dynamicRegistration": true}},
			"textDocument": object{"diagnostic": object{"dynamicRegistration": true}},
			"experimental": object{"serverStatusNotification": true},
		},
	}, new(json.RawMessage))
	if err == nil {
		err = c.conn.Notify(ctx, "initialized", object{})
	}
	if err != nil || !c.ReportsStatus {
		return c, err
	}
	select {
	case <-c.isLoaded:
		return c, nil
	case <-ctx.Done():
		return c, ctx.Err()
	}
}

// Warning returns what the server has said is wrong with the workspace, on one line.
func (c *Client) Warning() string {
	const longest = 400
	c.mutex.Lock()
	defer c.mutex.Unlock()
	text := strings.Join(strings.Fields(strings.ReplaceAll(c.warning, c.Root, c.Original)), " ")
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}

// Handle takes what the server sends unasked.
func (c *Client) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	const errorMessage = 1
	var params struct {
		Items     []struct{ Section string }
		Quiescent bool
		Type      int
		Message   string
	}
	if request.Params != nil {
		_ = json.Unmarshal(*request.Params, &params) // those of other methods need not fit
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var result any
	switch request.Method {
	case "workspace/configuration":
		sections := make([]any, len(params.Items))
		for i, item := range params.Items {
			sections[i] = c.section(item.Section)
		}
		result = sections
	case "window/showMessage":
		if params.Type == errorMessage {
			c.warning = cmp.Or(c.warning, params.Message)
		}
	case "experimental/serverStatus":
		if c.warning = params.Message; params.Quiescent && len(c.isLoaded) == 0 {
			c.isLoaded <- struct{}{}
		}
	}
	if !request.Notif {
		// Apart, as the server may not read until we do. If it fails, so does the next question.
		go func() { _ = conn.Reply(ctx, request.ID, result) }()
	}
}

func (c *Client) section(dotted string) any {
	var found any = c.Configuration
	for name := range strings.SplitSeq(dotted, ".") {
		table, _ := found.(object)
		found = table[name]
	}
	return found
}
