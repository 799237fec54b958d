// Package buildkit builds a Dockerfile or runs a step through BuildKit's client.
package buildkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/moby/buildkit/client"
	"github.com/moby/buildkit/client/llb"
	"github.com/moby/buildkit/exporter/containerimage/exptypes"
	"github.com/moby/buildkit/session"
	"github.com/moby/buildkit/session/auth/authprovider"
	"github.com/moby/buildkit/session/secrets/secretsprovider"
	"github.com/moby/buildkit/util/progress/progressui"

	"rolekit/internal/solve"
)

// request is a job in BuildKit's terms. A Dockerfile has no definition: its frontend makes one.
type request struct {
	definition *llb.Definition
	options    client.SolveOpt
}

// Build leaves the job's image in its layout, and returns the digest of its manifest.
func Build(ctx context.Context, job solve.Job, progress io.Writer) (string, error) {
	daemon, err := connect(ctx, job.Daemon)
	if err != nil {
		return "", err
	}
	defer daemon.Close()
	b := builder{job: job, daemon: daemon, secrets: newSecrets(job.Secrets), progress: progress}
	digest, err := b.build(ctx)
	if err != nil {
		return "", errors.New(b.secrets.hide(explain(err)))
	}
	return digest, nil
}

func explain(err error) string {
	if text := err.Error(); strings.Contains(text, "exporter") && (strings.Contains(text, "could not be found") || strings.Contains(text, "not supported")) {
		return text + "; turn on Docker's containerd image store, or run `docker buildx create --use`"
	}
	return err.Error()
}

type builder struct {
	job      solve.Job
	daemon   *client.Client
	secrets  secrets
	progress io.Writer
}

func (b builder) build(ctx context.Context) (string, error) {
	build, err := b.request(ctx)
	if err != nil {
		return "", err
	}
	export := client.ExportEntry{Type: client.ExporterOCI, OutputDir: b.job.Layout, Attrs: map[string]string{"tar": "false"}}
	if b.job.Step != nil {
		export.Attrs["compression"] = "uncompressed" // rolekit packs the new layer itself
	}
	build.options.Exports = []client.ExportEntry{export}
	if build.options.CacheImports, err = b.caches(b.job.CacheFrom); err != nil {
		return "", err
	}
	response, err := b.solve(ctx, build)
	if err != nil {
		return "", err
	}
	digest := response.ExporterResponse[exptypes.ExporterImageDigestKey]
	if err := b.secrets.refuseIn(b.job, digest); err != nil || len(b.job.CacheTo) == 0 {
		return digest, err
	}
	// A second solve finds everything done, and sends to the cache only what has just been checked.
	b.job.NoCache = false
	again, err := b.request(ctx)
	if err != nil {
		return "", err
	}
	again.options.CacheImports = build.options.CacheImports
	if again.options.CacheExports, err = b.caches(b.job.CacheTo); err == nil {
		_, err = b.solve(ctx, again)
	}
	return digest, err
}

func (b builder) request(ctx context.Context) (build request, err error) {
	if b.job.Step != nil {
		build, err = stepRequest(ctx, b.job)
	} else {
		build, err = dockerfileRequest(b.job)
	}
	build.options.Session = []session.Attachable{
		secretsprovider.FromMap(b.job.Secrets),
		authprovider.NewDockerAuthProvider(authprovider.DockerAuthProviderConfig{AuthConfigProvider: authprovider.LoadAuthConfig(config.LoadDefaultConfigFile(b.progress))}),
	}
	return build, err
}

// caches gives each job a tag of its own, as BuildKit keeps one build's cache under a tag.
func (b builder) caches(refs []string) (entries []client.CacheOptionsEntry, err error) {
	for _, ref := range refs {
		tag, err := name.NewTag(ref, name.WithDefaultTag("cache"))
		if err != nil {
			return nil, fmt.Errorf("the cache %q must read REGISTRY/REPOSITORY[:TAG]: %w", ref, err)
		}
		_, arch, _ := strings.Cut(b.job.Platform, "/")
		own := strings.TrimSuffix(ref, ":"+tag.TagStr()) + ":" + tag.TagStr() + "-" + b.job.Name + "-" + arch
		// The stages of a Dockerfile that are not in the image are not searched for secrets, so they stay out.
		mode := "max"
		if len(b.job.Secrets) > 0 {
			mode = "min"
		}
		entries = append(entries, client.CacheOptionsEntry{Type: "registry", Attrs: map[string]string{"ref": own, "mode": mode}})
	}
	return entries, nil
}

func (b builder) solve(ctx context.Context, build request) (*client.SolveResponse, error) {
	display, err := progressui.NewDisplay(b.progress, progressui.AutoMode)
	if err != nil {
		return nil, err
	}
	raw, shown, done := make(chan *client.SolveStatus), make(chan *client.SolveStatus), make(chan error)
	go b.secrets.filter(raw, shown)
	go func() {
		// The display outlasts an interrupt, to show how the build ended.
		_, err := display.UpdateFrom(context.WithoutCancel(ctx), shown)
		done <- err
	}()
	response, err := b.daemon.Solve(ctx, build.definition, build.options, raw)
	return response, cmp.Or(err, <-done)
}
