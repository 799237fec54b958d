package sources

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path"
	"strings"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/archive"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
	"rolekit/provision/internal/mirrors"
	"rolekit/roles"
)

// plainURL is "url:ADDRESS": a program or an archive. The first download is trusted, and pinned.
type plainURL struct{}

func (plainURL) locate(r Request, version string) (*url.URL, error) {
	asset, named := r.Tool.Assets[string(r.Platform)]
	if !named && strings.Contains(r.Tool.Package(), "{asset}") {
		return nil, download.Unavailablef("`assets` has no entry for %s", r.Platform)
	}
	address, err := url.Parse(strings.NewReplacer("{version}", version, "{os}", r.Platform.OS(), "{arch}", r.Platform.Arch()).
		Replace(strings.ReplaceAll(r.Tool.Package(), "{asset}", asset)))
	switch {
	case err != nil || address.Host == "" || strings.Trim(address.Path, "/") == "":
		return nil, errors.New(`the source must read "url:https://HOST/FILE"`)
	case address.User != nil:
		return nil, errors.New("a password in the address would reach the lock and the image; put it in ~/.netrc")
	case r.mirrors["url"] != "":
		return url.Parse(r.mirrors["url"] + address.RequestURI())
	}
	return address, nil
}

func (u plainURL) fetch(ctx context.Context, r Request, pin roles.Pin) cache.Fetch {
	return r.download(ctx, pin.File, func() (download.Request, error) {
		address, err := u.locate(r, pin.Version)
		if err != nil {
			return download.Request{}, err
		}
		return download.Request{URL: mirrors.WithLogin(address.String())}, nil
	})
}

func (u plainURL) Resolve(ctx context.Context, r Request) (string, []roles.Pin, error) {
	version, exact := r.Tool.ExactVersion()
	if !exact && (version != "" || strings.Contains(r.Tool.Package(), "{version}")) {
		return "", nil, errors.New("an address lists no releases; give an exact `version`")
	}
	address, err := u.locate(r, version)
	if err != nil {
		return "", nil, err
	}
	pin := roles.Pin{Name: r.Tool.Name, Version: version, File: path.Base(address.Path)}
	pin.SHA256, err = r.Cache.Add(ctx, pin.File, u.fetch(ctx, r, pin))
	return version, []roles.Pin{pin}, err
}

func (u plainURL) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	return unpackRelease(ctx, r, pins[0], u.fetch(ctx, r, pins[0]))
}

// unpackRelease reads a file that is an archive, or else the tool's one command.
func unpackRelease(ctx context.Context, r Request, pin roles.Pin, fetch cache.Fetch) (Package, error) {
	command := r.Tool.Name
	if len(r.Tool.Bin) > 0 {
		command = r.Tool.Bin[0]
	}
	files, err := r.Cache.Unpack(ctx, cache.Archive{
		Name: pin.File, SHA256: pin.SHA256, Fetch: fetch, Reading: "release of " + command,
		Walk: func(file *os.File, visit filetree.Visit) error { return archive.Walk(file, command, visit) },
	})
	unpacked := Package{Files: files}
	if _, found := FindCommand(files, command); !found && len(r.Tool.Bin) == 1 {
		// An archive's only program often has the platform in its name.
		var programs []string
		for name, file := range files {
			if file.IsExecutable() {
				programs = append(programs, name)
			}
		}
		if len(programs) == 1 && strings.HasPrefix(path.Base(programs[0]), command) {
			unpacked.Commands = map[string]string{command: programs[0]}
		}
	}
	return unpacked, err
}
