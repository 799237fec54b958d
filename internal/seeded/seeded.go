// Package seeded runs property tests that give the same verdict every time.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// These are defaults: the command line is parsed later.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// Check is rapid.Check with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
