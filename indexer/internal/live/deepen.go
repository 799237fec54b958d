package live

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/query"
	"rolekit/internal/filelock"
)

// restFactor is how many times as long as a compiler has run it then rests, so that steady editing does not keep it going.
const (
	restFactor  = 2
	longestRest = 5 * time.Minute
)

// chore is work behind the index. Of all the processes, one does it at a time.
type chore struct {
	folder string
	do     func(ctx context.Context, x *Index, folder string) error
	rests  bool
}

func (x *Index) chores(isAskedFor bool) (chores []chore) {
	if x.Settings.RunsCompilers {
		chores = append(chores, chore{"compilers", compiling{map[string]graph.Key{}, isAskedFor}.all, true})
	}
	if x.meaning.HasModel() {
		chores = append(chores, chore{"vectors", embed, false})
	}
	return chores
}

// Complete runs the compilers and makes the vectors, and returns when nothing is left to do. What goes wrong with them is in the Status.
func (x *Index) Complete(ctx context.Context) error {
	for _, c := range x.chores(true) {
		if err := c.run(ctx, x, func(dir string) (func(), error) { return filelock.Dir(ctx, dir) }); err != nil {
			return err
		}
	}
	return nil
}

func (c chore) run(ctx context.Context, x *Index, lock func(dir string) (release func(), err error)) error {
	dir := filepath.Join(filepath.Dir(x.Path), c.folder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	release, err := lock(dir)
	if err != nil {
		return errors.Join(errTaken, err)
	}
	defer release()
	return c.do(ctx, x, dir)
}

var errTaken = errors.New("the work behind the index is another process's")

// Deepen is Complete in the background, after each change, until stop. It is called before Follow.
func (x *Index) Deepen(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	for _, c := range x.chores(false) {
		changes := make(chan struct{}, 1)
		x.listeners = append(x.listeners, changes)
		workers.Go(func() { c.keepDoing(ctx, x, changes) })
	}
	return func() {
		cancel()
		workers.Wait()
	}
}

// keepDoing works through an Index of its own, as another process would, so that no question waits for it.
func (c chore) keepDoing(ctx context.Context, x *Index, changes chan struct{}) {
	const retryAfter = 5 * time.Second
	for {
		select {
		case <-changes:
		case <-ctx.Done():
			return
		}
		if !pause(ctx, time.Duration(x.Settings.WriteDebounceMS)*time.Millisecond) {
			return
		}
		began, own := time.Now(), At(x.Root, x.Path, x.Settings)
		err := c.run(ctx, own, filelock.Alone) // a question meets an error of the index too, and says it
		own.Close()
		if time.Since(began) > time.Second {
			debug.FreeOSMemory()
		}
		if errors.Is(err, errTaken) { // its holder may end before the work does
			signal(changes)
			pause(ctx, retryAfter)
		} else if c.rests {
			pause(ctx, min(restFactor*time.Since(began), longestRest))
		}
	}
}

func pause(ctx context.Context, length time.Duration) (isOver bool) {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

func signal(listener chan<- struct{}) {
	select {
	case listener <- struct{}{}:
	default:
	}
}

func (x *Index) announce() {
	for _, listener := range x.listeners {
		signal(listener)
	}
}

// inspect runs use on the index, once that is up to date.
func (x *Index) inspect(ctx context.Context, use func(*query.Source) error) error {
	if err := x.takeTurn(ctx); err != nil {
		return err
	}
	defer x.endTurn()
	return x.mending(ctx, func() error {
		if err := x.refresh(ctx, true); err != nil {
			return err
		}
		_, err := x.read(ctx, use)
		return err
	})
}

// write runs change in a transaction.
func (x *Index) write(ctx context.Context, change func()) error {
	if err := x.takeTurn(ctx); err != nil {
		return err
	}
	defer x.endTurn()
	return x.locked(ctx, func() error {
		if err := x.connect(); err != nil {
			return err
		}
		x.store.Begin()
		change()
		x.store.NextGeneration(x.catalog)
		err := x.store.End(ctx.Err())
		if err != nil {
			x.catalog = nil
		}
		return err
	})
}
