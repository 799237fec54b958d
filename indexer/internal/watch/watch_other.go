//go:build !linux

package watch

import "context"

// Watcher sees nothing on this system, so each query looks at every folder.
type Watcher struct{}

// New returns a Watcher.
func New(string) *Watcher { return nil }

// Add does nothing.
func (*Watcher) Add(string) {}

// Remove does nothing.
func (*Watcher) Remove(string) {}

// GiveUp does nothing.
func (*Watcher) GiveUp(string) {}

// Drain asks for a look at every folder.
func (*Watcher) Drain() Changes { return Changes{IsPartial: true} }

// Wait returns once ctx is done.
func (*Watcher) Wait(ctx context.Context) bool {
	<-ctx.Done()
	return false
}

// String says how changes are found.
func (*Watcher) String() string { return "polling" }

// Close does nothing.
func (*Watcher) Close() {}
