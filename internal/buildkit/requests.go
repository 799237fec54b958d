package buildkit

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/containerd/containerd/v2/core/content"
	"github.com/containerd/containerd/v2/plugins/content/local"
	"github.com/distribution/reference"
	"github.com/moby/buildkit/client"
	"github.com/moby/buildkit/client/llb"
	specs "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/tonistiigi/fsutil"

	"rolekit/internal/solve"
)

func dockerfileRequest(job solve.Job) (request, error) {
	dir, err := fsutil.NewFS(filepath.Dir(job.Dockerfile.Path))
	if err != nil {
		return request{}, err
	}
	attributes := map[string]string{"filename": filepath.Base(job.Dockerfile.Path), "platform": job.Platform}
	for name, value := range job.Dockerfile.Args {
		attributes["build-arg:"+name] = value
	}
	for written, pinned := range job.Dockerfile.Images {
		named, err := reference.ParseNormalizedNamed(written)
		if err != nil {
			return request{}, fmt.Errorf("the image %q: %w", written, err)
		}
		attributes["context:"+strings.TrimSuffix(reference.FamiliarString(named), ":latest")] = "docker-image://" + pinned
	}
	if job.NoCache {
		attributes["no-cache"] = ""
	}
	return request{options: client.SolveOpt{Frontend: "dockerfile.v0", FrontendAttrs: attributes, LocalMounts: map[string]fsutil.FS{"context": dir, "dockerfile": dir}}}, nil
}

func stepRequest(ctx context.Context, job solve.Job) (request, error) {
	const storeName = "rolekit"
	store, err := local.NewStore(job.Layout)
	if err != nil {
		return request{}, err
	}
	step := job.Step
	system, arch, _ := strings.Cut(job.Platform, "/")
	platform := llb.Platform(specs.Platform{OS: system, Architecture: arch})
	run := []llb.RunOption{llb.Args([]string{"/bin/sh", "-ec", step.Script}), llb.User(step.User), llb.Dir(step.Dir), llb.WithCustomName("[" + job.Name + "]")}
	for _, variable := range step.Env {
		name, value, _ := strings.Cut(variable, "=")
		run = append(run, llb.AddEnv(name, value))
	}
	for _, name := range step.Secrets {
		run = append(run, llb.AddSecretWithDest(name, nil, llb.SecretAsEnvName(name)))
	}
	if job.NoCache {
		run = append(run, llb.IgnoreCache)
	}
	base := llb.OCILayout("rolekit/role@"+step.Base, llb.OCIStore("", storeName), platform, llb.WithCustomName("the layers below "+job.Name))
	definition, err := base.Run(run...).Root().Marshal(ctx, platform)
	return request{definition, client.SolveOpt{OCIStores: map[string]content.Store{storeName: store}}}, err
}
