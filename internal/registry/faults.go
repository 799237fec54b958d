package registry

import (
	"errors"
	"io"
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

// IsCut reports whether err is a lost connection.
func IsCut(err error) bool {
	_, isCut := errors.AsType[connectionError](err)
	return isCut
}
