// Package compiler runs a language's compiler on a workspace, within limits, and gathers its verdicts.
package compiler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/lsp"
	"rolekit/indexer/internal/settings"
	"rolekit/indexer/internal/supervise"
	"rolekit/indexer/internal/verdict"
)

// Job is one run of a compiler.
type Job struct {
	Root     *os.Root
	Language *language.Language
	Settings settings.Settings
	// Folder is for this language and workspace, and for one Job at a time.
	Folder string
	// Hashes are those of all the language's sources and manifests, by path. Paths are the ones to judge.
	Hashes map[string]int64
	Paths  []string
}

// Run gives use the verdicts on each file. A warning is the compiler's own, of something that it went on without.
func (j Job) Run(ctx context.Context, program string, use func(path string, verdicts graph.Verdicts) error) (warning string, err error) {
	limit := time.Duration(j.Settings.CompilerSeconds) * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it was stopped after %s; raise compilers.timeout_seconds", limit))
	defer cancel()
	if err := os.MkdirAll(j.Folder, 0o700); err != nil {
		return "", err
	}
	seen, start := j.Root, j.Root.Name()
	if j.Settings.SafeMode {
		if start, err = j.scratch(); err != nil {
			return "", err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(start)) }()
		if seen, err = j.openCopy(ctx, start); err != nil {
			return "", err
		}
		defer seen.Close()
	}
	warning, err = j.ask(ctx, program, start, seen, use)
	switch {
	case errors.Is(err, supervise.ErrMemory):
		err = fmt.Errorf("it was stopped at %d MB; raise compilers.max_memory_mb", j.Settings.CompilerMegabytes)
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	return warning, err
}

func (j Job) openCopy(ctx context.Context, scratch string) (*os.Root, error) {
	scratch, err := filepath.EvalSymlinks(scratch) // compilers answer with real paths
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(scratch, "of", filepath.Base(j.Root.Name()))
	if err := j.copySources(ctx, dir); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// ask starts the compiler in one folder, and has it work on another.
func (j Job) ask(ctx context.Context, program, start string, seen *os.Root, use func(string, graph.Verdicts) error) (warning string, err error) {
	compiler := j.Language.Compiler
	run := language.Run{Program: program, Env: j.environment(), Folder: j.Folder, IsSafe: j.Settings.SafeMode, Manifests: j.outermostManifests(seen.Name())}
	server, args := lsp.Server{Compiler: compiler, Root: seen.Name(), Original: j.Root.Name()}, append([]string{program}, compiler.Args...)
	if compiler.Options != nil {
		server.Configuration = compiler.Options(run)
	}
	if compiler.Prepare != nil {
		if args, err = compiler.Prepare(ctx, run); err != nil {
			return "", err
		}
	}
	process, err := supervise.Start(ctx, supervise.Command{Args: args, Env: run.Env, Dir: start, MaxMegabytes: j.Settings.CompilerMegabytes})
	if err != nil {
		return "", err
	}
	defer process.Close()
	client, err := lsp.Connect(process.Context, unclosed{process}, server)
	if err != nil {
		return "", fmt.Errorf("%w; it has to be %s", process.Explain(err), compiler.Needs)
	}
	snapshot := verdict.NewSnapshot(ctx, seen, languages.Set{j.Language}, j.Hashes)
	defer snapshot.Close()
	for _, name := range j.Paths {
		document := snapshot.Document(name)
		if document == nil {
			continue // it has changed, and so is due again
		}
		verdicts, err := snapshot.Judge(process.Context, client, document)
		if err != nil {
			return "", fmt.Errorf("at %s, %w", name, process.Explain(err))
		}
		if err := use(name, verdicts); err != nil {
			return "", err
		}
	}
	return client.Warning(), nil
}

// unclosed keeps the client from ending a program whose own end would say more.
type unclosed struct{ *supervise.Process }

func (unclosed) Close() error { return nil }

// outermostManifests returns those above the Paths. The ones inside them are taken to be their members.
func (j Job) outermostManifests(root string) (found []string) {
	manifests := map[string]string{}
	for name := range j.Hashes {
		if !j.Language.IsSource(name) {
			manifests[path.Dir(name)] = name
		}
	}
	for _, name := range j.Paths {
		outermost := ""
		for dir := name; dir != "."; {
			if dir = path.Dir(dir); manifests[dir] != "" {
				outermost = filepath.Join(root, manifests[dir])
			}
		}
		if outermost != "" && !slices.Contains(found, outermost) {
			found = append(found, outermost)
		}
	}
	return found
}
