package e2e

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rolekit/e2e/testbed"
)

func TestEveryMCPToolAnswers(t *testing.T) {
	t.Parallel()
	for profile, names := range map[string][]string{"default": {"lookup", "outline", "callers"}, "full": {"lookup_symbol", "get_file_outline", "get_callers", "index_files"}} {
		b := testbed.New(t)
		b.Write("crate/lib.rs", "fn a() {}\n")
		cmd := b.Command("roleindex", "serve", "crate", "--tools", profile)
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
		b.Must(err)
		call := func(name string, arguments object) (string, bool) {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
			b.Must(err)
			return result.Content[0].(*mcp.TextContent).Text, result.IsError
		}
		call(names[0], object{"name": "a"})
		b.Write("crate/lib.rs", "fn a() {}\nfn b() { a() }\n") // while the server runs
		arguments := []object{{"name": "b"}, {"file": "lib.rs"}, {"name": "a"}, {}}
		answers := []string{"lib.rs:2 lib::b: fn b()\n", "lib.rs\n1 fn a()\n2 fn b()\n", "lib.rs:2 lib::b\n", "1 files"}
		for i, name := range names {
			if text, isError := call(name, arguments[i]); isError || !strings.HasPrefix(text, answers[i]) {
				t.Errorf("%s: %q", name, text)
			}
		}
		if text, isError := call(names[1], object{"file": "/etc/passwd"}); !isError {
			t.Errorf("a file outside the root gave %q", text)
		}
		if listed, err := session.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != len(names) {
			t.Errorf("listed %+v, %v", listed, err)
		}
		b.Must(session.Close()) // fails unless the server exits by itself
	}
}
