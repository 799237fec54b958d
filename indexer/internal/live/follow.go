package live

import (
	"context"
	"time"

	"rolekit/indexer/internal/watch"
	"rolekit/indexer/internal/workspace"
)

// attentionSpan is how long after a question the sweeps go on, so that the next one need not wait for its own.
const attentionSpan = 5 * time.Minute

// sweepInterval keeps the sweeps, which find what the watcher cannot see, to a hundredth of one core.
func (x *Index) sweepInterval() time.Duration {
	return min(max(100*x.sweepCost, time.Second), time.Minute)
}

// Follow builds the index and keeps it up in the background, until stop. It is called before any question.
// Errors are left for the next question, which meets them too.
func (x *Index) Follow(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	x.watcher, x.askedAt = watch.New(x.Root), time.Now()
	x.tree = workspace.NewTree(x.Root, x.Settings.FollowSymlinks, x.watcher)
	events, done := make(chan struct{}, 1), make(chan struct{})
	go x.debounce(ctx, events)
	x.turn <- struct{}{} // the first index is ours to build: a question's could be cancelled
	go func() {
		defer close(done)
		for hasEvents := true; ; {
			rest := x.keepUp(ctx, hasEvents)
			x.endTurn()
			select {
			case <-time.After(rest):
				hasEvents = false
			case <-events:
				hasEvents = true
			case <-ctx.Done():
				return
			}
			if x.takeTurn(ctx) != nil {
				return
			}
		}
	}()
	return func() {
		cancel()
		<-done
		x.Close()
		x.watcher.Close()
	}
}

// debounce lets a burst of writes, such as a branch switch, end before it is indexed.
func (x *Index) debounce(ctx context.Context, events chan<- struct{}) {
	const shortest = 10 * time.Millisecond
	for x.watcher.Wait(ctx) {
		if !pause(ctx, max(time.Duration(x.Settings.WriteDebounceMS)*time.Millisecond, shortest)) {
			return
		}
		signal(events)
	}
}

// keepUp returns the time until its next turn.
func (x *Index) keepUp(ctx context.Context, hasEvents bool) time.Duration {
	isDue := time.Since(x.sweptAt) >= x.sweepInterval() && time.Since(x.askedAt) < attentionSpan
	if hasEvents || isDue {
		_ = x.mending(ctx, func() error { return x.refresh(ctx, isDue) })
	}
	if left := x.sweepInterval() - time.Since(x.sweptAt); left > 0 {
		return left
	}
	return x.sweepInterval()
}
