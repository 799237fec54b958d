package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"rolekit/e2e/testbed"
	"rolekit/internal/filetree"
)

// Every source passes this, against a registry on loopback and with its real client.
func TestSourcesConform(t *testing.T) {
	t.Parallel()
	for name, publish := range map[string]registry{
		"npm": npmRegistry, "conda": condaRegistry, "github": githubRegistry, "url": urlRegistry, "go": goRegistry, "cargo": cargoRegistry,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := testbed.New(t)
			keys, server, pinned := publish(b, []string{"1.0.0", "1.1.0", "2.0.0"})
			b.Role("image.base = 'scratch'\n[tools.hello]\n" + keys)
			b.Fail("rolekit install role --home home --locked").Says("rolekit.toml:5:1: hello: the lock has no pin")
			b.Run("rolekit lock role && cat role/rolekit.lock").Says(`version = "1.1.0"`, "!127.0.0.1")
			lock := b.Read("role/rolekit.lock")

			b.Run("rm -rf cache client")
			b.Fail("rolekit install role --home home --offline").Says("not in the cache")
			b.Run("rolekit install role --home home --locked && home/.local/bin/hello && ls home/.local/bin .").Says("hello 1.1.0", "!unwanted", "!script-ran")

			original := server.Get(pinned)
			if server.Put(pinned, append([]byte("x"), original...)); name == "go" {
				server.Put(pinned, goModuleZip("1.1.0", "tampered"))
			}
			b.Fail("rm -rf client; XDG_CACHE_HOME=$PWD/other rolekit install role --home untouched").Says(map[bool]string{true: "checksum", false: "is pinned"}[name == "cargo"])

			server.Close()
			b.Run("rolekit install role --home second --offline && second/.local/bin/hello && rolekit verify role --home second --offline && ls").Says("hello 1.1.0", "!untouched")
			b.Run("rolekit build role --offline --locked && rolekit verify role --image demo.oci --offline")
			if b.Read("role/rolekit.lock") != lock {
				t.Error("the lock changed")
			}
		})
	}
}

// Real packages: a JavaScript tool with a tree of dependencies, a binary with its prefix compiled in, and a Go module.
func TestRealPackages(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Role(`image.base = "scratch"
tools.cowsay = { source = "npm:cowsay", version = "1.6.0" }
tools.file = { source = "conda:file" }
tools.tomlv = { source = "go:github.com/BurntSushi/toml/cmd/tomlv", version = "1.6.0", check = [] }`)
	b.Run(`rolekit install role --home home; cd home/.local/bin; ./cowsay moo; ./file --version; ./file -L tomlv; ./tomlv -types ../../../role/rolekit.toml`).
		Says("< moo >", "magic file from "+b.Path("home/.local/share/rolekit/tools/file"), "ELF 64-bit", "image.base")
	b.Run("rolekit doctor --home home && rolekit verify role --home home")
}

func TestNpmKeepsTwoVersionsApartAndSendsItsToken(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	server := b.Serve()
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != "Bearer secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return true
		}
		return false
	}
	script := func(code string) func(string) filetree.Tree {
		return func(version string) filetree.Tree {
			return filetree.Tree{"index.js": testbed.Text("#!/usr/bin/env node\n%s", strings.ReplaceAll(code, "VERSION", version))}
		}
	}
	npmPackage(server, "leaf", map[string]object{"1.0.0": {}, "2.0.0": {}}, script("module.exports = 'VERSION'"))
	npmPackage(server, "middle", map[string]object{"1.0.0": {"dependencies": object{"leaf": "^1"}}}, script("module.exports = require('leaf')"))
	npmPackage(server, "top", map[string]object{"1.0.0": {"bin": "index.js", "dependencies": object{"leaf": "2.x", "alias": "npm:middle@~1.0.0"}}}, script("console.log(require('leaf'), require('alias'))"))
	b.Role("image.base = 'scratch'\ntools.top.source = 'npm:top'")
	b.Setenv("npm_config_registry=" + server.URL)
	b.Fail("rolekit lock role").Says("401 Unauthorized; check the login")
	b.Write(".npmrc", strings.TrimPrefix(server.URL, "http:")+"/:_authToken=${TOKEN}")
	b.Run("TOKEN=secret rolekit install role --home home && home/.local/bin/top && cat role/rolekit.lock").Says("2.0.0 1.0.0", "!secret")
}

