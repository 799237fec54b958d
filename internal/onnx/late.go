package onnx

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"rolekit/internal/subwords"
	"rolekit/internal/textfile"
)

// lateInteraction is how a ColBERT model wants its texts, as PyLate's export describes it.
type lateInteraction struct {
	QueryPrefix    string   `json:"query_prefix"`
	DocumentPrefix string   `json:"document_prefix"`
	QueryLength    int      `json:"query_length"`
	DocumentLength int      `json:"document_length"`
	ExpandsQueries bool     `json:"do_query_expansion"`
	AttendsToMasks bool     `json:"attend_to_expansion_tokens"`
	LowersCase     bool     `json:"do_lower_case"`
	Skipped        []string `json:"skiplist_words"`

	queryMark, documentMark, mask int64
	isSkipped                     map[int64]bool
}

func parseLateInteraction(config []byte, tokenizer *subwords.Tokenizer) (*lateInteraction, error) {
	const shortest = 4 // the marks, and a token
	l := &lateInteraction{QueryPrefix: "[Q] ", DocumentPrefix: "[D] ", QueryLength: 48, DocumentLength: 300, ExpandsQueries: true, isSkipped: map[int64]bool{}}
	if err := json.Unmarshal(textfile.Clean(config), l); err != nil {
		return nil, err
	} else if min(l.QueryLength, l.DocumentLength) < shortest {
		return nil, fmt.Errorf("query_length and document_length must be at least %d", shortest)
	}
	wanted := map[*int64]string{&l.queryMark: l.QueryPrefix, &l.documentMark: l.DocumentPrefix}
	if l.ExpandsQueries {
		wanted[&l.mask] = "[MASK]"
	}
	for into, token := range wanted {
		id, ok := tokenizer.ID(token)
		if *into = id; !ok {
			return nil, fmt.Errorf("the tokenizer has no %q", token)
		}
	}
	for _, word := range l.Skipped {
		if id, ok := tokenizer.ID(word); ok {
			l.isSkipped[id] = true
		}
	}
	return l, nil
}

// sequence puts the mark of a query or a document after the opening token, and fills a query up with masks.
func (l *lateInteraction) sequence(tokenizer *subwords.Tokenizer, text string, isQuery bool, most int) sequence {
	mark, length := l.documentMark, min(l.DocumentLength, most)
	if isQuery {
		mark, length = l.queryMark, min(l.QueryLength, most)
	}
	if l.LowersCase {
		text = strings.ToLower(text)
	}
	ids := slices.Insert(tokenizer.Encode(strings.TrimSpace(text), length-1), 1, mark)
	s := sequence{ids: ids, attended: len(ids)}
	if isQuery && l.ExpandsQueries {
		if s.ids = append(s.ids, slices.Repeat([]int64{l.mask}, length-len(ids))...); l.AttendsToMasks {
			s.attended = length
		}
	}
	return s
}
