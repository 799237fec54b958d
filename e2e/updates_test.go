package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"rolekit/e2e/testbed"
	"rolekit/internal/filetree"
)

// Every source with releases passes this. Its 1.2.0 is an hour old.
func TestUpdatesWaitForTheMinimumAge(t *testing.T) {
	t.Parallel()
	for name, publish := range map[string]registry{"npm": npmRegistry, "conda": condaRegistry, "github": githubRegistry, "go": goRegistry, "cargo": cargoRegistry} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := testbed.New(t)
			keys, _, _ := publish(b, []string{"1.0.0", "1.1.0", "1.2.0"})
			role := func(age, version string) {
				b.Role(fmt.Sprintf("min_release_age = %q\nimage.base = 'scratch'\n[tools.hello]\n%s", age, strings.Replace(keys, "~> 1.0", version, 1)))
			}
			role("3d", "1.0.0")
			b.Run("rolekit lock role; cp role/rolekit.lock before")
			role("3 days", "~> 1.0")
			b.Run("rolekit outdated role --json | jq -c .outdated; cmp before role/rolekit.lock").Says(`"current":"1.0.0","wanted":"1.1.0","latest":"1.2.0"`)
			b.Run("rolekit lock role --update").Says("pinned hello 1.1.0")
			b.Run("rolekit lock role --update --min-age 0").Says("pinned hello 1.2.0")
			b.Run("rolekit lock role --update; rolekit outdated role").Says("rolekit.lock is up to date", "demo is up to date")
			role("3d", ">= 1.2")
			b.Fail("rm role/rolekit.lock; rolekit lock role").Says("only releases dated before")
			role("3d", "1.2.0")
			b.Run("rolekit lock role")
		})
	}
}

func TestTheLicenceAllowlist(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	server := b.Serve()
	for name, manifest := range map[string]object{
		"app":    {"license": "(GPL-3.0-only OR MIT)", "bin": "run", "dependencies": object{"strict": "*", "silent": "*", "old": "*"}},
		"strict": {"license": "AGPL-3.0-only"}, "silent": {}, "old": {"licenses": []object{{"type": "BSD-3-Clause"}}},
	} {
		npmPackage(server, name, map[string]object{"1.0.0": manifest}, func(string) filetree.Tree { return filetree.Tree{"run": testbed.Program("app")} })
	}
	b.Setenv("ROLEKIT_MIRROR_NPM=" + server.URL)
	const role = "image.base = 'scratch'\ntools.app.source = 'npm:app'\n[licenses]\nallow = ['mit', 'BSD-*']\n"
	b.Role(role)
	for _, command := range []string{"lock role; rolekit verify role", "build role", "install role --home home"} {
		b.Fail("rolekit "+command).Says("rolekit.toml:6:1: strict 1.0.0 of app is under AGPL-3.0-only", "silent 1.0.0 of app states no licence", "!old 1", "!app 1.0.0 of")
	}
	b.Run("test ! -e demo.oci -a ! -e home")
	b.Role(role + "except = ['str*']\ndeclared.silent = 'MIT'")
	b.Run("rolekit build role; rolekit verify role; rolekit sbom role | jq -c '[.packages[] | select(.name == \"silent\").licenseDeclared]'").Says(`["MIT"]`)
	b.Role(strings.Replace(role, "mit", "Apache 2.0", 1))
	b.Fail("rolekit verify role").Says(`rolekit.toml:6:1: "Apache 2.0" is no SPDX identifier; did you mean "Apache-2.0"?`)
}

func validator(name string) string {
	return testbed.Checkout(".tools/validators/node_modules/.bin", name)
}

// extract runs Renovate offline on a folder, and returns each pin as "DATASOURCE PACKAGE VERSION".
func extract(b *testbed.Bed, dir string) (pins []string) {
	cmd := b.Agent(b.Path(dir), validator("renovate"), "--platform=local", "--dry-run=extract")
	cmd.Env = append(cmd.Env, "LOG_LEVEL=info", "LOG_FORMAT=json", "RENOVATE_BASE_DIR="+b.Path("renovate"), "RENOVATE_X_IGNORE_RE2=true")
	for line := range strings.Lines(b.Expect(0, cmd).Stdout) {
		var entry struct {
			PackageFiles map[string][]struct {
				Deps []struct{ Datasource, DepName, PackageName, CurrentValue, CurrentDigest string }
			}
		}
		_ = json.Unmarshal([]byte(line), &entry) // only one line has the result
		for _, files := range entry.PackageFiles {
			for _, file := range files {
				for _, dep := range file.Deps {
					pins = append(pins, dep.Datasource+" "+cmp.Or(dep.PackageName, dep.DepName)+" "+dep.CurrentValue+dep.CurrentDigest)
				}
			}
		}
	}
	return pins
}

