//go:build !linux

package supervise

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// attributes give the program a process group of its own.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func residentBytes(ctx context.Context, group int) (total int) {
	listed, _ := exec.CommandContext(ctx, "/bin/ps", "-o", "rss=", "-g", strconv.Itoa(group)).Output()
	for size := range strings.FieldsSeq(string(listed)) {
		kilobytes, _ := strconv.Atoi(size)
		total += kilobytes << 10
	}
	return total
}
