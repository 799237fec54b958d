// Package license turns what packages say about their licences into SPDX expressions, and holds those against an allowlist.
package license

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/github/go-spdx/v2/spdxexp"
	"github.com/github/go-spdx/v2/spdxexp/spdxlicenses"

	"rolekit/internal/suggest"
)

// RefPrefix starts the name of a licence that SPDX has no identifier for.
const RefPrefix = "LicenseRef-"

// Normalize returns an expression for each statement. All of them apply.
func Normalize(statements []string) (expressions []string) {
	for _, statement := range statements {
		// In Debian's syntax a comma binds more loosely than any word.
		for part := range strings.SplitSeq(strings.ReplaceAll(statement, ", or ", " or "), ", and ") {
			if part = strings.TrimSpace(part); part != "" {
				expressions = append(expressions, normalize(part))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(expressions)))
}

func normalize(statement string) string {
	var words, phrase []string
	endPhrase := func() {
		if len(phrase) > 0 {
			words, phrase = append(words, term(phrase)), nil
		}
	}
	spaced := strings.NewReplacer("(", " ( ", ")", " ) ", "|", " OR ", "/", " OR ", "&", " AND ").Replace(statement)
	for word := range strings.FieldsSeq(spaced) {
		if operator := strings.ToUpper(word); slices.Contains([]string{"AND", "OR", "(", ")"}, operator) {
			endPhrase()
			words = append(words, operator)
		} else {
			phrase = append(phrase, word)
		}
	}
	endPhrase()
	expression := strings.NewReplacer("( ", "(", " )", ")").Replace(strings.Join(words, " "))
	if strings.Contains(statement, "://") || len(words) > maxWords || CheckExpression(expression) != nil {
		return reference(statement)
	}
	return expression
}

// maxWords bounds the work of Refused, which multiplies the choices out.
const maxWords = 40

// term names one licence. An exception that SPDX does not know is dropped: it can only grant more.
func term(phrase []string) string {
	with := slices.IndexFunc(phrase, func(word string) bool { return strings.EqualFold(word, "with") })
	if with > 0 {
		name := term(phrase[:with])
		if isKnown, exception := spdxlicenses.IsException(strings.Join(phrase[with+1:], "-")); isKnown && !strings.HasPrefix(name, RefPrefix) {
			return name + " WITH " + exception
		}
		return name
	}
	name := strings.Join(phrase, "-")
	if strings.EqualFold(name, "Expat") {
		return "MIT"
	}
	stem, orLater := strings.CutSuffix(name, "+")
	scope := map[bool]string{true: "-or-later", false: "-only"}[orLater]
	for _, candidate := range []string{stem + scope, stem + ".0" + scope, stem, stem + ".0"} {
		if isKnown, identifier := spdxlicenses.IsActiveLicense(candidate); isKnown {
			return identifier
		}
	}
	return reference(name)
}

func reference(name string) string {
	words := strings.FieldsFunc(strings.ReplaceAll(strings.TrimPrefix(name, RefPrefix), "+", "-or-later"), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '.'
	})
	if len(words) == 0 {
		return RefPrefix + "unnamed"
	}
	return fmt.Sprintf("%s%.80s", RefPrefix, strings.Join(words, "-"))
}

// Join returns the expression that requires all of these.
func Join(expressions []string) string {
	terms := slices.Clone(expressions)
	for i, expression := range terms {
		if len(terms) > 1 && strings.Contains(expression, " OR ") {
			terms[i] = "(" + expression + ")"
		}
	}
	return strings.Join(terms, " AND ")
}

// Names returns the licences and exceptions in an expression.
func Names(expression string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(expression, func(r rune) bool { return r == ' ' || r == '(' || r == ')' }), func(word string) bool {
		return word == "AND" || word == "OR" || word == "WITH"
	})
}

// Refused returns the expressions that no choice of allowed licences meets. A licence that is allowed is so with any exception.
func Refused(expressions, allow []string) []string {
	return slices.DeleteFunc(slices.Clone(expressions), func(expression string) bool {
		terms, _ := spdxexp.ExtractLicenses(expression) // Normalize has checked it
		accepted := slices.DeleteFunc(terms, func(term string) bool {
			name, _, _ := strings.Cut(term, " WITH ")
			return !slices.ContainsFunc(allow, func(pattern string) bool {
				return matches(pattern, strings.TrimSuffix(name, "+")) || strings.EqualFold(pattern, term)
			})
		})
		isMet, _ := spdxexp.Satisfies(expression, accepted) // an empty list is an error, and meets nothing
		return isMet
	})
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
	return matched
}

// CheckPattern refuses an entry of an allowlist that can match no licence.
func CheckPattern(pattern string) error {
	name, _, _ := strings.Cut(pattern, " WITH ")
	if strings.HasPrefix(name, RefPrefix) || slices.ContainsFunc(spdxlicenses.GetLicenses(), func(known string) bool { return matches(name, known) }) {
		return nil
	}
	if meant := normalize(name); !strings.Contains(meant, RefPrefix) && !strings.Contains(meant, " ") {
		return fmt.Errorf("%q is no SPDX identifier; did you mean %q?", pattern, meant)
	}
	return fmt.Errorf("%q is no SPDX identifier%.80s", pattern, suggest.Hint(pattern, spdxlicenses.GetLicenses()))
}

// CheckExpression refuses what is no SPDX expression.
func CheckExpression(expression string) error {
	if isValid, _ := spdxexp.ValidateLicenses([]string{expression}); !isValid {
		return fmt.Errorf(`%q is no SPDX expression; write one such as "MIT OR Apache-2.0", or "%sNAME"`, expression, RefPrefix)
	}
	return nil
}