func TestRenovateFindsEveryPin(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	commit, digest := strings.Repeat("a", 40), "sha256:"+strings.Repeat("b", 64)
	b.Run("mkdir home; rolekit init repo; cd " + testbed.Checkout() + "; cmp renovate.json " + b.Path("repo/renovate.json") + "; cp -r go.mod roles/*-base roles/the-architect " + b.Path("repo"))
	b.Write("repo/rolekit.toml", `schema = 1
extends = "https://code.invalid/team/roles.git#`+commit+`:base"
image.base = "docker://images.invalid:5000/team/base:1.2@`+digest+`"
tools.inline = { version = "1.0.0", source = "cargo:inline" }
[tools.sorter]
version = '~> 0.30'
source = 'go:golang.org/x/tools/cmd/goimports'
[tools.plain]
source = "url:https://files.invalid/{version}"
# renovate: datasource=github-tags depName=team/plain
version = "3.1"
`)
	b.Expect(0, b.Agent(b.Path("repo"), validator("renovate-config-validator"), "--strict", "--no-global", "renovate.json")).Says("validated successfully")
	want := []string{
		"git-refs https://code.invalid/team/roles.git " + commit, "docker images.invalid:5000/team/base 1.2" + digest, "crate inline 1.0.0", "go golang.org/x/tools/cmd/goimports ~> 0.30",
		"github-tags team/plain 3.1", "repology debian_13_backports/rustc >= 1.95", "conda conda-forge/ripgrep ~> 15.2", "npm @ast-grep/cli 0.51.1", "github-releases justrach/codedb 0.2.5830",
	}
	for line := range strings.Lines(b.Run(`go mod edit -json repo/go.mod | jq -r '.Require[] | "go " + .Path + " " + .Version'`).Stdout) {
		want = append(want, strings.TrimSpace(line))
	}
	found := extract(b, "repo")
	for _, pin := range want {
		if !slices.ContainsFunc(found, func(it string) bool { return strings.HasPrefix(it, pin) }) {
			t.Errorf("Renovate misses %s in %q", pin, found)
		}
	}
	versions := strings.Count(b.Run(`cat repo/rolekit.toml repo/*/rolekit.toml`).Stdout, "version = ")
	if own := slices.DeleteFunc(found, func(pin string) bool {
		return strings.HasPrefix(pin, "go ") && !strings.Contains(pin, "goimports") || strings.HasPrefix(pin, "golang-version") || strings.HasPrefix(pin, "github-tags") && !strings.Contains(pin, "plain") || strings.HasPrefix(pin, "github-runners")
	}); len(own) != versions+2 {
		t.Errorf("the manifests have %d versions, a base and an extends; Renovate finds %q", versions, own)
	}
}

func TestOthersAcceptWhatInitAndExportWrite(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Run("rolekit init role; actionlint role/.github/workflows/role.yml; rolekit schema | cmp - role/rolekit.schema.json")
	b.Role("tools.docs = { source = 'remote:https://docs.invalid/mcp', mcp.bearer = 'DOCS_TOKEN' }")
	b.Run("mkdir home; rolekit export devcontainer role project")
	read := b.Agent(b.Dir, validator("devcontainer"), "read-configuration", "--workspace-folder", "project", "--docker-path", "true")
	read.Env = append(read.Env, "DOCS_TOKEN=from-the-host")
	b.Expect(0, read).Says(`"image":"demo:latest"`, `"initializeCommand":["rolekit","build","../role","--load"]`, `"DOCS_TOKEN":"from-the-host"`, `"postStartCommand":["rolekit","register"]`)
	b.Fail("echo {} >project/.devcontainer/devcontainer.json; rolekit export devcontainer role project").Says("--force")
}
