package images

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"rolekit/internal/ocilayout"
	"rolekit/internal/progress"
	"rolekit/internal/solve"
	"rolekit/provision"
)

// BuildKit is the provision.Builder. Its zero value looks for a daemon in the usual places.
type BuildKit struct {
	// Address is as in BUILDKIT_HOST, or "docker" for the builder of `docker buildx`.
	Address string
	// TLSDir holds ca.pem, cert.pem and key.pem.
	TLSDir  string
	Secrets map[string][]byte
	// CacheFrom and CacheTo are a registry's references.
	CacheFrom, CacheTo []string
	NoCache            bool
	Progress           *progress.Reporter
}

// Reruns is true if BuildKit has more to do for a step than to give its result.
func (b *BuildKit) Reruns() bool { return b.NoCache || len(b.CacheTo) > 0 }

// Solve gives a step only the secrets that it names.
func (b *BuildKit) Solve(ctx context.Context, job solve.Job, below *provision.Plan) (string, error) {
	job.Daemon, job.Secrets = solve.Daemon{Address: b.Address, TLSDir: b.TLSDir}, b.Secrets
	job.CacheFrom, job.CacheTo, job.NoCache = b.CacheFrom, b.CacheTo, b.NoCache
	if job.Step == nil {
		return solve.Run(ctx, job)
	}
	job.Secrets = map[string][]byte{}
	for _, name := range job.Step.Secrets {
		if job.Secrets[name] = b.Secrets[name]; len(b.Secrets[name]) == 0 {
			return "", fmt.Errorf("it needs the secret %s; set that variable, and pass --secret %[1]s", name)
		}
	}
	image, err := Build(ctx, below, b.Progress)
	if err == nil {
		err = image.linkInto(job.Layout)
	}
	if err != nil {
		return "", err
	}
	job.Step.Base = image.Digest
	return solve.Run(ctx, job)
}

// linkInto stocks a layout without copying. BuildKit reads only the layers that it lacks, and sends none of them back.
func (i *Image) linkInto(layout string) error {
	for _, content := range Join(i).blobs() {
		path := filepath.Join(layout, ocilayout.BlobName(content.Digest))
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && content.path == "" {
			err = os.WriteFile(path, content.data, 0o644)
		} else if err == nil {
			err = os.Symlink(content.path, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
