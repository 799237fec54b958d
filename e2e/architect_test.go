package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"rolekit/e2e/testbed"
)

const architect = "the-architect --without fff,codedb"

// checkout makes "crate" a git checkout of semver, with its dependencies at hand.
const checkout = `cargo new -q --vcs none probe; cd probe; cargo add -q semver@=1.0.26; cargo vendor -q; mv vendor/semver ../crate; cd ../crate
mkdir .cargo; cargo vendor 2>/dev/null >.cargo/vendored; mv .cargo/vendored .cargo/config.toml; printf '/target\n/vendor\n' >.gitignore
git init -q; git add -A; git -c user.name=test -c user.email=test@example.invalid commit -qm semver`

// work is a day of the-architect's, and stops at the first thing that fails.
const work = `set -eo pipefail
test "$(id -u)" != 0
if command -v sg; then exit 1; fi
ast-grep -l rust -p '$X.unwrap()' | grep -c 'unwrap()'
cargo nextest run
cargo clippy
cargo fmt --check
rust-analyzer diagnostics . | tail -n 1
rg -c 'fn parse' src/lib.rs
rolekit doctor
rolekit verify the-architect --home ~
test -z "$(dpkg --audit)"
apt-get check -o Debug::NoLocking=1 -o Dir::Cache=/tmp
echo "guidance:" $(cd; sha256sum .claude/CLAUDE.md .codex/AGENTS.md .config/AGENTS.md .config/opencode/AGENTS.md .kimi-code/AGENTS.md \
	.grok/AGENTS.md .gemini/GEMINI.md .copilot/copilot-instructions.md | cut -c-64 | uniq -c)
echo "status: [$(git status --porcelain)]"`

const gated = `fn a() { todo!() }
fn b() { std::unimplemented!("later") }
fn c() { x.unwrap() }
fn d() { println!("{}", x.unwrap()) }
fn e() { x.unwrap_or(1); "todo!()"; } // x.unwrap()
#[cfg(test)]
#[allow(unused)]
mod tests { fn f() { x.unwrap() } }
#[tokio::test] async fn g() { assert!(x.unwrap()) }
`

func TestTheArchitect(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	image := testbed.Decode[testbed.Image](b.Run("rolekit build " + architect + " --json -o demo.oci"))
	guidance := testbed.Decode[struct{ SHA256 string }](b.Run("rolekit guidance " + architect + " --json"))
	worked := []string{"tests run", "diagnostic scan complete", "guidance: 8 " + guidance.SHA256 + "\n", "status: []", "!rolekit:"}
	b.Run(checkout)
	b.Write("work", work)

	b.Step("skopeo reads it and verify passes it", func(b *testbed.Bed) {
		b.Run("skopeo inspect oci:demo.oci").Says(image.Digest)
		b.Run("rolekit verify the-architect --image demo.oci").Says("the-architect: ok")
	})

	b.Step("another user, cache, path and umask give the same digest", func(b *testbed.Bed) {
		b.Run("mkdir -m 777 other; cp $(command -v rolekit) $(command -v roleindex) other/")
		b.Setenv("HOME="+b.Path("other"), "XDG_CACHE_HOME="+b.Path("other/cache"), "TZ=Asia/Tokyo", "GOMAXPROCS=3", "PATH="+os.Getenv("PATH")+":/usr/bin")
		cmd := b.Command("sh", "-ec", "cd other; umask 077; ./rolekit build "+architect+" --json -o again.tar")
		if os.Getuid() == 0 {
			b.Must(os.Chmod(filepath.Dir(b.Dir), 0o755))
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 4242, Gid: 4242}}
		}
		if again := testbed.Decode[testbed.Image](b.Expect(0, cmd)); again.Digest != image.Digest {
			b.Errorf("first %+v\nthen %+v", image, again)
		}
		b.Run("skopeo inspect docker-archive:other/again.tar; rm -r other").Says(`"amd64"`)
	})

	b.Step("a guidance edit pushes under 50 KB, and a tool bump that tool", func(b *testbed.Bed) {
		registry := b.StartRegistry()
		push := func(edit string) (layers string, bytes int64) {
			registry.Received.Store(0)
			pushed := testbed.Decode[testbed.Image](b.Run(edit + "; rolekit build mine --without fff,codedb --json --push " + registry.Front + "/mine:1"))
			b.Logf("%s: %d bytes", edit, registry.Received.Load())
			return fmt.Sprint(pushed.Uploaded()), registry.Received.Load()
		}
		push("rolekit init mine --from the-architect >&2")
		if layers, bytes := push("echo 'Be brief.' >mine/guidance.md"); layers != "[role]" || bytes >= 50_000 {
			b.Errorf("a guidance edit pushed %s, %d bytes", layers, bytes)
		}
		if layers, _ := push(`printf '[tools.ast-grep]\nversion = "0.50.0"\n' >>mine/rolekit.toml`); layers != "[ast-grep role]" {
			b.Errorf("a tool bump pushed %s", layers)
		}
		b.Run("rm -r registry/docker; rolekit sbom mine --without fff,codedb >mine.spdx.json; pyspdxtools -i mine.spdx.json; jq -r '.packages[] | .externalRefs[0].referenceLocator + \" \" + .licenseDeclared' mine.spdx.json").
			Says("pkg:npm/%40ast-grep/cli@0.50.0 MIT", "pkg:conda/ripgrep@15", "pkg:deb/debian/rustc@", "pkg:golang/github.com/spf13/cobra@")
		b.Run("rolekit diff the-architect mine").Says("| `ast-grep` | `0.51.1` | `0.50.0` | ", " MB (", "+Be brief.", "| **total** |")
	})

	b.Step("the lint gate fails on unfinished code, and spares tests", func(b *testbed.Bed) {
		b.Role("extends = 'the-architect'\ntools.rust-lint.source = 'builtin:rust-lint'")
		b.Write("gated/src/lib.rs", gated)
		b.Write("gated/tests/it.rs", "fn helper() { x.unwrap(); }")
		gate := "cd gated; exec rolekit run ../role --without fff,codedb --engine bwrap -- "
		b.Fail(gate+"rust-lint").Says("lib.rs:1:10: error[todo]", "lib.rs:2:10: error[unimplemented]", "lib.rs:3:10: error[unwrap]", "lib.rs:4:27: error[unwrap]", "!lib.rs:5", "!lib.rs:8", "!lib.rs:9", "!it.rs")
		b.Run("sed -i 1,4d gated/src/lib.rs; " + gate + "sh -c 'rust-lint && rolekit doctor'").Says("rust-lint")
	})

	run := "cd crate; exec rolekit run " + architect + " --engine bwrap -- "
	b.Step("its tools work on a real crate", func(b *testbed.Bed) {
		b.Run(run + `bash -lc "$(cat ../work)"`).Says(worked...)
		b.Expect(7, b.Command("sh", "-c", run+"sh -c 'exit 7'"))
		b.Run(run+`sh -c 'echo { >~/.claude.json; JACKIN_AGENT=claude rolekit entrypoint -- echo started'`).Says(".claude.json:2:1", "started")
	})

	b.Step("rust-analyzer confirms edges, and in safe mode runs no build script", checkRustAnalyzer)

	b.Step("an MCP client gets callers from the registered server", func(b *testbed.Bed) {
		type entry struct {
			Command string
			Args    []string
		}
		server := testbed.Decode[struct{ McpServers map[string]entry }](b.Run(run + "cat /home/agent/.claude.json")).McpServers["roleindex"]
		cmd := b.Command("sh", "-c", run+server.Command+" "+strings.Join(server.Args, " "))
		session := b.Connect(cmd)
		answer := session.Call("callers", "name", "eval::matches_req")
		b.Must(session.Close())
		line := strings.TrimSpace(b.Run("grep -n 'eval::matches_req(' crate/src/lib.rs | cut -d: -f1").Stdout)
		if text := answer.Stdout; text != "src/lib.rs:"+line+" semver::VersionReq::matches\n" {
			b.Errorf("got %q", text)
		}
	})

	b.Step("it works with real owners, under a uid that it does not know", func(b *testbed.Bed) {
		if os.Getuid() != 0 {
			b.Skip("only root can give files their owners")
		}
		b.Run(unpackImage + "rm -r crate/target; chown -R 4242:4242 crate")
		config := testbed.Decode[struct {
			Config struct{ Env, Entrypoint []string }
		}](b.Run("skopeo inspect --config oci:demo.oci")).Config
		cmd := b.Command(slices.Concat(strings.Fields(fmt.Sprintf(
			"bwrap --bind %s / --proc /proc --dev /dev --bind %s /workspace --chdir /workspace --unshare-net --cap-add ALL setpriv --reuid 4242 --regid 4242 --clear-groups --inh-caps -all --ambient-caps -all",
			b.Path("root"), b.Path("crate"))), config.Entrypoint, []string{"bash", "-c", work})...)
		cmd.Env = config.Env
		b.Expect(0, cmd).Says(worked...)
	})
}

