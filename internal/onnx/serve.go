// Package onnx turns texts into vectors with onnxruntime, which it loads when it runs.
package onnx

import (
	"encoding/gob"
	"errors"
	"io"

	"rolekit/internal/models"
)

// Serve answers models.Requests until its input ends.
func Serve(in io.Reader, out io.Writer) error {
	receive, send := gob.NewDecoder(in), gob.NewEncoder(out)
	var setup models.Setup
	if err := receive.Decode(&setup); err != nil {
		return err
	}
	m, failure := load(setup)
	for {
		var request models.Request
		if err := receive.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var response models.Response
		if failure == nil {
			response.Vectors, failure = m.encode(request)
		}
		if failure != nil {
			response = models.Response{Failure: failure.Error()}
		}
		if err := send.Encode(response); err != nil {
			return err
		}
	}
}
