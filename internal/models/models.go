// Package models pins the models that roleindex searches with, and says how it talks to the program that runs them.
package models

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/xdg"
)

// The files in a model's folder. Only a model with a vector for each token has the last.
const (
	Weights         = "model.onnx"
	Vocabulary      = "tokenizer.json"
	LateInteraction = "onnx_config.json"
)

// Model is one revision of a repository on the hub.
type Model struct {
	Name, Revision, License string
	// Files start with the Weights.
	Files []File
}

// File is one of a model's: its name here, its path on the hub, and its digest.
type File struct{ Name, Source, SHA256 string }

// Pinned returns the models, the best first.
func Pinned() []Model {
	return []Model{
		// Its 8-bit weights are not used: they are reported to give wrong vectors on processors without VNNI.
		{"lightonai/LateOn-Code-edge", "4bcdf5ed93f791259eb130b577a240f753d68dd8", "Apache-2.0", []File{
			{Weights, "model.onnx", "ac5a92a685512b163c3c591438f518379309d2a98c4818a9c6e2986f789dc8ef"},
			{Vocabulary, Vocabulary, "a388b94942e98e5c661c6c23f919842285738bfd123a0d148dea0c56287505d0"},
			{LateInteraction, LateInteraction, "fa4fef89820dcdc33c5504c62c1d5efc19603cfbfebf02368a70d51a4dbe6651"},
		}},
		{"Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", "Apache-2.0", []File{
			{Weights, "onnx/model_quantized.onnx", "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"},
			{Vocabulary, Vocabulary, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"},
		}},
	}
}

// Names returns those of the Pinned models.
func Names() (names []string) {
	for _, model := range Pinned() {
		names = append(names, model.Name)
	}
	return names
}

// Named returns a Pinned model.
func Named(name string) (Model, bool) {
	if i := slices.Index(Names(), name); i >= 0 {
		return Pinned()[i], true
	}
	return Model{}, false
}

// Address returns where a file is, on the hub that HF_ENDPOINT names or else on Hugging Face's.
func (m Model) Address(file File) string {
	hub := cmp.Or(strings.TrimSuffix(os.Getenv("HF_ENDPOINT"), "/"), "https://huggingface.co")
	return hub + "/" + m.Name + "/resolve/" + m.Revision + "/" + file.Source
}

// CacheFolder returns where roleindex keeps the model, for all workspaces.
func (m Model) CacheFolder() (string, error) {
	cache, err := xdg.Cache("roleindex")
	return filepath.Join(cache, "models", m.Name, m.Revision), err
}
