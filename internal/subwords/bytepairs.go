package subwords

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// merge is two tokens that become one. A file has it as a list, or as one string with a blank.
type merge [2]string

func (m *merge) UnmarshalJSON(data []byte) error {
	var joined string
	if json.Unmarshal(data, &joined) != nil {
		return json.Unmarshal(data, (*[2]string)(m))
	}
	m[0], m[1], _ = strings.Cut(joined, " ")
	return nil
}

type bytePairs struct {
	*Tokenizer
	ranks     map[merge]int
	addsBlank bool
	word      *regexp.Regexp
	// letters are what the vocabulary writes for each byte: the byte itself if it prints, else one from U+0100 on.
	letters [256]string
}

func newBytePairs(t *Tokenizer, merges []merge, addsBlank bool) *bytePairs {
	const blank = `\s\v\x{85}\p{Z}`
	b := &bytePairs{Tokenizer: t, ranks: make(map[merge]int, len(merges)), addsBlank: addsBlank}
	b.word = regexp.MustCompile(`^(?:'(?:[stmd]|re|ve|ll)| ?\pL+| ?\pN+| ?[^` + blank + `\pL\pN]+|[` + blank + `]+)`)
	for rank, pair := range merges {
		b.ranks[pair] = rank
	}
	substitute := rune(len(b.letters))
	for c := range rune(len(b.letters)) {
		if b.letters[c] = string(c); c == ' ' || !unicode.IsPrint(c) {
			b.letters[c], substitute = string(substitute), substitute+1
		}
	}
	return b
}

func (b *bytePairs) split(text string) (ids []int64) {
	if b.addsBlank && text != "" && text[0] != ' ' {
		text = " " + text
	}
	for text != "" {
		word := b.word.FindString(text)
		if _, size := utf8.DecodeLastRuneInString(word); len(word) < len(text) && len(word) > size && strings.TrimSpace(word) == "" {
			word = word[:len(word)-size] // the last blank goes with what follows
		}
		for _, token := range b.merged(word) {
			ids = append(ids, b.ids[token])
		}
		text = text[len(word):]
	}
	return ids
}

// merged joins the neighbours whose merge comes first, until none has one.
func (b *bytePairs) merged(word string) (tokens []string) {
	for _, c := range []byte(word) {
		tokens = append(tokens, b.letters[c])
	}
	for {
		best, lowest := -1, len(b.ranks)
		for i := range len(tokens) - 1 {
			if rank, ok := b.ranks[merge{tokens[i], tokens[i+1]}]; ok && rank < lowest {
				best, lowest = i, rank
			}
		}
		if best < 0 {
			return tokens
		}
		tokens = slices.Replace(tokens, best, best+2, tokens[best]+tokens[best+1])
	}
}