func TestNewRoleBuildsAsItIs(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Run("rolekit init 'My Role'; rolekit run 'My Role' --engine bwrap -e WORD=hi -- sh -ec 'echo $WORD $(whoami); rg --version; git --version; rolekit doctor'; rolekit verify 'My Role'").
		Says("hi agent", "ripgrep 1", "git version", "my-role: ok")
}

func TestTheSmallRolesWork(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Write("go/go.mod", "module demo\ngo 1.26\n")
	b.Write("go/sum.go", "package demo\n\nfunc Sum(a, b int) int { return a + b }\n\nfunc Twice(a int) int { return Sum(a, a) }\n")
	b.Write("go/sum_test.go", "package demo\n\nimport \"fmt\"\n\nfunc ExampleTwice() {\n\tfmt.Println(Twice(2))\n\t// Output: 4\n}\n")
	b.Run(`cd go; rolekit run go-base --engine bwrap -- sh -ec 'go test ./...; gofmt -l .; gopls references sum.go:3:6; roleindex callers Sum; rolekit doctor; cat ~/.config/opencode/opencode.json'`).
		Says("ok  \tdemo", "/workspace/sum.go:5:32", "demo.Twice", "bin/gopls")

	b.Write("ts/package.json", `{"type": "module", "scripts": {"test": "node sum.ts"}}`)
	b.Write("ts/sum.ts", "export function sum(a: number, b: number) { return a + b }\nexport function twice(a: number) { return sum(a, a) }\nconsole.log(`twice is ${twice(2)}`)\n")
	b.Write("ts/wrong.ts", "const n: number = 'text'\n")
	b.Write("ts/greet", `request='{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"processId":null,"rootUri":null,"capabilities":{}}}'
{ printf 'Content-Length: %d\r\n\r\n%s' ${#request} "$request"; until grep -qs Provider /tmp/answer; do sleep 0.1; done; } | timeout 60 tsc --lsp --stdio >/tmp/answer; cat /tmp/answer`)
	b.Run(`cd ts; rolekit run typescript-base --engine bwrap -- sh -ec 'npm test --offline; tsc --noEmit sum.ts; ! tsc --noEmit wrong.ts; timeout 90 sh greet; roleindex callers sum; rolekit doctor'`).
		Says("twice is 4", "TS2322", "definitionProvider", "sum.twice")
}
