package subwords

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type normalizer struct {
	Type         string
	Lowercase    bool
	StripAccents *bool `json:"strip_accents"` // as Lowercase, unless it is set
}

func (n normalizer) unicode(text string) string {
	if n.Type == "NFC" {
		return norm.NFC.String(text)
	}
	return text
}

// bert also puts blanks around what is a word by itself.
func (n normalizer) bert(text string) string {
	stripsAccents := n.StripAccents == nil && n.Lowercase || n.StripAccents != nil && *n.StripAccents
	if stripsAccents {
		text = norm.NFD.String(text)
	}
	var plain strings.Builder
	for _, c := range text {
		switch {
		case unicode.IsSpace(c):
			plain.WriteByte(' ')
		case unicode.In(c, unicode.Cc, unicode.Cf) || c == utf8.RuneError || stripsAccents && unicode.Is(unicode.Mn, c):
		case unicode.IsPunct(c) || c < utf8.RuneSelf && unicode.IsSymbol(c) || unicode.Is(unicode.Unified_Ideograph, c):
			plain.WriteString(" " + string(c) + " ")
		case n.Lowercase:
			plain.WriteRune(unicode.ToLower(c))
		default:
			plain.WriteRune(c)
		}
	}
	return plain.String()
}

func (t *Tokenizer) wordPieces(text, unknown string) (ids []int64) {
	for word := range strings.FieldsSeq(text) {
		if pieces := t.piecesOf(word); pieces != nil {
			ids = append(ids, pieces...)
		} else {
			ids = append(ids, t.ids[unknown])
		}
	}
	return ids
}

// piecesOf takes the longest known start, again and again. It returns nil if that leaves a rest.
func (t *Tokenizer) piecesOf(word string) (pieces []int64) {
	const longestWord = 100
	if utf8.RuneCountInString(word) > longestWord {
		return nil
	}
	for prefix, end := "", len(word); word != ""; {
		if id, ok := t.ids[prefix+word[:end]]; ok {
			pieces, prefix, word = append(pieces, id), "##", word[end:]
			end = len(word)
		} else if end--; end == 0 {
			return nil
		}
	}
	return pieces
}
