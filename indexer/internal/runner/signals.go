package runner

/*
#include <signal.h>
#include <sys/resource.h>

static void die_by(int number) {
	struct rlimit no_core = {0, 0};
	sigset_t only;
	setrlimit(RLIMIT_CORE, &no_core);
	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, 0);
	raise(number);
}
*/
import "C"

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// catchSignals leaves alone those that are ignored, as under nohup, so that the command inherits that.
func catchSignals() chan os.Signal {
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals
}

// forward keeps signals caught a moment after the end: the one that ended the command may be on its way to us too.
func forward(signals chan os.Signal, pid int, ended <-chan struct{}) {
	for {
		select {
		case <-ended:
			time.AfterFunc(time.Second, func() { signal.Stop(signals) })
			return
		case s := <-signals:
			if isFromKeys := s == syscall.SIGINT || s == syscall.SIGQUIT; !isFromKeys || !isInForeground() {
				_ = syscall.Kill(pid, s.(syscall.Signal))
			}
		}
	}
}

// isInForeground reports whether a terminal sends its keys' signals to the command itself.
func isInForeground() bool {
	group, err := unix.IoctlGetInt(syscall.Stdin, unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// ExitCode returns a command's. If a signal ended the command, the same signal ends this process instead.
// That takes C: Go answers several with a stack dump and the code 2.
func ExitCode(status syscall.WaitStatus) int {
	if !status.Signaled() {
		return status.ExitStatus()
	}
	C.die_by(C.int(status.Signal()))
	return 128 + int(status.Signal())
}
