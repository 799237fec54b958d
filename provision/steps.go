package provision

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/decompress"
	"rolekit/internal/filetree"
	"rolekit/internal/ocilayout"
	"rolekit/internal/solve"
	"rolekit/roles"
)

const (
	stepPrefix   = "step."
	databasePart = "base.database"
)

// Builder runs what only a container can.
type Builder interface {
	// Solve returns the digest of the job's image. A step starts from the image of below.
	Solve(ctx context.Context, job solve.Job, below *Plan) (string, error)
	// Reruns reports whether a step must reach the builder even if its result is in our cache.
	Reruns() bool
}

func isStep(part string) bool { return strings.HasPrefix(part, stepPrefix) }

func stepDigest(step roles.Step) string { return filetree.Digest(fmt.Appendf(nil, "%q", step)) }

// laySteps lays out the steps and what they stand on, and returns the tools that go on top.
// All of Debian's packages go below, so that a step's apt sees them and its changes to dpkg's database last.
func (p *planner) laySteps(ctx context.Context, system *fileSystem, gathered ingredients) (above []*ingredient, err error) {
	steps := p.role.SortedSteps()
	var below []*ingredient
	for _, item := range gathered.items {
		if item.tool.Name == baseName || isDebian(item.tool) || slices.ContainsFunc(steps, func(step roles.Step) bool { return slices.Contains(step.Tools, item.tool.Name) }) {
			below = append(below, item)
		} else {
			above = append(above, item)
		}
	}
	database := Part{Name: databasePart, Source: p.role.Image.Base, files: filetree.Tree{}}
	if err := p.layTools(system, gathered.base, below, database.files); err != nil {
		return nil, err
	}
	if len(database.files) > 0 {
		p.plan.addPart(system, database)
	}
	for _, step := range steps {
		if err := p.layStep(ctx, system, step); err != nil {
			return nil, p.role.At("steps", step.Name, "run").Errorf("step %s: %w", step.Name, err)
		}
	}
	return above, nil
}

func (p *planner) layStep(ctx context.Context, system *fileSystem, step roles.Step) error {
	if i := slices.IndexFunc(step.Tools, func(tool string) bool { return p.leftOut[tool] }); i >= 0 {
		return fmt.Errorf("it needs %s, which is left out", step.Tools[i])
	}
	if part, ok := p.recorded(roles.Tool{Name: stepPrefix + step.Name}); ok {
		system.files.Overlay(part.files)
		p.plan.Parts = append(p.plan.Parts, part)
		return nil
	}
	env := parseEnv(p.plan.imageConfig().Env)
	run := &solve.Step{Script: step.Run, Secrets: step.Secrets, User: fmt.Sprintf("%d:%[1]d", agentID), Dir: env["HOME"]}
	if step.User != "agent" {
		run.User, run.Dir, env["HOME"] = "0:0", "/", "/root"
	}
	maps.Copy(env, step.Env)
	run.Env = formatEnv(env)

	// A step is known by what it runs and by every byte below it, so a guidance edit needs no daemon.
	key := []string{"step", string(p.platform), fmt.Sprintf("%q", *run)}
	if p.plan.baseImage != nil {
		key = append(key, fmt.Sprint(p.plan.baseImage.Config.RootFS.DiffIDs))
	}
	for _, part := range p.plan.Parts {
		key = append(key, part.Listing)
	}
	if p.options.Builder != nil && p.options.Builder.Reruns() {
		p.session.Cache.Drop(key)
	}
	files, err := p.session.Cache.Pack(ctx, key, func(pack *filetree.Pack) error {
		return p.solve(ctx, solve.Job{Name: stepPrefix + step.Name, Step: run}, nil, func(layout, digest string) error { return p.readStep(layout, digest, pack) })
	})
	if err == nil {
		system.files.Overlay(files)
		p.plan.addPart(system, Part{Name: stepPrefix + step.Name, Source: "run", Pins: stepDigest(step), files: files})
	}
	return err
}

// solve runs a job in a layout of its own, which prepare may stock and read takes the result from.
func (p *planner) solve(ctx context.Context, job solve.Job, prepare func(layout string) error, read func(layout, digest string) error) (err error) {
	if p.options.Builder == nil {
		return errors.New("it needs BuildKit, and Options has no Builder")
	}
	if err := errors.Join(p.session.Cache.Online("BuildKit's result"), os.MkdirAll(p.session.Cache.Dir, 0o755)); err != nil {
		return err
	}
	job.Platform = string(p.platform)
	if job.Layout, err = os.MkdirTemp(p.session.Cache.Dir, "layout-"); err != nil {
		return err
	}
	defer os.RemoveAll(job.Layout)
	if prepare != nil {
		if err := prepare(job.Layout); err != nil {
			return err
		}
	}
	digest, err := p.options.Builder.Solve(ctx, job, p.plan)
	if err != nil {
		return err
	}
	return read(job.Layout, digest)
}

// readStep keeps the files of the layer that a step has added, whiteouts included, without their times.
func (p *planner) readStep(layout, digest string, pack *filetree.Pack) error {
	manifest, err := ocilayout.Manifest(layout, digest)
	if err != nil {
		return err
	}
	below := len(p.plan.Parts)
	if p.plan.baseImage != nil {
		below += len(p.plan.baseImage.Layers)
	}
	if len(manifest.Layers) <= below { // some releases of BuildKit drop a layer that changes nothing
		return nil
	}
	file, err := os.Open(filepath.Join(layout, ocilayout.BlobName(manifest.Layers[len(manifest.Layers)-1].Digest)))
	if err != nil {
		return err
	}
	defer file.Close()
	layer, err := decompress.Open(file)
	if err != nil {
		return err
	}
	defer layer.Close()
	return filetree.WalkLayer(layer, func(name string, entry filetree.File, content io.Reader) error {
		if entry.Kind == filetree.Special {
			return nil
		}
		return pack.Add(name, entry, content)
	})
}

// withContent gives a recorded step the files that later layers add to.
func withContent(part Part, kept map[string]filetree.File) Part {
	for name, file := range part.files {
		if content, isKept := kept[file.SHA256]; isKept {
			content.Mode, content.UID, content.GID = file.Mode, file.UID, file.GID
			part.files[name] = content
		}
	}
	return part
}
