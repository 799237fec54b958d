package filters

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"rolekit/internal/suggest"
	"rolekit/internal/textfile"
	"rolekit/internal/tomlspan"
)

const schema = 1

// document is a filter's text, for errors that name a line.
type document struct {
	name  string
	text  []byte
	spans []tomlspan.Span
}

// at returns where a key is written: if a value is given, where it has that one.
func (d document) at(key, value string) textfile.Position {
	offset := -1
	tomlspan.Walk(d.spans, func(span tomlspan.Span) {
		written := string(d.text[span.Start:span.End])
		if offset < 0 && strings.EqualFold(strings.Join(span.Path, "."), key) && strings.Contains(written, value) {
			offset = span.Start + strings.Index(written, value)
		}
	})
	if offset < 0 && value != "" {
		return d.at(key, "")
	}
	return textfile.PositionAt(d.name, d.text, offset)
}

// parse reads a filter that somebody else has written.
func parse(name string, content []byte) (Filter, error) {
	f, text := Filter{Name: strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), File: name}, textfile.Clean(content)
	parsed, err := tomlspan.Parse(name, text)
	if err != nil {
		return f, err
	}
	d := document{name, text, parsed.Spans}
	decoded, err := toml.Decode(string(text), &f)
	switch {
	case f.Schema > schema:
		return f, d.at("schema", "").Errorf("this filter is for a newer roleindex; upgrade this one")
	case err != nil:
		return f, textfile.Position{File: name}.Errorf("%s", strings.TrimPrefix(err.Error(), "toml: "))
	case len(decoded.Undecoded()) > 0:
		key := decoded.Undecoded()[0].String()
		known := strings.Fields("schema commands unless runs_others recognise keep drop blocks blocks.from blocks.until replace replace.pattern replace.with tests tests.input tests.output")
		return f, d.at(key, "").Errorf("unknown key %q%s", key, suggest.Hint(key, known))
	case f.Schema != schema:
		return f, d.at("schema", "").Errorf("start the file with `schema = %d`", schema)
	case len(f.Commands) == 0 || slices.ContainsFunc(f.Commands, isNoCommand):
		return f, d.at("commands", "").Errorf(`name the commands that it is for, such as commands = ["npm install"]`)
	case len(f.Tests) == 0:
		return f, d.at("tests", "").Errorf("the filter has no test; add [[tests]] with an input and its output")
	}
	return f, d.checkPatterns(f)
}

func isNoCommand(pattern string) bool {
	_, err := path.Match(pattern, "")
	return err != nil || strings.TrimSpace(pattern) == ""
}

func (d document) checkPatterns(f Filter) error {
	var problems []error
	check := func(key string, patterns ...string) {
		for _, pattern := range patterns {
			if _, err := regexp.Compile(pattern); err != nil {
				problems = append(problems, d.at(key, pattern).Errorf("%w", err))
			} else if pattern == "" && key != "recognise" {
				problems = append(problems, d.at(key, "").Errorf("%s needs a pattern; an empty one matches every line", key))
			}
		}
	}
	check("recognise", f.Recognise)
	check("keep", f.Keep...)
	check("drop", f.Drop...)
	for _, block := range f.Blocks {
		check("blocks.from", block.From)
		check("blocks.until", block.Until)
	}
	for _, replacement := range f.Replace {
		check("replace.pattern", replacement.Pattern)
	}
	return errors.Join(problems...)
}
