package e2e

import (
	"testing"

	"rolekit/e2e/testbed"
)

// construct stands in for jackin's base image: Debian 13 with this machine's mirror, and the user agent.
const construct = `mkdir -p construct; cp /etc/ssl/certs/ca-certificates.crt construct/certificates
mirror=$(grep -rhoE 'https?://[^ ]+/debian/?( |$)' /etc/apt/sources.list /etc/apt/sources.list.d 2>/dev/null | head -n 1)
printf 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' $mirror trixie ${mirror%/}-security trixie-security >construct/sources
apt-config dump | grep -iE '^Acquire::(https?::Proxy|Check-Valid)' >construct/settings || true
cat >construct/rolekit.toml <<END
schema = 1
name = "construct"
steps.bare.run = "rm -r /home/agent; install -d -o agent -g root /home/agent"
[files]
"/etc/apt/sources.list" = "sources"
"/etc/apt/apt.conf.d/99mirror" = "settings"
"/etc/ssl/certs/ca-certificates.crt" = "certificates"
END
`

func TestAnExportBuildsAndRegistersAsJackinWouldHaveIt(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	registry := b.StartRegistry()
	b.StartBuildKit("auto", registry)
	b.Run(construct + "rolekit build construct --push " + registry.Host + "/construct:1")
	b.Write("role/hello", "#!/bin/sh\necho hello \"$GREETING\"")
	b.Write("role/review/SKILL.md", "---\nname: review\ndescription: Review a change.\n---\nRead it twice.\n")
	b.Role(`agents = ["claude", "codex", "cursor"]
env.GREETING = 'say "$hi" \o/'
skills.review = "review"
files."/etc/my role" = "hello"
tools.hello.source = "path:hello"
tools.tree = { source = "deb:tree", suite = "trixie-backports" }
tools.roleindex = { source = "builtin:roleindex", mcp.args = ["serve", "{workspace}"] }
steps.note = { tools = ["hello"], user = "agent", run = "hello >note" }`)
	// jackin appends to the Dockerfile, and later runs the hook from the home with these variables.
	const launch = `COPY hooks/preflight.sh /jackin/preflight.sh
RUN cd && JACKIN_AGENT=codex JACKIN_WORKDIR=/work/project /jackin/preflight.sh && cat .codex/config.toml .codex/AGENTS.md note && ls .codex/skills/review "/etc/my role" && test ! -e .claude.json && bash -lc 'tree --version && hello' && rolekit doctor`
	for name, flags := range map[string]string{"vendored": "", "pushed": "--image " + registry.Host + "/demo:1"} {
		if flags != "" {
			b.Run("rolekit build role --push " + registry.Host + "/demo:1")
		}
		b.Run("rolekit export jackin role "+name+" "+flags+"; rolekit verify "+name+"; cat "+name+"/jackin.role.toml "+name+"/Dockerfile").
			Says(`agents = ["claude", "codex"]`, "FROM projectjackin/construct:0.35-trixie\n", name+": ok")
		b.Write(name+"/Dockerfile", b.Read(name+"/Dockerfile")+launch)
		b.Run("buildctl build --progress plain --frontend dockerfile.v0 --local context="+name+" --local dockerfile="+name+" --opt context:projectjackin/construct:0.35-trixie=docker-image://"+registry.Host+"/construct:1").
			Says(`args = ["serve", "/work/project"]`, "# Role: demo", `hello say "$hi" \o/`, "SKILL.md", "tree v2", "standing tokens", "!not fully registered\n")
	}
	b.Run("ls -a pushed; ls vendored/.rolekit/amd64").Says("roleindex.tar.gz", "!.rolekit")
}
