package provision

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/klauspost/compress/gzip"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filetree"
	"rolekit/internal/progress"
	"rolekit/provision/internal/jackin"
	"rolekit/roles"
)

// largestInGit is the most that GitHub takes in one file.
const largestInGit = 100 << 20

// JackinOptions say how a role becomes one of jackin's repositories.
type JackinOptions struct {
	Options
	// Construct is the tag of jackin's base image.
	Construct string
	// Image is the role's pushed image. Without one, the tools are written into the repository.
	Image string
	// Force replaces a Dockerfile and a manifest that no export has written.
	Force bool
}

// ExportJackin writes a repository that jackin loads, and returns its files.
func ExportJackin(ctx context.Context, role *roles.Role, dir string, options JackinOptions) (written []string, err error) {
	options.Complete = true
	p, err := newPlanner(ctx, role, options.Options)
	if err != nil {
		return nil, err
	}
	export := jackin.Export{Role: role, Construct: options.Construct, Force: options.Force}
	archives := map[string]filetree.Tree{}
	if options.Image == "" {
		export.Archives, err = p.planOverlays(ctx, archives)
	} else {
		export.Image, err = p.pinImage(ctx, options.Image)
	}
	if err != nil {
		return nil, err
	}
	p.plan = &Plan{}
	p.addServers()
	export.Env = p.plan.Env
	for _, tool := range role.SortedTools() {
		if isDebian(tool) && !p.leftOut[tool.Name] {
			tool.Version = p.pins.lock.Tools[tool.Name].Version
			export.Debian = append(export.Debian, tool)
		}
	}
	if export.Fingerprint, err = fingerprint(role); err != nil {
		return nil, err
	}
	files, err := export.Files(dir)
	if err != nil {
		return nil, err
	}
	if written, err = writeArchives(ctx, dir, archives, options.Progress); err != nil {
		return nil, ExplainDamage(err)
	}
	for _, name := range files.Paths() {
		content, _ := files[name].Read() // it is in memory
		if err := atomicfile.Write(ctx, filepath.Join(dir, name), content, fs.FileMode(files[name].Mode)); err != nil {
			return nil, err
		}
		written = append(written, filepath.Join(dir, name))
	}
	return written, nil
}

// pinImage adds a digest to a reference that has none.
func (p *planner) pinImage(ctx context.Context, ref string) (string, error) {
	reference, err := name.ParseReference(ref)
	if _, isPinned := reference.(name.Digest); isPinned || err != nil {
		return ref, err
	}
	digest, err := p.session.ImageDigest(ctx, ref)
	return ref + "@sha256:" + digest, err
}

// planOverlays fills archives with the role's own files for each Linux platform, and returns their names in order.
func (p *planner) planOverlays(ctx context.Context, archives map[string]filetree.Tree) (names []string, err error) {
	p.isOverlay = true
	for _, platform := range p.role.Platforms {
		if p.platform = platform; platform.OS() != "linux" {
			continue
		}
		plan, err := p.make(ctx, nil)
		if err != nil {
			return nil, err
		}
		names = nil
		for _, layer := range plan.Image().Layers {
			names = append(names, layer.Name+".tar.gz")
			archives[path.Join(jackin.ArchiveDir, platform.Arch(), layer.Name+".tar.gz")] = layer.Files
		}
	}
	if names == nil {
		return nil, p.role.At("platforms").Errorf("jackin runs Linux; add linux/amd64 or linux/arm64")
	}
	return names, nil
}

// writeArchives also removes those of tools that have left the role.
func writeArchives(ctx context.Context, dir string, archives map[string]filetree.Tree, reporter *progress.Reporter) (written []string, err error) {
	for name, files := range archives {
		target := filepath.Join(dir, name)
		err := atomicfile.Once(ctx, target, func() bool { return false }, func(file *os.File) error {
			buffered := bufio.NewWriter(file)
			compressor := gzip.NewWriter(buffered)
			return errors.Join(files.WriteTar(compressor, time.Unix(0, 0)), compressor.Close(), buffered.Flush())
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", target, err)
		}
		if info, err := os.Stat(target); err == nil && info.Size() > largestInGit {
			reporter.Warnf("%s is %s, more than GitHub takes; push the role and export it with --image", target, progress.Size(info.Size()))
		}
		written = append(written, target)
	}
	present, _ := fs.Glob(os.DirFS(dir), jackin.ArchiveDir+"/*/*.tar.gz")
	for _, name := range present {
		if archives[name] == nil {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	slices.Sort(written)
	return written, err
}
