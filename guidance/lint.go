package guidance

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"rolekit/internal/textfile"
	"rolekit/roles"
)

// Invisible is a character that a model reads and a reviewer does not see.
type Invisible struct {
	At   textfile.Position
	Rune rune
}

// FindInvisible returns the first invisible character of each line that goes into the guidance or a skill.
func FindInvisible(role *roles.Role) []Invisible {
	var found []Invisible
	texts := slices.Clone(role.Prose())
	for _, skill := range role.SortedSkills() {
		texts = append(texts, skill.Text)
	}
	for _, prose := range texts {
		for offset, r := range invisibleIn(prose.Text) {
			found = append(found, Invisible{textfile.PositionAt(prose.File, []byte(prose.Text), offset), r})
		}
	}
	inValue := func(text string, key ...string) {
		for _, r := range invisibleIn(text) {
			found = append(found, Invisible{role.At(key...), r})
		}
	}
	for _, job := range slices.Sorted(maps.Keys(role.Jobs)) {
		inValue(role.Jobs[job], "jobs", job)
	}
	for _, tool := range role.SortedTools() {
		inValue(strings.Join(tool.Notes, "\n"), "tools", tool.Name, "notes")
		for _, job := range slices.Sorted(maps.Keys(tool.Use)) {
			inValue(tool.Use[job], "tools", tool.Name, "use", job)
		}
	}
	return found
}

func invisibleIn(text string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		var previous rune
		reported := false
		for offset, r := range text {
			if r == '\n' {
				reported = false
			} else if !reported && isInvisible(r) && !shapes(previous, r) {
				if reported = true; !yield(offset, r) {
					return
				}
			}
			previous = r
		}
	}
}

func isInvisible(r rune) bool {
	return r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// shapes reports whether r changes how the character before it is drawn,
// as joiners and selectors do in emoji and in Arabic and Indic scripts.
func shapes(previous, r rune) bool {
	const nonJoiner, joiner, emojiStyle = 0x200c, 0x200d, 0xfe0f
	if previous == emojiStyle {
		return r == joiner
	}
	return previous > unicode.MaxLatin1 && !isInvisible(previous) && (r == nonJoiner || r == joiner || r == emojiStyle)
}
