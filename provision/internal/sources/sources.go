// Package sources turns a tool's `source` into pinned files, and those into a tree.
package sources

import (
	"context"
	"errors"
	"io"
	"sync"

	"rolekit/internal/filetree"
	"rolekit/internal/progress"
	"rolekit/internal/registry"
	"rolekit/provision/internal/baseimage"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/debian"
	"rolekit/provision/internal/download"
	"rolekit/provision/internal/mirrors"
	"rolekit/roles"
)

// Source is one way to get a tool.
type Source interface {
	// Resolve picks the newest version that the tool allows, and the files that make it up.
	Resolve(ctx context.Context, request Request) (version string, pins []roles.Pin, err error)
	// Unpack returns the content of the pinned files. It runs none of their install scripts.
	Unpack(ctx context.Context, request Request, pins []roles.Pin) (Package, error)
}

// Kind is a source with the facts that a plan needs about it.
type Kind struct {
	Source
	// Keys are the manifest's keys that only some sources take.
	Keys []string
	// Unpinned tools have no entry in the lock.
	Unpinned bool
	// Local tools are compiled or found on this machine, so the lock does not fix their bytes.
	Local bool
	// System tools unpack at the root of an image, and cannot go in a home.
	System bool
}

// Kinds returns the sources by scheme.
func Kinds() map[string]Kind {
	return map[string]Kind{
		"builtin": {Source: builtin{}, Unpinned: true, Local: true},
		"cargo":   {Source: cargo{}, Local: true},
		"conda":   {Source: conda{}, Keys: []string{"packages"}},
		"deb":     {Source: deb{}, Keys: []string{"packages", "suite"}, System: true},
		"github":  {Source: github{}, Keys: []string{"assets"}},
		"go":      {Source: golang{}, Local: true},
		"model":   {Source: model{}},
		"npm":     {Source: npm{}, Keys: []string{"packages"}},
		"path":    {Source: localPath{}},
		"remote":  {Source: remote{}, Unpinned: true},
		"url":     {Source: plainURL{}, Keys: []string{"assets"}},
	}
}

// Request is one tool on one platform.
type Request struct {
	*Session
	Tool     roles.Tool
	Platform roles.Platform
	Prefix   string        // the folder that the files will be in
	System   debian.System // what Debian packages are added to
	Age      MinAge        // of the releases that Resolve may pick
	// HasModel says that the role has a model, which roleindex needs its runner for.
	HasModel bool
	// VersionOnly says that the caller has no use for Resolve's pins.
	VersionOnly bool
}

// Package is an unpacked tool.
type Package struct {
	Files    filetree.Tree
	Commands map[string]string // the paths of the commands that the package declares
	Debian   []debian.Package
	Licenses map[string]string // as each pin's package states it, by the pin's name
	Linked   []Linked          // what was compiled in
}

// Linked is a library inside a program.
type Linked struct {
	Scheme, Name, Version string
}

// Session is what the requests of one run share.
type Session struct {
	Cache    *cache.Cache
	Progress *progress.Reporter
	mirrors  mirrors.Set
	client   download.Client
	images   baseimage.Store
	debian   *debian.Archive
	npmrc    func() npmConfig
	channel  func() (string, error)
	mamba    func() (client, error)
}

// NewSession reads the user's mirror settings. The clients' own are read when first needed.
func NewSession(ctx context.Context, store *cache.Cache, reporter *progress.Reporter) (*Session, error) {
	set, err := mirrors.Load()
	if err != nil {
		return nil, err
	}
	s := &Session{Cache: store, Progress: reporter, mirrors: set, client: download.New(reporter)}
	s.images = baseimage.Store{Cache: store, Mirror: set["docker"], Registry: registry.New(), Progress: reporter}
	s.debian = &debian.Archive{Cache: store, HTTP: s.client, Progress: reporter, Locate: s.locateDebian}
	s.npmrc = lazyNpmConfig(ctx)
	s.channel = sync.OnceValues(func() (string, error) { return s.findCondaChannel(ctx) })
	s.mamba = sync.OnceValues(func() (client, error) { return s.findMicromamba(ctx) })
	return s, nil
}

func (r Request) http() download.Client {
	if r.Tool.Optional {
		return r.client.Impatient()
	}
	return r.client
}

// download returns the way to fetch a file whose address is worked out only when the cache lacks it.
func (r Request) download(ctx context.Context, label string, locate func() (download.Request, error)) cache.Fetch {
	return func(out io.Writer) error {
		request, err := locate()
		if err != nil {
			return err
		}
		return r.http().Copy(ctx, request, label, out)
	}
}

// IsUnavailable reports whether err is a reason to leave an optional tool out.
func IsUnavailable(err error) bool { return errors.Is(err, download.ErrUnavailable) }

// IsGone reports whether err says that a server no longer has a file.
func IsGone(err error) bool { return errors.Is(err, download.ErrNotFound) }

// Offline returns the error for a pin that cannot be resolved under --offline.
func Offline(reason string) error {
	return download.Unavailablef("%s; run once without --offline", reason)
}
