package runner

import "syscall"

// attributes pass on the one signal that cannot be caught.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
