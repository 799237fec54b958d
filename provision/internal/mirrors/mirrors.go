// Package mirrors reads the user's own addresses for package sources.
package mirrors

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/suggest"
	"rolekit/internal/textfile"
	"rolekit/internal/tomlspan"
	"rolekit/internal/xdg"
)

// Set maps a source to its mirror's address.
type Set map[string]string

// Variable returns the environment variable that sets a source's mirror.
func Variable(source string) string { return "ROLEKIT_MIRROR_" + strings.ToUpper(source) }

// Load reads the [mirrors] table of the user's config file, and the variables that override it.
func Load() (Set, error) {
	sources := []string{"cargo", "conda", "deb", "deb_security", "docker", "github", "go", "npm", "url"}
	set, err := readConfig(sources)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		set[source] = strings.TrimRight(cmp.Or(os.Getenv(Variable(source)), set[source]), "/")
	}
	return set, nil
}

func readConfig(sources []string) (Set, error) {
	set := Set{}
	dir, err := xdg.Config("rolekit")
	if err != nil {
		return set, nil //nolint:nilerr // no home, so no config file
	}
	path := filepath.Join(dir, "config.toml")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return set, nil
	} else if err != nil {
		return nil, err
	}
	text := textfile.Clean(data)
	document, err := tomlspan.Parse(path, text)
	if err != nil {
		return nil, err
	}
	var problems []error
	tomlspan.Walk(document.Spans, func(span tomlspan.Span) {
		at := textfile.PositionAt(path, text, span.Start)
		table, isTable := document.Values[span.Path[0]].(map[string]any)
		if !strings.EqualFold(span.Path[0], "mirrors") || !isTable {
			problems = append(problems, at.Errorf("unknown key %q; this file holds one table, [mirrors]", span.Path[0]))
		} else if len(span.Path) > 1 {
			source := strings.ReplaceAll(strings.ToLower(span.Path[1]), "-", "_")
			address, isString := table[span.Path[1]].(string)
			if set[source] = address; !slices.Contains(sources, source) {
				problems = append(problems, at.Errorf("unknown source %q%s", source, suggest.Hint(source, sources)))
			} else if !isString {
				problems = append(problems, at.Errorf("%s takes an address in quotes", source))
			}
		}
	})
	return set, errors.Join(problems...)
}
