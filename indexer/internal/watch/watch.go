// Package watch says which folders have changed.
//
// It reads inotify itself. A query has to take in every event that happened before it, and only a
// read from the kernel's queue, in the query's own time, shows that none is still on its way.
package watch

// Changes are what happened since the last Drain.
type Changes struct {
	Dirs []string
	// IsPartial says that there may be more, so every folder needs a look.
	IsPartial bool
}
