// Package quote keeps users' text as text in JSON, TOML and the shell.
package quote

import (
	"fmt"
	"strings"
)

// String returns a string literal that JSON and TOML both read as text.
func String(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteByte('\\')
			out.WriteRune(r)
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
	return out.String()
}

// List returns a one-line array of strings, for JSON or TOML.
func List(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = String(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

// TOMLKey returns a dotted key, quoting the parts that need it.
func TOMLKey(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		if quoted[i] = part; part == "" || strings.Trim(part, bare) != "" {
			quoted[i] = String(part)
		}
	}
	return strings.Join(quoted, ".")
}

// Shell returns words as a POSIX shell would need them typed.
func Shell(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, bare+"./:@+,") != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
