// Command rolekit-buildkit runs one build for rolekit: a job on standard input, its result on standard output.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/sirupsen/logrus"
	"golang.org/x/term"

	"rolekit/internal/buildkit"
	"rolekit/internal/command"
	"rolekit/internal/solve"
)

func main() {
	var job solve.Job
	if len(os.Args) > 1 || term.IsTerminal(int(os.Stdin.Fd())) || json.NewDecoder(os.Stdin).Decode(&job) != nil {
		fmt.Fprintln(os.Stderr, "rolekit runs this program for a role's steps and Dockerfile; see 'rolekit build --help'")
		os.Exit(2)
	}
	_ = json.NewEncoder(os.Stdout).Encode(run(job))
}

func run(job solve.Job) solve.Result {
	if job.Release != command.Version {
		return solve.Result{Error: fmt.Sprintf("rolekit is %s and rolekit-buildkit %s; install both from one release", job.Release, command.Version)}
	}
	logrus.SetLevel(logrus.ErrorLevel) // the client warns of file system features that nothing here uses
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	digest, err := buildkit.Build(ctx, job, os.Stderr)
	if err != nil {
		return solve.Result{Error: err.Error()}
	}
	return solve.Result{Digest: digest}
}
