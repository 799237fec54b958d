// Package pathmatch scores paths against what a person half remembers of one.
package pathmatch

import (
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"

	"rolekit/indexer/internal/words"
)

// The scores of one term. Below Typo, a match is a long shot.
const (
	wholeName = 100
	nameStart = 80
	inName    = 70
	folder    = 65
	inPath    = 55
	Typo      = 40
	initials  = 20
)

// IsGlob reports whether a text is meant as a pattern.
func IsGlob(text string) bool { return strings.ContainsAny(text, "*?{") }

// Within reports whether a path is, or is below, a place; or matches a glob, which with no slash is for the file's name.
func Within(name, place string) bool {
	if !IsGlob(place) {
		return place == "" || place == "." || name == place || strings.HasPrefix(name, place) && name[len(place)] == '/'
	}
	if !strings.Contains(place, "/") {
		name = path.Base(name)
	}
	return doublestar.MatchUnvalidated(place, name)
}

// Query is terms that must all match. It is not for several goroutines.
type Query struct {
	glob  string
	terms []term
}

type term struct {
	text string
	// isNear remembers the comparisons: paths share most of their words.
	isNear map[string]bool
}

// Parse takes a glob, or terms that blanks and slashes set apart.
func Parse(text string) (q Query) {
	if IsGlob(text) {
		return Query{glob: text}
	}
	for _, part := range strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return c == ' ' || c == '/' || c == '\\' }) {
		if part != "." {
			q.terms = append(q.terms, term{part, map[string]bool{}})
		}
	}
	return q
}

// Score is the mean of the terms' scores, or 0 if one does not match. Without mayGuess, none is taken to be mistyped or shortened.
func (q Query) Score(name string, mayGuess bool) int {
	if len(q.terms) == 0 {
		if Within(name, q.glob) || Within(name, "**/"+q.glob) {
			return wholeName
		}
		return 0
	}
	lowered, sum := strings.ToLower(name), 0
	for _, t := range q.terms {
		score := t.found(lowered)
		if score == 0 && mayGuess {
			score = t.guessed(name, lowered)
		}
		if sum += score; score == 0 {
			return 0
		}
	}
	return sum / len(q.terms)
}

func stemOf(base string) string { return strings.TrimSuffix(base, path.Ext(base)) }

func (t term) found(lowered string) int {
	switch base := path.Base(lowered); {
	case !strings.Contains(lowered, t.text):
		return 0
	case base == t.text || stemOf(base) == t.text:
		return wholeName
	case strings.HasPrefix(base, t.text):
		return nameStart
	case strings.Contains(base, t.text):
		return inName
	case strings.Contains("/"+lowered, "/"+t.text+"/"):
		return folder
	}
	return inPath
}

func (t term) guessed(name, lowered string) int {
	switch base := path.Base(lowered); {
	case t.resembles(base) || t.resembles(stemOf(base)):
		return Typo + 10
	case slices.ContainsFunc(strings.Split(lowered, "/"), t.resembles) || slices.ContainsFunc(words.Split(name), t.resembles):
		return Typo
	case isSubsequence(t.text, base):
		return initials + 10
	case isSubsequence(t.text, lowered):
		return initials
	}
	return 0
}

// resembles allows one slip in a short word and two in a long one. Two letters that changed places are one slip.
func (t term) resembles(word string) bool {
	const shortest, long = 4, 8
	allowed := 1 + min(len(t.text)/long, 1)
	if len(t.text) < shortest || max(len(word)-len(t.text), len(t.text)-len(word)) > allowed {
		return false
	}
	isNear, ok := t.isNear[word]
	if !ok {
		distance := levenshtein.ComputeDistance(t.text, word)
		isNear = distance <= allowed || distance == allowed+1 && slices.Equal(slices.Sorted(slices.Values([]byte(t.text))), slices.Sorted(slices.Values([]byte(word))))
		t.isNear[word] = isNear
	}
	return isNear
}

func isSubsequence(letters, text string) bool {
	for i := 0; i < len(text) && letters != ""; i++ {
		if text[i] == letters[0] {
			letters = letters[1:]
		}
	}
	return letters == ""
}
