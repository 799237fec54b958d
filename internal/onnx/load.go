package onnx

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	ort "github.com/yalue/onnxruntime_go"

	"rolekit/internal/filetree"
	"rolekit/internal/models"
	"rolekit/internal/subwords"
)

type model struct {
	models.Setup
	session   *ort.DynamicAdvancedSession
	tokenizer *subwords.Tokenizer
	// late is nil for a model whose tokens are pooled into one vector.
	late   *lateInteraction
	inputs []string
}

func load(setup models.Setup) (_ *model, err error) {
	files := map[string][]byte{}
	for _, name := range []string{models.Weights, models.Vocabulary, models.LateInteraction} {
		if files[name], err = os.ReadFile(filepath.Join(setup.Folder, name)); err != nil && (name != models.LateInteraction || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
	}
	for _, pin := range setup.Pins {
		if filetree.Digest(files[pin.Name]) != pin.SHA256 {
			return nil, fmt.Errorf("%s does not have its pinned digest; run `roleindex fetch-model` again", filepath.Join(setup.Folder, pin.Name))
		}
	}
	m := &model{Setup: setup}
	if m.tokenizer, err = subwords.Parse(files[models.Vocabulary]); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(setup.Folder, models.Vocabulary), err)
	}
	if config := files[models.LateInteraction]; config != nil {
		if m.late, err = parseLateInteraction(config, m.tokenizer); err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(setup.Folder, models.LateInteraction), err)
		}
	}
	if err := loadRuntime(setup.Runtime); err != nil {
		return nil, err
	}
	if err := m.open(files[models.Weights]); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(setup.Folder, models.Weights), err)
	}
	return m, nil
}

func loadRuntime(path string) (err error) {
	candidates := []string{path}
	if path == "" {
		candidates = []string{"libonnxruntime.so.1", "libonnxruntime.dylib", "/opt/homebrew/lib/libonnxruntime.dylib", "libonnxruntime.so"}
	}
	for _, candidate := range candidates {
		ort.SetSharedLibraryPath(candidate)
		if err = ort.InitializeEnvironment(); err == nil {
			return ort.DisableTelemetry()
		}
	}
	return fmt.Errorf("set embedding.runtime to the library of onnxruntime 1.22 or later (%w)", err)
}

func (m *model) open(weights []byte) error {
	inputs, outputs, err := ort.GetInputOutputInfoWithONNXData(weights)
	if err != nil {
		return err
	}
	for _, input := range inputs {
		m.inputs = append(m.inputs, input.Name)
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	defer func() { _ = options.Destroy() }() // the session has its own copy
	if err := options.SetIntraOpNumThreads(m.Threads); err != nil {
		return err
	}
	m.session, err = ort.NewDynamicAdvancedSessionWithONNXData(weights, m.inputs, []string{outputs[0].Name}, options)
	return err
}
