package e2e

import (
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"rolekit/e2e/testbed"
)

// attached is a shell function that prints the document of a kind that refers to an image.
const attached = `attached() { rm -rf pulled; oras pull -o pulled "${1%@*}@$(oras discover --format json --artifact-type "$2" "$1" | jq -r '(.manifests // .referrers)[0].digest')" >&2; cat pulled/*; }; `

func TestBuildPushPullRunVerify(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	ref := b.StartRegistry().Host + "/team/demo:1"
	b.Role(`platforms = ["linux/amd64", "linux/arm64"]
image.annotations."org.opencontainers.image.version" = "1.0"
tools.rg.source = "deb:ripgrep"
tools.roleindex = { source = "builtin:roleindex", mcp.args = ["serve"] }`)
	built := testbed.Decode[struct {
		Digest string
		Images []testbed.Image
	}](b.Run("rolekit build role --json -o both.tar --push " + ref + " --annotation org.opencontainers.image.source=https://code.invalid/demo --annotation org.opencontainers.image.revision=abc123"))
	b.Run("skopeo inspect --raw docker://"+ref+" | tee index.json | sha256sum; jq -c '[.manifests[].platform.architecture], .annotations' index.json; ls").
		Says(built.Digest[7:], `["amd64","arm64"]`, `"org.opencontainers.image.version":"1.0"`, `"org.opencontainers.image.title":"demo"`, "!demo.oci")
	b.Run("rolekit verify role --image "+ref+"; rolekit verify role --image both.tar").Says("demo: ok", "!no SBOM")

	b.Write("code/app.py", "def core(): pass\ndef user(): core()\n")
	for i, machine := range [][2]string{{"amd64", "x86_64"}, {"arm64", "aarch64"}} {
		b.Step(machine[0], func(b *testbed.Bed) {
			b.Run("rm -rf demo.oci; skopeo --insecure-policy --override-arch " + machine[0] + " copy -q docker://" + ref + " oci:demo.oci:latest; rolekit verify role --image demo.oci; " + unpackImage + "cp $(command -v qemu-" + machine[1] + "-static) root/qemu")
			run := "bwrap --bind root / --proc /proc --dev /dev --bind code /workspace --chdir /workspace --unshare-net --clearenv --setenv HOME /home/agent /qemu /opt/rolekit/bin/"
			b.Run(run+"rg --version; "+run+"roleindex callers core; "+run+"rolekit register").Says("ripgrep 1", "app.user", "added mcp roleindex")

			image := strings.TrimSuffix(ref, ":1") + "@" + built.Images[i].Digest
			b.Run(attached+"attached "+image+` application/spdx+json >sbom.spdx.json 2>log; pyspdxtools -i sbom.spdx.json
				jq -r '.packages[] | select(.externalRefs[0].referenceLocator // "" | startswith("pkg:deb")) | .name + " " + .versionInfo' sbom.spdx.json | sort >listed
				dpkg-query --admindir root/var/lib/dpkg -Wf '${Package} ${Version}\n' | sort | diff - listed; cat sbom.spdx.json`).Says("arch="+machine[0], "!127.0.0.1", "!"+testbed.Password)
			b.Run(attached+"attached "+image+" application/vnd.in-toto+json | jq -c '.predicateType, .subject, .predicate.buildDefinition.resolvedDependencies, .predicate.runDetails.byproducts'").
				Says("https://slsa.dev/provenance/v1", built.Images[i].Digest[7:], `"gitCommit":"abc123"`, b.Run("sha256sum <role/rolekit.lock").Stdout[:64], b.Run("sha256sum <sbom.spdx.json").Stdout[:64])
		})
	}
	b.Step("the pushed image is a base, by its digest", func(b *testbed.Bed) {
		b.Write("top/rolekit.toml", "schema = 1\nname = 'top'\nimage.base = 'docker://"+strings.TrimSuffix(ref, ":1")+"@"+built.Digest+"'")
		b.Run("rolekit run top --engine bwrap -- rg --version; rolekit sbom top; rolekit build top; skopeo inspect --raw oci:top.oci").Says("ripgrep 1", "pkg:oci/demo@sha256", "pkg:deb/debian/ripgrep@", "org.opencontainers.image.base.digest")
	})
}

