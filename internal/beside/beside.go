// Package beside finds the programs that are released with the running one.
package beside

import (
	"os"
	"path/filepath"
)

// Self returns the running program's path, with links followed. Its fellows are in the same folder.
func Self() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(self)
}
