package supervise

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// attributes give the program a process group of its own, and end it even if we are killed.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func residentBytes(_ context.Context, group int) (total int) {
	const groupField, residentField = 2, 21 // counted from the end of the program's name
	names, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, name := range names {
		stat, _ := os.ReadFile(name)
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > residentField && string(fields[groupField]) == strconv.Itoa(group) {
			pages, _ := strconv.Atoi(string(fields[residentField]))
			total += pages * os.Getpagesize()
		}
	}
	return total
}
