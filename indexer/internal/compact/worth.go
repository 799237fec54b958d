package compact

// IsWorthIt reports whether short is shorter than original in bytes, and by a twentieth and a little in tokens.
// A real tokenizer takes longer to load than a run may add, so the tokens are estimated.
func IsWorthIt(short, original string) bool {
	const doubt = 8
	return len(short) < len(original) && pieces(short)+doubt < pieces(original)*19/20
}

// pieces cuts a text roughly as tokenizers do: a word, three digits, some punctuation or some blanks are one each.
func pieces(text string) (count int) {
	type class int
	const (
		letter class = iota
		digit
		blank
		mark
	)
	longest, last, length := [...]int{letter: 8, digit: 3, blank: 64, mark: 3}, mark, 0
	for i := range len(text) {
		this := mark
		switch c := text[i]; {
		case (c|0x20)-'a' < 26 || c >= 0x80:
			this = letter
		case c-'0' < 10:
			this = digit
		case c == ' ' && i+1 < len(text) && text[i+1] > '9': // it is part of the next word
			length = 0
			continue
		case c == ' ':
			this = blank
		}
		isRule := this == mark && length > 0 && text[i] == text[i-1]
		if this != last || length == 0 || length >= longest[this] && !isRule {
			count, length = count+1, 0
		}
		last, length = this, length+1
	}
	return count
}
