package testbed

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"rolekit/internal/filetree"
)

// GitHub follows the documented REST API for releases: a list, one by tag, and an
// asset whose bytes come by a redirect to another host when the request accepts them.
type GitHub struct {
	API, Storage *Server
	releases     map[string][]githubRelease
	lastID       int
}

type githubRelease struct {
	Tag       string        `json:"tag_name"`
	Assets    []githubAsset `json:"assets"`
	Published time.Time     `json:"published_at"`
}

type githubAsset struct {
	ID     int    `json:"id"`
	Name   string `json:"name"`
	Digest string `json:"digest"`
}

// MockGitHub makes the bed's commands use a GitHub on loopback, which wants a token.
func (b *Bed) MockGitHub() *GitHub {
	g := &GitHub{API: b.Serve(), Storage: b.Serve(), releases: map[string][]githubRelease{}}
	b.Setenv("ROLEKIT_MIRROR_GITHUB="+g.API.URL, "GITHUB_TOKEN=test-token")
	g.API.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		_, id, isAsset := strings.Cut(r.URL.Path, "/releases/assets/")
		switch {
		case r.Header.Get("Authorization") != "Bearer test-token" || r.UserAgent() == "":
			w.WriteHeader(http.StatusForbidden)
		case isAsset && r.Header.Get("Accept") == "application/octet-stream":
			http.Redirect(w, r, g.Storage.URL+"/"+id, http.StatusFound) //nolint:gosec // to the mock's own storage
		default:
			return false
		}
		return true
	}
	return g
}

// Release publishes assets under a tag, and returns the last one's path in the storage.
func (g *GitHub) Release(repo, tag string, content []byte, assets ...string) (stored string) {
	release := githubRelease{Tag: tag, Published: Published(tag)}
	for _, name := range assets {
		g.lastID++
		stored = fmt.Sprintf("/%d", g.lastID)
		g.Storage.Put(stored, content)
		release.Assets = append(release.Assets, githubAsset{g.lastID, name, "sha256:" + filetree.Digest(content)})
	}
	g.releases[repo] = append(g.releases[repo], release)
	g.API.Put("/repos/"+repo+"/releases", JSON(g.releases[repo]))
	g.API.Put("/repos/"+repo+"/releases/tags/"+tag, JSON(release))
	return stored
}

// InstallArchitect installs the-architect's three servers in "home". fff and codedb
// are stand-ins from the mock, which note their arguments in "received" and then serve MCP.
func (b *Bed) InstallArchitect() {
	b.Helper()
	standIn := fmt.Appendf(nil, "#!/bin/sh\nprintf '%%s\\n' \"$@\" \"off=$CODEDB_NO_TELEMETRY\" >>%s\nexec %s serve %s\n", b.Path("received"), Checkout("bin/roleindex"), b.Path("role"))
	github := b.MockGitHub()
	github.Release("dmtrKovalenko/fff", "v0.10.6", standIn, "fff-mcp-x86_64-unknown-linux-musl", "fff-mcp-aarch64-unknown-linux-musl")
	github.Release("justrach/codedb", "v0.2.5830", standIn, "codedb-linux-x86_64", "codedb-linux-arm64")
	b.Role(`extends = "the-architect"` + "\n" + `without = ["ast-grep", "cargo-nextest", "ripgrep"]`)
	b.Write("host/rust-analyzer", "#!/bin/sh\n")
	b.Run(`rolekit lock role --update fff codedb; PATH="$PWD/host:$PATH" rolekit install role --home home`)
}
