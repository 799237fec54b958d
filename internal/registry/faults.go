package registry

import (
	"errors"
	"io"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// connectionError tells the network's faults from those of the content, which look alike once both are wrapped.
type connectionError struct{ error }

func (e connectionError) Unwrap() error { return e.error }

type body struct{ io.ReadCloser }

func (b body) Read(data []byte) (int, error) {
	n, err := b.ReadCloser.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		err = connectionError{err}
	}
	return n, err
}

// IsUnreachable reports whether err says nothing about the content: the registry did not answer, or would not.
func IsUnreachable(err error) bool {
	_, isRefusal := errors.AsType[*transport.Error](err)
	return isCut(err) || isRefusal && !IsNotFound(err)
}

func isCut(err error) bool {
	_, found := errors.AsType[connectionError](err)
	return found
}