func TestOneChangedByteInTheRegistryFailsVerify(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	ref := b.StartRegistry().Host + "/demo:1"
	smallRole(b)
	verify := "rolekit verify role --image " + ref
	b.Run("rolekit build role --compression zstd --platform linux/amd64,linux/arm64 --push "+ref+"; skopeo --insecure-policy copy -q docker://"+ref+" dir:copy; cat copy/manifest.json; "+verify).Says("tar+zstd", "demo: ok")
	// The index, manifests, configs, layers, SBOMs, provenance, and the lists of referrers that the tags now name.
	files := strings.Fields(b.Run(`cd registry/docker/registry/v2; cat repositories/demo/_manifests/tags/*/index/*/*/link | fold -w 71 | sort >all; cat repositories/demo/_manifests/tags/*/current/link | fold -w 71 | sort | comm -23 all - | cut -c 8- >replaced
		ls "$PWD"/blobs/sha256/*/*/data | grep -vFf replaced`).Stdout)
	if len(files) < 20 {
		t.Fatalf("the registry holds only %v", files)
	}
	for _, file := range files {
		original, err := os.ReadFile(file)
		b.Must(err)
		changed := slices.Clone(original)
		changed[len(changed)/2] ^= 1
		b.Must(os.WriteFile(file, changed, 0o644))
		b.Fail(verify + " # " + file)
		b.Must(os.WriteFile(file, original, 0o644))
	}
	b.Run(verify)
}

func TestAFailingRegistryLeavesNoHalfWrittenTag(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	registry := b.StartRegistry()
	smallRole(b)
	ref := registry.Front + "/demo:1"
	push := "date +%N >role/guidance.md; rolekit build role --push " + ref
	tagged := func() string { return b.Run("skopeo inspect --raw docker://" + registry.Host + "/demo:1").Stdout }
	status := func(code int) func(http.ResponseWriter, *http.Request) {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(code)
		}
	}
	drop := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.CopyN(io.Discard, r.Body, 100)
		panic(http.ErrAbortHandler)
	}

	for _, fault := range []func(http.ResponseWriter, *http.Request){drop, status(http.StatusTooManyRequests), status(http.StatusBadGateway)} {
		// Each kind of request fails once, and so does the first try at each blob and manifest.
		var seen sync.Map
		registry.Fail(func(w http.ResponseWriter, r *http.Request) bool {
			kind, _, _ := strings.Cut(r.URL.Path, "/uploads/")
			_, isRepeated := seen.LoadOrStore(r.Method+kind, true)
			if !isRepeated {
				fault(w, r)
			}
			return !isRepeated
		})
		b.Run(push+"; rolekit verify role --image "+ref).Says("demo: ok", "!no SBOM")
	}

	before := tagged()
	for part, method := range map[string]string{"/blobs/uploads/": http.MethodPatch, "/manifests/sha256:": http.MethodPut, "/manifests/sha256-": http.MethodPut, "/manifests/1": http.MethodPut} {
		var tries atomic.Int64
		registry.Fail(func(w http.ResponseWriter, r *http.Request) bool {
			isHit := r.Method == method && strings.Contains(r.URL.Path, part)
			if isHit {
				tries.Add(1)
				status(http.StatusServiceUnavailable)(w, r)
			}
			return isHit
		})
		if b.Fail(push).Says("503", "5 times"); tagged() != before || tries.Load() < 5 {
			t.Errorf("with %s failing, the tag moved or only %d tries were made", part, tries.Load())
		}
	}
	registry.Fail(nil)
	b.Fail("export PASSWORD=wrong-password; "+push).Says("refuses the login", "docker login "+registry.Front, "!wrong-password")
	b.Fail("unset SSL_CERT_FILE; "+push).Says("cannot trust", "SSL_CERT_FILE")
	b.Fail("printf \"\\ntools.gone = { source = 'github:a/b', optional = true }\" >>role/rolekit.toml; " + push).Says("--without gone")
	if tagged() != before {
		t.Error("the tag moved")
	}
}

func TestLoadHandsDockerTheImage(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	smallRole(b)
	b.Write("engine/docker", "#!/bin/sh\n[ $1 != load ] || cat >loaded.tar")
	b.Run(`PATH="$PWD/engine:$PATH" rolekit build role --load --platform linux/arm64,linux/amd64; skopeo list-tags docker-archive:loaded.tar; rolekit verify role --image loaded.tar; ls`).
		Says("loaded demo:latest", `demo:latest"`, "demo: ok", "!demo.oci")
}
