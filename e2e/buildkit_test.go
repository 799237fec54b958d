package e2e

import (
	"testing"

	"rolekit/e2e/testbed"
)

const steps = `tools.hello.source = "path:hello"
tools.late.source = "path:late"
[steps.make]
tools = ["hello"]
env.WORD = "it's $HOME"
run = '''
hello >/etc/greeting; echo "$WORD" >/etc/word; if command -v late; then exit 1; fi
rm /etc/debian_version; rm -r /usr/share/base-files; ln /etc/word /etc/linked
'''
[steps.own]
user = "agent"
run = 'mkdir .claude; echo "from a step as $(id -un)" >.claude/CLAUDE.md'
`

const secret = "s3cret-value-0815"

func TestBuildKit(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	registry := b.StartRegistry()
	withTLS := b.StartBuildKit("auto", registry)
	b.Write("role/hello", "#!/bin/sh\necho hello")
	b.Write("role/late", "#!/bin/sh\necho late")
	const noDaemon = "BUILDKIT_HOST=unix:///none "

	b.Step("steps run between the tools that they name and the others", func(b *testbed.Bed) {
		b.Role(steps)
		b.Fail(noDaemon + "rolekit build role").Says("rolekit.toml:8:1: step make: cannot reach BuildKit")
		first := testbed.Decode[testbed.Image](b.Run("rolekit build role --json").Says("[step.make]", "DONE"))
		b.Run(noDaemon+`rolekit verify role --image demo.oci; `+noDaemon+`rolekit run role --engine bwrap -- sh -ec 'cat /etc/greeting /etc/linked ~/.claude/CLAUDE.md; late; ls /etc /usr/share'`).
			Says("demo: ok", "hello\nit's $HOME\nfrom a step as agent\n\n<!-- rolekit:begin", "late\n", "!debian_version", "!base-files")
		if again := testbed.Decode[testbed.Image](b.Run("rolekit build role --json --no-cache").Says("[step.own]")); again.Digest != first.Digest {
			b.Errorf("the same steps gave %v, then %v", first, again)
		}
		b.Run("echo Brief. >role/guidance.md; echo >>role/late; rolekit lock role late; " + noDaemon + "rolekit build role --offline")
		b.Fail("sed -i s/greeting/salute/ role/rolekit.toml; rolekit verify role --image demo.oci").Says("lacks the step make")
		b.Fail("sed -i 's/^hello/false/' role/rolekit.toml; rolekit build role").Says("step make", "exit code: 1")
	})

	b.Step("a remote daemon wants its certificate, and Docker's is reached through buildx", func(b *testbed.Bed) {
		b.Role("steps.one.run = 'touch /one'")
		b.Fail("BUILDKIT_HOST=" + withTLS + " rolekit build role").Says("BUILDKIT_TLS_DIR")
		b.Run("BUILDKIT_HOST=" + withTLS + " BUILDKIT_TLS_DIR=tls rolekit build role")
		b.Write("engine/docker", `#!/bin/sh
[ "$*" = "buildx dial-stdio" ] && exec buildctl dial-stdio`)
		b.Run(`PATH="$PWD/engine:$PATH" rolekit build role --buildkit docker --no-cache`).Says("[step.one]")
	})

	b.Step("a secret reaches the step, and no layer, log or SBOM", func(b *testbed.Bed) {
		b.Setenv("TOKEN="+secret, "OTHER=other-value")
		b.Role(`steps.login = { secrets = ["TOKEN"], run = 'echo "got $TOKEN."; printf %.6s $TOKEN; sleep 1; echo ${TOKEN#??????}; echo ${#TOKEN}$OTHER >/length' }`)
		b.Fail("rolekit build role").Says("pass --secret TOKEN")
		b.Expect(2, b.Command("rolekit", "build", "role", "--secret", "TOKEN="+secret)).Says("does not belong on a command line", "!"+secret)
		b.Run("rolekit build role --secret TOKEN --secret OTHER; rolekit sbom role; skopeo inspect --config oci:demo.oci; rolekit run role --engine bwrap -- cat /length").Says("got ***.", "17\n", "!s3cret", "!value-0815", "!other-value")
		b.Role(`steps.leak = { secrets = ["TOKEN"], run = 'echo "token=$TOKEN" >/root/.npmrc' }`)
		b.Fail("echo $TOKEN >file; rolekit build role --secret id=TOKEN,src=file --cache-to "+registry.Host+"/leaked").Says("wrote the secret TOKEN", "!"+secret)
		b.Run("! grep -rlF $TOKEN cache/rolekit/packs-1 cache/rolekit/layout-* 2>/dev/null; test ! -e registry/docker/registry/v2/repositories/leaked")
	})

	b.Step("another machine takes a step from the registry's cache", func(b *testbed.Bed) {
		b.Role("steps.dice.run = 'head -c 16 /dev/urandom >/dice'")
		first := testbed.Decode[testbed.Image](b.Run("rolekit build role --json --cache-to " + registry.Host + "/cache"))
		b.Run("buildctl prune --all; rm -r cache/rolekit/packs-1")
		if again := testbed.Decode[testbed.Image](b.Run("rolekit build role --json --cache-from " + registry.Host + "/cache")); again.Digest != first.Digest {
			b.Errorf("the step ran again: %v, then %v", first, again)
		}
	})

	b.Step("a role starts from its Dockerfile, whose images are pinned", func(b *testbed.Bed) {
		b.Setenv("ROLEKIT_MIRROR_DOCKER="+registry.Host, "TOKEN="+secret)
		b.Run("rm -r role; mkdir role")
		b.Role("")
		b.Run("rolekit build role --push " + registry.Host + "/library/start:1")
		b.Role("image = { base = 'dockerfile:Dockerfile', args.WHO = 'args' }\ntools.rg.source = 'deb:ripgrep'")
		b.Write("role/note", "copied\n")
		b.Write("role/Dockerfile", "\ufeffARG TAG=1\r\nFROM start:${TAG} AS first\r\nUSER root\r\nARG WHO\r\nRUN --mount=type=secret,id=TOKEN echo $WHO $(wc -c </run/secrets/TOKEN) >/who\r\nFROM first\r\nCOPY note /\r\nENV MINE=kept\r\n")
		run := `rolekit run role --secret TOKEN --engine bwrap -- sh -ec 'cat /who /note; echo $MINE; rg --version; dpkg -s ripgrep'`
		b.Run(run+"; rolekit build role --secret TOKEN --locked; "+noDaemon+"rolekit verify role --image demo.oci; cat role/rolekit.lock").Says("args 17\ncopied\nkept\nripgrep 1", "demo: ok", `name = "start:1"`, "!127.0.0.1:1")
		b.Run("skopeo --insecure-policy copy -q oci:demo.oci docker://"+registry.Host+"/library/start:1; echo edited >role/note; "+run).Says("edited\n", "!pinned")
		b.Run("rolekit outdated role --secret TOKEN").Says("base")
		b.Fail("echo 'RUN --mount=type=secret,id=TOKEN cp /run/secrets/TOKEN /kept' >>role/Dockerfile; rolekit verify role").Says("the Dockerfile or its args have changed")
		b.Fail("rolekit build role --secret TOKEN").Says("wrote the secret TOKEN")
	})
}
