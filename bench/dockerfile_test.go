package bench

import (
	"fmt"
	"strings"
	"testing"

	"rolekit/e2e/testbed"
	"rolekit/roles"
)

// The two Dockerfiles start with the same lines. They read the very files that rolekit has downloaded from a cache mount,
// drop the same documentation and sources, and start from a base that BuildKit has already unpacked.
// ROUND, also as a file, keeps BuildKit from reusing an earlier round's work.
const (
	withDownloads = "RUN --mount=type=cache,id=downloads,target=/downloads "
	debianStage   = `FROM base AS debian
USER root
ARG ROUND
` + withDownloads + `for path in doc man info locale; do echo "path-exclude=/usr/share/$path/*"; done >/etc/dpkg/dpkg.cfg.d/slim \
 && printf 'path-exclude=/usr/src/rustc-*/%s/*\n' compiler src >>/etc/dpkg/dpkg.cfg.d/slim \
 && DEBIAN_FRONTEND=noninteractive dpkg --force-unsafe-io --install /downloads/*.deb >/dev/null
`
	condaTool = withDownloads + "for file in /downloads/%[1]s/*; do cp $file /tmp/ && /downloads/micromamba package extract /tmp/${file##*/} /tmp/one && mkdir -p /opt/%[1]s && cp -al /tmp/one/. /opt/%[1]s/ --remove-destination && rm -r /tmp/*; done; echo $ROUND >/opt/%[1]s/round\n"
	npmTool   = "ARG AST_GREP\n" + withDownloads + "mkdir /opt/ast-grep && for file in /downloads/ast-grep/*-$AST_GREP.tgz; do tar -xzf $file -C /opt/ast-grep --exclude package/sg; done; echo $ROUND >/opt/ast-grep/round\n"
)

func dockerfiles() map[string]string {
	nextest, ripgrep := fmt.Sprintf(condaTool, "cargo-nextest"), fmt.Sprintf(condaTool, "ripgrep")
	stage := func(name, lines string) string { return "FROM base AS " + name + "\nUSER root\nARG ROUND\n" + lines }
	ours := "COPY %[1]s rolekit roleindex /usr/local/bin/\n"
	for path := range strings.FieldsSeq(".claude/CLAUDE.md .codex/AGENTS.md .config/AGENTS.md .config/opencode/AGENTS.md .kimi-code/AGENTS.md .grok/AGENTS.md .gemini/GEMINI.md .copilot/copilot-instructions.md") {
		ours += "COPY %[1]s guidance.md /home/agent/" + path + "\n"
	}
	return map[string]string{
		// As roles are written: a layer for each tool, the least often changed first.
		"layered": debianStage + nextest + ripgrep + npmTool + fmt.Sprintf(ours, ""),
		// The best that a Dockerfile can do: a stage for each tool, and no layer that depends on another.
		"linked": debianStage + stage("nextest", nextest) + stage("ripgrep", ripgrep) + stage("ast-grep", npmTool) + "FROM debian\n" +
			"COPY --link --from=nextest /opt/cargo-nextest /opt/cargo-nextest\nCOPY --link --from=ripgrep /opt/ripgrep /opt/ripgrep\nCOPY --link --from=ast-grep /opt/ast-grep /opt/ast-grep\n" + fmt.Sprintf(ours, "--link"),
	}
}

// keepDownloads copies the files of the role's tools from rolekit's cache to "downloads".
func keepDownloads(bed *testbed.Bed) {
	lock, err := roles.ReadLockFile(bed.Path("role/rolekit.lock"))
	bed.Must(err)
	for name, entry := range lock.Tools {
		if strings.HasPrefix(entry.Source, "deb:") {
			name = ""
		}
		for _, pin := range entry.Files[roles.Host()] {
			if !strings.HasPrefix(entry.Source, "github:") {
				bed.Run(fmt.Sprintf("mkdir -p downloads/%s; cp cache/rolekit/sha256/%s downloads/%[1]s/$(basename %[3]s)", name, pin.SHA256, pin.File))
			}
		}
	}
}

func BenchmarkDockerfile(b *testing.B) {
	bed := newBed(b)
	registry := bed.StartRegistry()
	bed.StartBuildKit("overlayfs", registry)
	versions := []string{"0.45.3", "0.50.0", "0.51.0", "0.51.1"}
	bed.Run("rolekit init role --from the-architect; cp role/rolekit.toml manifest; " + build)
	useVersion := func(version string) {
		bed.Write("role/rolekit.toml", bed.Read("manifest")+"[tools.ast-grep]\nversion = '"+version+"'\n")
	}
	for _, version := range versions {
		useVersion(version)
		bed.Run("rolekit lock role; cp role/rolekit.lock " + version + ".lock")
		keepDownloads(bed)
	}
	bed.Write("base/rolekit.toml", "schema = 1\nname = 'base'\nextends = 'rust-base'\nwithout = ['git', 'rust', 'cargo-nextest', 'ripgrep']")
	buildctl := "buildctl build --progress quiet --frontend dockerfile.v0 --opt context:base=docker-image://" + registry.Host + "/base:1 "
	bed.Write("downloads/Dockerfile", "FROM base\nUSER root\n"+withDownloads+"--mount=target=/files cp -r /files/. /downloads")
	bed.Run("rolekit build base --push " + registry.Host + "/base:1; cp $(command -v micromamba) downloads/; " + buildctl + "--local context=downloads --local dockerfile=downloads")
	for name, text := range dockerfiles() {
		bed.Write("context/"+name, text)
	}

	costs := map[string][]cost{}
	for round := range 3 {
		// A byte of its own keeps BuildKit from reusing the last round's copy of our programs.
		bed.Run(fmt.Sprintf("rm -rf image layered linked cache/rolekit/packs-* cache/rolekit/layers-*; cp $(command -v rolekit) $(command -v roleindex) context/; echo %d >>context/rolekit", round))
		all := func(work, version, guidance string) {
			useVersion(version)
			bed.Run(fmt.Sprintf("cp %s.lock role/rolekit.lock; echo 'Rule %d.%s' | tee role/guidance.md >context/guidance.md", version, round, guidance))
			costs[work+"-rolekit"] = append(costs[work+"-rolekit"], measure(bed, build+" --offline --locked"))
			for name := range dockerfiles() {
				costs[work+"-"+name] = append(costs[work+"-"+name], measure(bed, fmt.Sprintf(
					"%s --local context=context --local dockerfile=context --opt filename=%s --opt build-arg:ROUND=%[2]s%d --opt build-arg:AST_GREP=%s --output type=oci,tar=false,dest=%[2]s", buildctl, name, round, version)))
			}
		}
		all("first", versions[0], "")
		for _, edit := range []string{"a", "b", "c"} {
			all("guidance", versions[0], edit)
		}
		for _, version := range versions[1:] {
			all("bump", version, "c")
		}
	}
	for _, work := range []string{"first", "guidance", "bump"} {
		ours := summarize(costs[work+"-rolekit"]).seconds
		b.ReportMetric(ours, work+"-rolekit-s")
		for name := range dockerfiles() {
			theirs := summarize(costs[work+"-"+name]).seconds
			b.ReportMetric(theirs, work+"-"+name+"-s")
			b.ReportMetric(theirs/ours, work+"-"+name+"/rolekit")
		}
	}
}
