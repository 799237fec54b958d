// Package tokens counts what a text costs in a model's context.
package tokens

import "github.com/tiktoken-go/tokenizer/codec"

// Encoding names the tokenizer. Its vocabulary is compiled in, so counting works offline.
const Encoding = "o200k_base"

// Count returns the number of tokens in text.
func Count(text string) (int, error) { return codec.NewO200kBase().Count(text) }
