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

func TestTheArchitect(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	image := testbed.Decode[testbed.Image](b.Run("rolekit build " + architect + " --json -o demo.oci"))
	guidance := testbed.Decode[struct{ SHA256 string }](b.Run("rolekit guidance " + architect + " --json"))
	worked := []string{"tests run", "diagnostic scan complete", "guidance: 8 " + guidance.SHA256 + "\n", "status: []", "!rolekit:"}
	b.Run(checkout)
	b.Write("work", work)
	step := func(name string, test func(b *testbed.Bed)) {
		t.Run(name, func(t *testing.T) { test(&testbed.Bed{TB: t, Dir: b.Dir, Env: slices.Clone(b.Env)}) })
	}

	step("skopeo reads it and verify passes it", func(b *testbed.Bed) {
		b.Run("skopeo inspect oci:demo.oci").Says(image.Digest)
		b.Run("rolekit verify the-architect --image demo.oci").Says("the-architect: ok")
	})

	step("another user, cache, path and umask give the same digest", func(b *testbed.Bed) {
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

	run := "cd crate; exec rolekit run " + architect + " --engine bwrap -- "
	step("its tools work on a real crate", func(b *testbed.Bed) {
		b.Run(run + `bash -lc "$(cat ../work)"`).Says(worked...)
		b.Expect(7, b.Command("sh", "-c", run+"sh -c 'exit 7'"))
		b.Run(run+`sh -c 'echo { >~/.claude.json; JACKIN_AGENT=claude rolekit entrypoint -- echo started'`).Says(".claude.json:2:1", "started")
	})

	step("an MCP client gets callers from the registered server", func(b *testbed.Bed) {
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

	step("it works with real owners, under a uid that it does not know", func(b *testbed.Bed) {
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
