package roles

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"rolekit/internal/suggest"
)

// Platform is an operating system and an architecture, such as "linux/amd64".
type Platform string

// Host returns the platform that this program runs on.
func Host() Platform { return Platform(runtime.GOOS + "/" + runtime.GOARCH) }

// OS returns "linux" or "darwin".
func (p Platform) OS() string {
	os, _, _ := strings.Cut(string(p), "/")
	return os
}

// Arch returns "amd64" or "arm64".
func (p Platform) Arch() string {
	_, arch, _ := strings.Cut(string(p), "/")
	return arch
}

// Validate refuses a platform that rolekit has no packages for.
func (p Platform) Validate() error {
	known := []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}
	if slices.Contains(known, string(p)) {
		return nil
	}
	return fmt.Errorf("unknown platform %q%s", p, suggest.Hint(string(p), known))
}
