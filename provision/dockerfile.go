package provision

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"rolekit/internal/filetree"
	"rolekit/internal/solve"
	"rolekit/provision/internal/baseimage"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/debian"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// builtBase records what a Dockerfile gave, which no lock can fix and verify does not build again.
type builtBase struct {
	Layers     []v1.Hash `json:"layers"`
	Env        []string  `json:"env,omitempty"`
	Entrypoint []string  `json:"entrypoint,omitzero"`
	Cmd        []string  `json:"cmd,omitzero"`
}

func (p *Plan) recordBuiltBase() {
	if p.role.Dockerfile().File != "" && p.baseImage != nil {
		config := p.baseImage.Config
		p.BuiltBase = &builtBase{config.RootFS.DiffIDs, config.Config.Env, config.Config.Entrypoint, config.Config.Cmd}
	}
}

// in returns the base as an image holds it.
func (b *builtBase) in(image Snapshot, role *roles.Role) sources.Base {
	config, skeleton := &v1.ConfigFile{}, maps.Clone(image.BaseFiles)
	if b != nil {
		config.RootFS.DiffIDs, config.Config = b.Layers, v1.Config{Env: b.Env, Entrypoint: b.Entrypoint, Cmd: b.Cmd}
	}
	wanted := append(debian.SystemGlobs(), wantedOfBase(role.Agents)...)
	maps.DeleteFunc(skeleton, func(name string, file filetree.File) bool {
		return file.Kind != filetree.Dir && file.Kind != filetree.Symlink && !filetree.Matches(wanted, name)
	})
	return sources.Base{Image: &baseimage.Image{Config: config}, Skeleton: skeleton}
}

// buildDockerfile asks BuildKit every time, since only it knows which files the Dockerfile reads.
func (p *planner) buildDockerfile(ctx context.Context, images map[string]string) (base sources.Base, err error) {
	if base, isBuilt := p.built[p.platform]; isBuilt {
		return base, nil
	}
	path, err := filepath.Abs(p.role.Dockerfile().File)
	if err != nil {
		return base, err
	}
	// The layout's blobs are our cache's, so BuildKit sends only the layers that we lack.
	shareBlobs := func(layout string) error {
		blobs := filepath.Dir(p.session.Cache.Path("any"))
		return errors.Join(os.MkdirAll(blobs, 0o755), os.Mkdir(filepath.Join(layout, "blobs"), 0o755), os.Symlink(blobs, filepath.Join(layout, "blobs", "sha256")))
	}
	job := solve.Job{Name: baseName, Dockerfile: &solve.Dockerfile{Path: path, Args: p.role.Image.Args, Images: images}}
	err = p.solve(ctx, job, shareBlobs, func(layout, digest string) (err error) {
		base, err = p.baseRequest().Load(ctx, "oci:"+layout, strings.TrimPrefix(digest, "sha256:"))
		if damaged, ok := errors.AsType[cache.MismatchError](err); ok {
			return errors.Join(errors.New("a layer in the cache was damaged; it is now out, so run the command again"), os.Remove(p.session.Cache.Path(damaged.Want)))
		}
		return err
	})
	if err == nil {
		p.built[p.platform] = base
	}
	return base, err
}
