// Package private keeps files that only the user can read, even from inside an agent's sandbox.
package private

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Place is a folder, and after it a stand-in among the temporary files: a sandbox often lets a command write only there.
type Place []string

// Below returns the place of a name in one of xdg's folders.
func Below(base func(program string) (string, error), name string) (place Place) {
	if dir, err := base("roleindex"); err == nil {
		place = append(place, filepath.Join(dir, name))
	}
	return append(place, filepath.Join(os.TempDir(), fmt.Sprintf("roleindex-%d-%s", os.Getuid(), name)))
}

// claim fails for a folder that is another's. One of ours that others can enter is closed to them.
func claim(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(owner.Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of yours", dir)
	}
	if info.Mode().Perm()&0o077 != 0 {
		return os.Chmod(dir, 0o700)
	}
	return nil
}

// Folders returns those that exist.
func (p Place) Folders() (dirs []string) {
	for _, dir := range p {
		if claim(dir) == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Create opens a file for writing in the first folder that allows it.
func (p Place) Create(name string, flags int) (file *os.File, err error) {
	for _, dir := range p {
		if err = errors.Join(os.MkdirAll(dir, 0o700), claim(dir)); err == nil {
			file, err = os.OpenFile(filepath.Join(dir, name), flags|os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
		}
		if err == nil || errors.Is(err, fs.ErrExist) && flags&os.O_EXCL != 0 {
			break
		}
	}
	return file, err
}

// Write replaces a small file, or with os.O_APPEND adds to one.
func (p Place) Write(name string, flags int, content []byte) error {
	file, err := p.Create(name, flags)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// Find returns the path of a file, or "".
func (p Place) Find(name string) string {
	for _, dir := range p.Folders() {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}
