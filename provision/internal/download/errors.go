package download

import (
	"errors"
	"fmt"
)

// ErrUnavailable matches every reason why a package cannot be had here and now.
// An optional tool is left out for these reasons, and for no other.
var ErrUnavailable = errors.New("unavailable")

// ErrNotFound matches a server's answer that it has no such file.
var ErrNotFound = errors.New("not found")

type unavailable struct {
	error
	notFound bool
}

func (e unavailable) Is(target error) bool {
	return target == ErrUnavailable || target == ErrNotFound && e.notFound
}

// Unavailablef returns an error that matches ErrUnavailable.
func Unavailablef(format string, args ...any) error {
	return unavailable{error: fmt.Errorf(format, args...)}
}

// NotFoundf returns an error that matches ErrNotFound and ErrUnavailable.
func NotFoundf(format string, args ...any) error {
	return unavailable{error: fmt.Errorf(format, args...), notFound: true}
}
