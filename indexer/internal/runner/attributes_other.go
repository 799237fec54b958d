//go:build !linux

package runner

import "syscall"

func attributes() *syscall.SysProcAttr { return nil }
