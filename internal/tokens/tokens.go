// Package tokens counts what a text costs in a model's context.
package tokens

import "github.com/tiktoken-go/tokenizer/codec"

// Encoding names the tokenizer. Its vocabulary is compiled in, so counting works offline.
const Encoding = "o200k_base"

// Count returns the number of tokens in text.
func Count(text string) (int, error) { return NewCounter().Count(text) }

// Counter counts many texts for the price of one start.
type Counter interface {
	Count(text string) (int, error)
}

// NewCounter returns a Counter for the Encoding.
func NewCounter() Counter { return codec.NewO200kBase() }
