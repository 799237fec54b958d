package meaning

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"rolekit/indexer/internal/settings"
	"rolekit/indexer/internal/supervise"
	"rolekit/internal/beside"
	"rolekit/internal/models"
)

const (
	// idleLife is how long the model stays loaded with nothing to do.
	idleLife = 5 * time.Minute
	// patience is for the model to load and encode one query. A batch gets a second more for each text.
	patience    = 20 * time.Second
	mostThreads = 4
)

// encoder runs the model in a child process, over pipes. roleindex is static, to run on any base, and so cannot load onnxruntime itself.
type encoder struct {
	model        model
	settings     settings.Settings
	isForQueries bool

	mutex   sync.Mutex
	process *supervise.Process
	send    *gob.Encoder
	receive *gob.Decoder
	idle    *time.Timer
}

func (e *encoder) start() error {
	program, err := exec.LookPath(models.Runner)
	if self, _ := beside.Self(); self != "" {
		if own, missing := exec.LookPath(filepath.Join(filepath.Dir(self), models.Runner)); missing == nil {
			program, err = own, nil
		}
	}
	if err != nil {
		return fmt.Errorf("%s is neither beside roleindex nor on PATH", models.Runner)
	}
	// It outlives the question that starts it.
	if e.process, err = supervise.Start(context.Background(), supervise.Command{Args: []string{program}, Env: os.Environ(), Dir: "/", IsUrgent: e.isForQueries}); err != nil {
		return err
	}
	e.send, e.receive = gob.NewEncoder(e.process), gob.NewDecoder(e.process)
	setup := models.Setup{
		Runtime: e.settings.Runtime, Folder: e.model.folder, Pins: e.model.pins,
		MaxTokens: e.settings.MaxTokens, BatchSize: e.settings.BatchSize, Threads: min(runtime.NumCPU(), mostThreads),
	}
	if e.isForQueries {
		setup.Threads = 1 // the keyword search runs meanwhile
	}
	return e.send.Encode(setup)
}

func (e *encoder) encode(ctx context.Context, texts []string) (all []encoded, err error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.process == nil || e.process.Context.Err() != nil {
		if err := e.start(); e.process == nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience+time.Duration(len(texts))*time.Second, errors.New("it did not answer in time"))
	defer cancel()
	process := e.process
	defer context.AfterFunc(ctx, func() { _ = process.Close() })()

	var response models.Response
	if err = e.send.Encode(models.Request{Texts: texts, IsQuery: e.isForQueries}); err == nil {
		err = e.receive.Decode(&response)
	}
	if err = process.Explain(err); ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err == nil && response.Failure != "" {
		err = errors.New(response.Failure)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the model failed: %w", err), process.Close())
	}
	if e.idle == nil {
		e.idle = time.AfterFunc(idleLife, e.stop)
	}
	e.idle.Reset(idleLife)
	for _, vectors := range response.Vectors {
		all = append(all, encode(vectors))
	}
	return all, nil
}

func (e *encoder) stop() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.process != nil {
		_ = e.process.Close() // it never fails
	}
}
