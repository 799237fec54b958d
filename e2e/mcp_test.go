package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"rolekit/e2e/testbed"
	"rolekit/internal/filelock"
	"rolekit/internal/tokens"
)

const commit = "git add .; git -c user.name=a -c user.email=a commit -qm a"

func bedWithCrate(t *testing.T) *testbed.Bed {
	b := testbed.New(t)
	b.Write("crate/src/b.rs", "pub struct Widget;\nimpl crate::Draw for Widget {}\n/// Adds up totals.\nfn sum_all() { crate::a() }\nfn sum_some() {}\n")
	b.Write("crate/src/lib.rs", "mod b;\npub trait Draw {}\nfn a() {}\n")
	b.Run("cd crate; git init -q; " + commit)
	b.Write("crate/src/lib.rs", "mod b;\npub trait Draw {}\nfn a() { loop {} }\n")
	return b
}

type toolCall struct {
	Name      string `json:"name"`
	Arguments object `json:"arguments"`
	want      string
}

func defaultCalls() []toolCall {
	return []toolCall{
		{"lookup", object{"name": "a"}, "src/lib.rs:3 lib::a: fn a()\n"},
		{"outline", object{"file": "lib.rs"}, "src/lib.rs\n1 mod b\n2 pub trait Draw\n3 fn a()\n"},
		{"read", object{"name": "a"}, "src/lib.rs:3\nfn a() { loop {} }\n"},
		{"callers", object{"name": "a", "depth": 2}, "src/b.rs:4 lib::b::sum_all\n"},
		{"search", object{"query": "totals"}, "src/b.rs:4 lib::b::sum_all"},
		{"search", object{"query": "loop {", "in": "text"}, "src/lib.rs:3 fn a() { loop {} }\n"},
		{"search", object{"query": `lo+p`, "in": "regex", "path": "src"}, "src/lib.rs:3 "},
		{"search", object{"query": "lbi.rs", "in": "files"}, "src/lib.rs\n"},
		{"graph", object{"show": "callees", "name": "sum_all"}, "src/lib.rs:3 lib::a\n"},
		{"graph", object{"show": "references", "name": "Draw"}, "src/b.rs:2 lib::b::Widget implements\n"},
		{"graph", object{"show": "implementations", "name": "Draw"}, "src/b.rs:2 impl crate::Draw for Widget\n"},
		{"graph", object{"show": "hierarchy", "name": "Widget"}, "src/lib.rs:2 lib::Draw (super)\n"},
		{"graph", object{"show": "dependencies", "name": "b.rs"}, "src/lib.rs 2\n"},
		{"graph", object{"show": "dependents", "name": "a"}, "src/b.rs:4 lib::b::sum_all\n"},
		{"graph", object{"show": "api", "name": "b.rs"}, "src/b.rs:1 lib::b::Widget: pub struct Widget\n"},
		{"graph", object{"show": "dead"}, "src/b.rs:4 lib::b::sum_all"},
		{"graph", object{"show": "rank"}, "src/lib.rs:"},
		{"graph", object{"show": "cochange", "name": "b.rs"}, "src/lib.rs 1\n"},
		{"changes", object{}, "src/lib.rs:3 modified fn lib::a; callers src/b.rs:4\n"},
		{"context", object{"task": "add up the totals", "budget": 100}, "src/b.rs:4 lib::b::sum_all"},
	}
}

func fullCalls() []toolCall {
	return []toolCall{
		{"list_directory", object{}, "src/ 2\n"},
		{"read_file", object{"path": "src/lib.rs", "start_line": 2, "end_line": 2}, "src/lib.rs:2\npub trait Draw {}\n"},
		{"get_directory_tree", object{}, "src/ 2\nsrc/b.rs\nsrc/lib.rs\n"},
		{"search_symbols", object{"query": "totals"}, "src/b.rs:4 lib::b::sum_all"},
		{"lookup_symbol", object{"name": "b::Widget"}, "src/b.rs:1 lib::b::Widget"},
		{"find_similar", object{"query": "sum_all"}, "src/b.rs:5 lib::b::sum_some"},
		{"get_symbol", object{"name": "Widget"}, "src/b.rs:1 lib::b::Widget: pub struct Widget\nrust struct, id "},
		{"get_source_spans", object{"name": "Widget"}, "src/b.rs:1-2\npub struct Widget;\nimpl crate::Draw for Widget {}\n"},
		{"get_file_outline", object{"file": "lib.rs", "cursor": 2}, "src/lib.rs\n3 fn a()\n"},
		{"get_callers", object{"name": "a"}, "src/b.rs:4 lib::b::sum_all\n"},
		{"get_callees", object{"name": "sum_all"}, "src/lib.rs:3 lib::a\n"},
		{"get_implementations", object{"name": "Draw"}, "src/b.rs:2 impl"},
		{"get_references", object{"name": "a"}, "src/b.rs:4 lib::b::sum_all calls\n"},
		{"get_dependencies", object{"name": "src/b.rs"}, "src/lib.rs 2\n"},
		{"get_dependents", object{"name": "src/lib.rs"}, "src/b.rs 2\n"},
		{"find_dead_code", object{}, "src/b.rs:4 lib::b::sum_all"},
		{"index_files", object{}, "2 files"},
		{"get_status", object{}, "2 files"},
	}
}

