// Package xdg finds the user's base folders, the same way on Linux and macOS.
package xdg

import (
	"fmt"
	"os"
	"path/filepath"
)

// Cache returns the cache folder of the named program.
func Cache(program string) (string, error) { return dir("XDG_CACHE_HOME", ".cache", program) }

// Config returns the configuration folder of the named program.
func Config(program string) (string, error) { return dir("XDG_CONFIG_HOME", ".config", program) }

// Data returns the folder of what the user has stored with the named program.
func Data(program string) (string, error) { return dir("XDG_DATA_HOME", ".local/share", program) }

// State returns the folder of the named program's records.
func State(program string) (string, error) { return dir("XDG_STATE_HOME", ".local/state", program) }

func dir(variable, fallback, program string) (string, error) {
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Join(base, program), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("set HOME or %s: %w", variable, err)
	}
	return filepath.Join(home, fallback, program), nil
}
