package notes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/words"
	"rolekit/internal/tokens"
)

// Found is some of a book's notes.
type Found struct {
	Notes []Note `json:"notes"`
	More  int    `json:"more"`
	File  string `json:"file"`
}

func (f Found) String() string {
	var text strings.Builder
	for _, note := range f.Notes {
		text.WriteString(note.String())
	}
	if f.More > 0 {
		fmt.Fprintf(&text, "[%d more notes; search the memory]\n", f.More)
	}
	return cmp.Or(text.String(), "no notes\n")
}

// Search returns the best notes for some words, or for none the newest.
func (b Book) Search(query string, most int) (Found, error) {
	d, err := b.read()
	found := append([]Note{}, d.Notes...)
	if slices.Reverse(found); strings.TrimSpace(query) != "" {
		ranked := words.Rank(query, found, func(note Note) string { return note.Text })
		found = append(found[:0], ranked...)
	}
	return Found{found[:min(len(found), most)], max(len(found)-most, 0), b.file}, err
}

// Briefing returns as many of the newest notes as fit in some tokens, each whole, or "".
func (b Book) Briefing(budget int) (string, error) {
	const heading, mostTried = "Notes saved about this project:\n", 200
	newest, err := b.Search("", mostTried)
	shown, text := Found{More: len(newest.Notes) + newest.More}, ""
	for _, note := range newest.Notes {
		longer := Found{Notes: append(slices.Clone(shown.Notes), note), More: shown.More - 1}
		if candidate := heading + longer.String(); fits(candidate, budget) {
			shown, text = longer, candidate
		}
	}
	if rest := shown.String(); text == "" && shown.More > 0 && fits(rest, budget) {
		text = rest
	}
	return text, err
}

func fits(text string, budget int) bool {
	if len(text) <= budget { // a token is a byte at least, so the tokenizer need not be loaded
		return true
	}
	const longestUsualToken = 10
	if len(text) > budget*longestUsualToken {
		return false
	}
	count, err := tokens.Count(text)
	return err == nil && count <= budget
}
