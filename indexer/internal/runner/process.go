package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// NotStarted is the error of a command that could not be run.
type NotStarted struct {
	Name string
	Err  error
}

func (e NotStarted) isMissing() bool {
	return errors.Is(e.Err, exec.ErrNotFound) || errors.Is(e.Err, fs.ErrNotExist)
}

func (e NotStarted) Error() string {
	var cause syscall.Errno
	if !e.isMissing() && errors.As(e.Err, &cause) {
		return fmt.Sprintf("%s: %v", e.Name, cause)
	} else if !e.isMissing() {
		return e.Err.Error()
	}
	return e.Name + ": command not found"
}

// Status is the one that a shell gives.
func (e NotStarted) Status() int {
	if e.isMissing() {
		return 127
	}
	return 126
}

// launch finds and starts a program as a shell would: also in a relative folder of PATH, and a script with no #! line.
func launch(words []string, begin func(program string, words []string) error) error {
	program, err := exec.LookPath(words[0])
	if err == nil || errors.Is(err, exec.ErrDot) {
		err = begin(program, words)
	}
	if errors.Is(err, syscall.ENOEXEC) {
		err = begin("/bin/sh", append([]string{"sh", program}, words[1:]...))
	}
	if err != nil {
		return NotStarted{words[0], err}
	}
	return nil
}

// start goes past os.StartProcess, whose first call forks once more to try the kernel's features.
func start(words []string, attributes *syscall.ProcAttr) (pid int, err error) {
	err = launch(words, func(program string, words []string) (err error) {
		pid, err = syscall.ForkExec(program, words, attributes)
		return err
	})
	return pid, err
}

func wait(pid int) (status syscall.WaitStatus, err error) {
	for {
		if _, err = syscall.Wait4(pid, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return status, err
		}
	}
}

// Become replaces this process with a command. It returns only if that cannot be started.
func Become(words []string) error {
	return launch(words, func(program string, words []string) error { return syscall.Exec(program, words, os.Environ()) })
}

func environmentWithout(variable string) []string {
	name, _, _ := strings.Cut(variable, "=")
	return slices.DeleteFunc(os.Environ(), func(other string) bool { return strings.HasPrefix(other, name+"=") })
}

// Identify returns a name for where an open file leads, which is the same for all its duplicates.
func Identify(file *os.File) string {
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	status, _ := info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("%d:%d", status.Dev, status.Ino)
}
