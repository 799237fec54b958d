// Package solve hands a build to rolekit-buildkit, the program that holds BuildKit's client.
// Linked into rolekit, that client would slow the start of every command and add to every image.
package solve

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"rolekit/internal/beside"
	"rolekit/internal/command"
)

const program = "rolekit-buildkit"

// Job is one build: a Dockerfile, or a Step.
type Job struct {
	Release  string // of the rolekit that sends it
	Name     string // tells the job's cache from the others of its role
	Platform string
	// Layout is the OCI layout folder that gets the image, and has the one that a Step starts from.
	Layout     string
	Dockerfile *Dockerfile
	Step       *Step

	Daemon             Daemon
	Secrets            map[string][]byte
	CacheFrom, CacheTo []string
	NoCache            bool
}

// Dockerfile is built with its own folder as the context.
type Dockerfile struct {
	Path   string
	Args   map[string]string
	Images map[string]string // each as it is written, to the same by digest
}

// Step adds one layer to the image with the manifest Base.
type Step struct {
	Base, Script, User, Dir string
	Env, Secrets            []string
}

// Daemon says where buildkitd is. With no Address, the usual places are tried.
type Daemon struct {
	Address string
	// TLSDir holds ca.pem, and for a client certificate cert.pem and key.pem.
	TLSDir string
}

// Result is the digest of the image's manifest, or why there is none.
type Result struct{ Digest, Error string }

// Run returns the digest of the job's image. Progress goes to our standard error.
func Run(ctx context.Context, job Job) (string, error) {
	self, err := beside.Self()
	if err != nil {
		return "", err
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), program))
	if err != nil {
		if path, err = exec.LookPath(program); err != nil {
			return "", fmt.Errorf("%s is neither beside %s nor on PATH; copy it there from the same release", program, self)
		}
	}
	job.Release = command.Version
	input, err := json.Marshal(job) // on a pipe, since arguments and variables are public
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, path)
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(input), os.Stderr, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	output, err := cmd.Output()
	var result Result
	if err := cmp.Or(ctx.Err(), err, json.Unmarshal(output, &result)); err != nil {
		return "", fmt.Errorf("%s: %w", program, err)
	}
	if result.Error != "" {
		return "", errors.New(result.Error)
	}
	return result.Digest, nil
}
