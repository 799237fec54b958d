package filters

import (
	"io/fs"
	"strings"
	"testing"

	"rolekit/indexer/internal/compact/lines"
)

func TestEachBuiltInFilterIsValidAndPassesItsTests(t *testing.T) {
	names, _ := fs.Glob(builtin, "builtin/*.toml")
	if len(names) < 25 {
		t.Errorf("there are %d", len(names))
	}
	for _, name := range names {
		content, _ := builtin.ReadFile(name)
		f, err := parse(name, content)
		if err == nil {
			err = f.Check()
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestNoRuleTakesAnErrorAway(t *testing.T) {
	const output = "begin\nnoise\nerror: one\nend\nfatal: two\n"
	for _, f := range []Filter{{Drop: []string{"."}}, {Blocks: []Block{{"begin", "fatal"}}}, {Replace: []Replacement{{".+", "fine"}}}} {
		text := lines.Split(output)
		if text.Apply(f.Step); !strings.Contains(text.String(), "error: one\n") || !strings.Contains(text.String(), "fatal: two\n") || strings.Contains(text.String(), "noise") {
			t.Errorf("%+v gives\n%s", f, text)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const head, test = "schema = 1\ncommands = ['x']\n", "[[tests]]\ninput = 'a'\noutput = 'a'\n"
	for text, want := range map[string]string{
		head + "dorp = ['a']\n" + test:             `f.toml:3:1: unknown key "dorp"; did you mean "drop"?`,
		head + "drop = [\n'a',\n'(b',\n]\n" + test: "f.toml:5:2: error parsing regexp",
		head + "drop = 'a'\n" + test:               "f.toml: line 3",
		head + "[[blocks]]\nfrom = 'a'\n" + test:   "blocks.until needs a pattern",
		head:                                       "has no test",
		"schema = 2\nnew = 1":                      "f.toml:1:1: this filter is for a newer roleindex",
		"schema = 1\n" + test:                      "name the commands",
		head + "drop = ['a'\n":                     "f.toml:",
	} {
		if _, err := parse("f.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v", text, err)
		}
	}
	saved := "\ufeff# mine\r\nSchema = 1\r\nCommands = ['x']\r\nDROP = ['^a']\r\n[[tests]]\r\ninput = '''\r\na\r\nb\r\n'''\r\noutput = '''\r\nb\r\n'''\r\n"
	if f, err := parse("f.toml", []byte(saved)); err != nil || f.Check() != nil {
		t.Error(err, f.Check())
	}
}
