package models

// Runner is the program that runs a model. It reads a Setup and then Requests as gobs, and writes a Response to each.
// That format is private to a release.
const Runner = "roleindex-onnx"

// Setup says which model to load, and how.
type Setup struct {
	// Runtime is the path of onnxruntime's library, or "" for the system's.
	Runtime, Folder               string
	Pins                          []File
	MaxTokens, BatchSize, Threads int
}

// Request is some texts to encode.
type Request struct {
	Texts   []string
	IsQuery bool
}

// Response has, for each text, one vector or one for each token.
type Response struct {
	Vectors [][][]float32
	Failure string
}
