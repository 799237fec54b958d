// Package subwords reads a model's tokenizer.json, and turns text into its ids. It knows BERT's
// WordPiece and byte-level BPE. The libraries that do so need a Rust archive, or a newer Go.
package subwords

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rolekit/internal/textfile"
)

// Tokenizer is one model's.
type Tokenizer struct {
	ids map[string]int64
	// added are ordinary tokens that are cut out of a text first, the longest first. Special ones are not: a text stays text.
	added       []string
	first, last int64
	normalise   func(string) string
	split       func(string) []int64
}

type document struct {
	AddedTokens []struct {
		ID      int64
		Content string
		Special bool
	} `json:"added_tokens"`
	Normalizer   normalizer
	PreTokenizer struct {
		Type           string
		AddPrefixSpace bool `json:"add_prefix_space"`
	} `json:"pre_tokenizer"`
	Model struct {
		Type    string
		Unknown string `json:"unk_token"`
		Vocab   json.RawMessage
		Merges  []merge
	}
}

// Parse reads a tokenizer.json.
func Parse(content []byte) (*Tokenizer, error) {
	var d document
	if err := json.Unmarshal(textfile.Clean(content), &d); err != nil {
		return nil, err
	}
	t := &Tokenizer{}
	switch d.PreTokenizer.Type + " " + d.Normalizer.Type {
	case "BertPreTokenizer BertNormalizer":
		t.normalise, t.split = d.Normalizer.bert, func(text string) []int64 { return t.wordPieces(text, d.Model.Unknown) }
	case "ByteLevel ", "ByteLevel NFC":
		t.normalise, t.split = d.Normalizer.unicode, newBytePairs(t, d.Model.Merges, d.PreTokenizer.AddPrefixSpace).split
	default:
		return nil, fmt.Errorf("its pre_tokenizer is %q and its normalizer %q; only BERT's WordPiece and byte-level BPE are read", d.PreTokenizer.Type, d.Normalizer.Type)
	}
	if err := json.Unmarshal(d.Model.Vocab, &t.ids); err != nil || len(t.ids) == 0 {
		return nil, errors.Join(errors.New("it has no vocabulary"), err)
	}
	for _, token := range d.AddedTokens {
		// Those in brackets are marks, whatever the file says.
		if t.ids[token.Content] = token.ID; !token.Special && token.Content != "" && token.Content[0] != '[' {
			t.added = append(t.added, token.Content)
		}
	}
	slices.SortFunc(t.added, func(a, b string) int { return len(b) - len(a) })
	for _, marks := range [][2]string{{"[CLS]", "[SEP]"}, {"<s>", "</s>"}} {
		first, hasFirst := t.ID(marks[0])
		if last, hasLast := t.ID(marks[1]); hasFirst && hasLast {
			t.first, t.last = first, last
			return t, nil
		}
	}
	return nil, errors.New("it has neither [CLS] and [SEP], nor <s> and </s>")
}

// ID returns that of a token.
func (t *Tokenizer) ID(token string) (id int64, ok bool) {
	id, ok = t.ids[token]
	return id, ok
}

// Encode returns at most some ids, with those that open and close a text.
func (t *Tokenizer) Encode(text string, most int) []int64 {
	ids, start := []int64{t.first}, 0
	text = t.normalise(strings.ToValidUTF8(text, ""))
	for at := 0; at < len(text); at++ {
		if i := slices.IndexFunc(t.added, func(token string) bool { return strings.HasPrefix(text[at:], token) }); i >= 0 {
			ids = append(append(ids, t.split(text[start:at])...), t.ids[t.added[i]])
			start = at + len(t.added[i])
			at = start - 1
		}
	}
	ids = append(ids, t.split(text[start:])...)
	return append(ids[:min(len(ids), most-1)], t.last)
}
