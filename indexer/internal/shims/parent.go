package shims

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// runtime is an agent that runs its commands with bash or zsh, and sets a variable there.
type runtime struct {
	marker   string
	programs []string
}

func runtimes() []runtime {
	return []runtime{
		{"CODEX_THREAD_ID", []string{"codex", "codex-linux-sandbox", "bwrap"}},
		{"OPENCODE", []string{"opencode"}},
	}
}

func markers() (names []string) {
	for _, r := range runtimes() {
		names = append(names, r.marker)
	}
	return names
}

// IsAgent reports whether a process is an agent's runtime, and not something that one has started.
// Only the output of a shell that the runtime itself starts is sure to be for the model.
func IsAgent(ctx context.Context, pid int) bool {
	line, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	if err != nil {
		line, _ = exec.CommandContext(ctx, "ps", "-o", "comm=", "-p", strconv.Itoa(pid)).Output()
	}
	program, _, _ := strings.Cut(strings.TrimSpace(string(line)), "\x00")
	program = strings.TrimSuffix(strings.TrimPrefix(filepath.Base(program), "."), ".exe")
	return slices.ContainsFunc(runtimes(), func(r runtime) bool { return os.Getenv(r.marker) != "" && slices.Contains(r.programs, program) })
}