func TestTheTypeScriptClientCallsEveryTool(t *testing.T) {
	t.Parallel()
	for profile, calls := range map[string][]toolCall{"default": defaultCalls(), "full": fullCalls()} {
		b := bedWithCrate(t)
		b.Setenv("CALLS=" + string(testbed.JSON(calls)))
		printed := b.Run(fmt.Sprintf("ln -s %s .; cp %s .; node client.mjs serve crate --tools %s", testbed.Checkout(".tools/node_modules"), testbed.Checkout("e2e/tools/client.mjs"), profile))
		reply := testbed.Decode[struct {
			Tools   json.RawMessage
			Results []struct {
				IsError bool
				Content []struct{ Text string }
			}
		}](printed.Says("!oneOf", "!anyOf"))
		called := map[string]bool{}
		for i, call := range calls {
			if called[call.Name] = true; reply.Results[i].IsError || !strings.HasPrefix(reply.Results[i].Content[0].Text, call.want) {
				t.Errorf("%s %v: %q", call.Name, call.Arguments, reply.Results[i].Content[0].Text)
			}
		}
		var tools []struct {
			Name        string
			Annotations struct{ ReadOnlyHint bool }
		}
		b.Must(json.Unmarshal(reply.Tools, &tools))
		for _, tool := range tools {
			if !called[tool.Name] || !tool.Annotations.ReadOnlyHint {
				t.Errorf("%+v was not called, or is not read-only", tool)
			}
		}
		if count, err := tokens.Count(string(reply.Tools)); err != nil || profile == "default" && (len(tools) > 8 || count > 900) || profile == "full" && len(tools) != 18 {
			t.Errorf("the %s profile has %d tools in %d tokens; %v", profile, len(tools), count, err)
		}
	}
}

func TestAServerExplainsWrongCallsAndStaysFresh(t *testing.T) {
	t.Parallel()
	b := bedWithCrate(t)
	b.Write("outside.rs", "fn secret() {}")
	server := b.Connect(b.Command("roleindex", "serve", "crate"))
	for want, call := range map[string][]string{
		`lookup needs the argument "name"`: {"lookup"},
		`did you mean "name"?`:             {"lookup", "names", "a"},
		`did you mean "callees"?`:          {"graph", "show", "calees"},
		"cursor should be a whole number":  {"lookup", "name", "a", "cursor", "next"},
		"is outside the workspace":         {"read", "name", b.Path("outside.rs")},
		"did you mean src/lib.rs?":         {"outline", "file", "src/lbi.rs"},
	} {
		if answer, isError := server.Try(call[0], call[1:]...); !isError || !strings.Contains(answer.Stdout, want) {
			t.Errorf("%q gave %q", call, answer.Stdout)
		}
	}
	b.Write("crate/src/lib.rs", "fn a() {}\nfn b() { a() }\n")
	server.Call("callers", "name", "a").Says("src/lib.rs:2 lib::b\n")
	b.Must(server.Close()) // fails unless the server exits by itself
}

func TestAServerOffersTheToolsOfItsJobs(t *testing.T) {
	t.Parallel()
	for jobs, want := range map[string]string{
		"none": "", "files": "search", "symbols": "callers changes graph lookup outline read search", "task-context": "callers changes context graph lookup outline read search",
	} {
		b := bedWithCrate(t)
		b.Setenv("ROLEINDEX_JOBS=" + jobs)
		server, names := b.Connect(b.Command("roleindex", "serve", "crate")), map[string]bool{}
		for tool, err := range server.Tools(t.Context(), nil) {
			b.Must(err)
			names[tool.Name] = true
		}
		if got := strings.Join(slices.Sorted(maps.Keys(names)), " "); got != want {
			t.Errorf("for %s it offers %s", jobs, got)
		}
		if jobs == "symbols" {
			if answer, isError := server.Try("search", "query", "a", "in", "text"); !isError {
				t.Errorf("another tool owns text, but it gave %q", answer.Stdout)
			}
		}
	}
}

// The test holds the index's lock, so indexing cannot end.
func TestTheHandshakeAndTheExitWaitForNoIndex(t *testing.T) {
	t.Parallel()
	b := bedWithCrate(t)
	index := testbed.Decode[struct{ Index string }](b.Run("roleindex health --json --root crate")).Index
	b.Run("rm " + index)
	release, err := filelock.Dir(t.Context(), strings.TrimSuffix(index, "index.db"))
	b.Must(err)
	defer release()
	b.Connect(b.Command("roleindex", "serve", "crate", "--tools", "full")).Call("get_status").Says("is being built")
	server := b.Command("roleindex", "serve", "crate")
	in, err := server.StdinPipe()
	b.Must(err)
	out, err := server.StdoutPipe()
	b.Must(err)
	b.Must(server.Start())
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	if line, _ := bufio.NewReader(out).ReadString('\n'); !strings.Contains(line, "serverInfo") {
		t.Fatalf("the handshake gave %q", line)
	}
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"lookup","arguments":{"name":"a"}}}`)
	b.Must(in.Close())
	_, _ = io.Copy(io.Discard, out)
	b.Must(server.Wait())
}
