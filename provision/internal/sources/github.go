package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"rolekit/internal/suggest"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

// github is "github:OWNER/REPO": one asset of a release. A pin's version is the release's tag.
type github struct{}

type githubRelease struct {
	Tag        string        `json:"tag_name"`
	Draft      bool          `json:"draft"`
	Prerelease bool          `json:"prerelease"`
	Published  time.Time     `json:"published_at"`
	Assets     []githubAsset `json:"assets"`
}

type githubAsset struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Digest string `json:"digest"` // absent from older releases
}

func (r Request) githubAPI(endpoint, accept string) download.Request {
	base := cmp.Or(r.mirrors["github"], strings.TrimRight(os.Getenv("GITHUB_API_URL"), "/"), "https://api.github.com")
	header := http.Header{"Accept": {accept}, "X-Github-Api-Version": {"2022-11-28"}}
	if token := cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return download.Request{URL: base + "/repos/" + r.Tool.Package() + "/releases" + endpoint, Header: header, IfRefused: "set GITHUB_TOKEN, which also lifts the rate limit"}
}

func githubJSON[Document any](ctx context.Context, r Request, endpoint string) (Document, error) {
	return download.JSON[Document](ctx, r.http(), r.githubAPI(endpoint, "application/vnd.github+json"))
}

func (github) Resolve(ctx context.Context, r Request) (string, []roles.Pin, error) {
	if strings.Count(r.Tool.Package(), "/") != 1 || strings.ContainsAny(r.Tool.Package(), "?#: ") {
		return "", nil, errors.New(`the source must read "github:OWNER/REPO"`)
	}
	release, err := findRelease(ctx, r)
	if err != nil {
		return "", nil, err
	}
	version := strings.TrimPrefix(release.Tag, "v")
	if r.VersionOnly {
		return version, nil, nil
	}
	asset, err := chooseAsset(release, strings.ReplaceAll(r.Tool.Assets[string(r.Platform)], "{version}", version), r.Platform)
	if err != nil {
		return "", nil, err
	}
	pin := roles.Pin{Name: r.Tool.Package(), Version: release.Tag, File: asset.Name}
	var published bool
	if pin.SHA256, published = strings.CutPrefix(asset.Digest, "sha256:"); !published {
		pin.SHA256, err = r.Cache.Add(ctx, pin.File, fetchAsset(ctx, r, pin))
	}
	return version, []roles.Pin{pin}, err
}

func findRelease(ctx context.Context, r Request) (githubRelease, error) {
	if exact, ok := r.Tool.ExactVersion(); ok {
		bare := url.PathEscape(strings.TrimPrefix(exact, "v"))
		release, err := githubJSON[githubRelease](ctx, r, "/tags/v"+bare)
		if errors.Is(err, download.ErrNotFound) {
			return githubJSON[githubRelease](ctx, r, "/tags/"+bare)
		}
		return release, err
	}
	const perPage, maxPages = 100, 10
	var tags []string
	releases := map[string]githubRelease{}
	for page := 1; page <= maxPages; page++ {
		listed, err := githubJSON[[]githubRelease](ctx, r, fmt.Sprintf("?per_page=%d&page=%d", perPage, page))
		if err != nil {
			return githubRelease{}, err
		}
		for _, release := range listed {
			if !release.Draft && !release.Prerelease && r.Age.admits(r.Tool.Package(), release.Tag, release.Published) {
				tags, releases[release.Tag] = append(tags, release.Tag), release
			}
		}
		if _, found := r.Tool.Newest(tags); found || len(listed) < perPage {
			break
		}
	}
	tag, err := newest(r.Tool, tags)
	return releases[tag], r.Age.explain(err)
}

// chooseAsset takes the asset that the manifest names, or else the one whose name fits the platform.
func chooseAsset(release githubRelease, named string, platform roles.Platform) (githubAsset, error) {
	var names []string
	var fitting []githubAsset
	for _, asset := range release.Assets {
		if names = append(names, asset.Name); asset.Name == named {
			return asset, nil
		} else if fits(asset.Name, platform) {
			fitting = append(fitting, asset)
		}
	}
	// A static build runs on any base.
	if static := slices.DeleteFunc(slices.Clone(fitting), func(a githubAsset) bool { return !strings.Contains(a.Name, "musl") }); len(static) > 0 {
		fitting = static
	}
	switch {
	case named != "":
		return githubAsset{}, fmt.Errorf("the release %s has no asset %q%s", release.Tag, named, suggest.Hint(named, names))
	case len(fitting) != 1:
		return githubAsset{}, download.Unavailablef("%d assets of the release %s fit %s; name one in `assets.%[3]q`%s", len(fitting), release.Tag, platform, suggest.Hint("", names))
	}
	return fitting[0], nil
}

func fits(name string, platform roles.Platform) bool {
	name = strings.ToLower(name)
	spellings := map[string][]string{
		"linux": {"linux"}, "darwin": {"darwin", "macos", "apple"},
		"amd64": {"amd64", "x86_64", "x86-64", "x64"}, "arm64": {"arm64", "aarch64"},
	}
	names := func(what string) bool {
		return slices.ContainsFunc(spellings[what], func(word string) bool { return strings.Contains(name, word) })
	}
	notPrograms := []string{".sha256", ".sha256sum", ".sha512", ".md5", ".sig", ".asc", ".pem", ".txt", ".json", ".sbom", ".deb", ".rpm", ".apk", ".so", ".dylib"}
	return names(platform.OS()) && names(platform.Arch()) && !strings.Contains(name, "android") && !slices.Contains(notPrograms, path.Ext(name))
}

func fetchAsset(ctx context.Context, r Request, pin roles.Pin) cache.Fetch {
	return r.download(ctx, pin.File, func() (download.Request, error) {
		release, err := githubJSON[githubRelease](ctx, r, "/tags/"+url.PathEscape(pin.Version))
		if err != nil {
			return download.Request{}, err
		}
		for _, asset := range release.Assets {
			if asset.Name == pin.File {
				return r.githubAPI(fmt.Sprintf("/assets/%d", asset.ID), "application/octet-stream"), nil
			}
		}
		return download.Request{}, download.NotFoundf("the release %s no longer has %s", pin.Version, pin.File)
	})
}

func (github) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	return unpackRelease(ctx, r, pins[0], fetchAsset(ctx, r, pins[0]))
}