func urlRole(b *testbed.Bed, server *testbed.Server) {
	b.Role(fmt.Sprintf("image.base = 'scratch'\ntools.hello.source = 'url:%s/hello'", server.URL))
}

func TestHostileArchivesAreRefused(t *testing.T) {
	t.Parallel()
	program := testbed.Program("hello")
	whole := testbed.Gzip(testbed.Tar(filetree.Tree{"hello": program}))
	for name, test := range map[string]struct {
		archive []byte
		want    string
	}{
		"dots":          {testbed.Tar(filetree.Tree{"hello": program, "a/../../escaped": program}), "leads out of the archive"},
		"absolute":      {testbed.Tar(filetree.Tree{"hello": program, "/escaped": program}), "leads out of the archive"},
		"dots in a zip": {zipOf(filetree.Tree{"hello": program, "../escaped": program}), "leads out of the archive"},
		"link":          {testbed.Tar(filetree.Tree{"hello": filetree.LinkTo("/bin/sh")}), "leads out of the package"},
		"chained links": {testbed.Tar(filetree.Tree{"hello": program, "d/up": filetree.LinkTo(".."), "out": filetree.LinkTo("d/up/..")}), "leads out of the package"},
		"through":       {testbed.Tar(filetree.Tree{"hello": program, "l": filetree.LinkTo("."), "l/escaped": program}), "which is not a folder"},
		"cut":           {whole[:len(whole)-6], "cannot unpack hello"},
	} {
		t.Run(name, func(t *testing.T) {
			b := testbed.New(t)
			server := b.Serve()
			server.Put("/hello", test.archive)
			urlRole(b, server)
			b.Fail("rolekit install role --home home").Says("rolekit.toml:4:13: hello: ", test.want)
			b.Fail("rolekit build role").Says(test.want)
			b.Run("find .").Says("!escaped", "!./home", "!demo.oci")
		})
	}
}

func TestCutDownloadLeavesTheInstallAndTheCacheSound(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	server := b.Serve()
	urlRole(b, server)
	server.Put("/hello", []byte("#!/bin/sh\necho one\n"))
	b.Run("rolekit install role --home home")
	server.Put("/hello", []byte("#!/bin/sh\necho two\n"))
	b.Run("rolekit lock role --update && rm -r cache")
	before := b.Snapshot("home")
	server.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Length", strconv.Itoa(len(server.Get("/hello"))))
		_, _ = w.Write([]byte("#!/bin"))
		return true
	}
	b.Fail("rolekit install role --home home").Says("the download was cut after 6 bytes")
	if files := b.Run("find cache -type f").Stdout; b.Snapshot("home") != before || files != "" {
		t.Errorf("the home changed, or the cache holds %s", files)
	}
	server.Intercept = nil
	requests := server.Requests("/hello")
	b.Run("for i in 1 2 3 4 5 6; do rolekit install role --home home$i & done; wait; for i in 1 2 3 4 5 6; do home$i/.local/bin/hello; done").Says("two")
	if more := server.Requests("/hello") - requests; more != 1 {
		t.Errorf("six runs on one cache made %d requests", more)
	}
	b.Fail("for pack in cache/rolekit/packs-*/*; do printf X | dd of=$pack conv=notrunc; done; rolekit install role --home home").Says("now out of the cache")
	b.Run("for blob in cache/rolekit/sha256/*; do echo junk >$blob; done; rolekit install role --home home; home/.local/bin/hello").Says("two")
}

func TestOptionalToolsOfTheArchitect(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	const install = "rolekit install the-architect --home home --without ast-grep,cargo-nextest,ripgrep"
	b.Run(install+"; cat home/.codex/AGENTS.md home/.codex/config.toml").Says("fff is left out", "codedb is left out", "task-context", "!fff MCP", "!codedb_", "!servers.fff")
	b.Run("jq -c .left_out home/.local/share/rolekit/receipt.json").Says(`"codedb","fff"`)
	b.Fail(install + " --locked").Says("--locked leaves an optional tool out only with --without")
	b.Run(install + ",fff,codedb --locked")

	b.InstallArchitect()
	b.Fail(install+",fff").Says("but 514424656a3c", "is pinned")
	b.Run("cat home/.codex/config.toml; ls -A home/.claude; home/.local/bin/codedb </dev/null; cat received").Says(`CODEDB_NO_TELEMETRY = "1"`, `"--no-update-check"`, "off=1", "!hooks")
	b.Run("rolekit verify role --home home")
}
