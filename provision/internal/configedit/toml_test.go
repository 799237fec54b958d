package configedit

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

// tomlForms are the ways to write the servers "a" and "b.c".
func tomlForms() []string {
	return []string{
		"",
		"# only a comment",
		"[s]\n",
		"s = {}\n",
		"[s.a]\ncommand = 'x' # why\n\n[other]\nn = 0x10\n\n[s.a.env]\nK = '1'\n[s.\"b.c\"]\ncommand = 'y'",
		"s = { a = { command = 'x', env = { K = '1' } }, 'b.c'.command = 'y' }\n[[list]]\nn = 1\n",
		"s.a.command = 'x'\nmodel = '''\n[s.new]\n'''\ns.a.env.K = '1'\n[other]\n",
		"[ s ]\n  a = { command = 'x', args = [\n 'one', # ]\n] }\n  \"b.c\".command = 'y'\n# the end\n",
		"[s.a.env]\nK = '1'\n",
		"[s]\na = {\n  command = 'x', # why\n  env.K = '1',\n}\n",
	}
}

// decodeTOML reads with the stricter of the two libraries, and drops the empty tables that TOML may leave implied.
func decodeTOML(t *rapid.T, text []byte) map[string]any {
	table := map[string]any{}
	if err := toml.Unmarshal(text, &table); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return withoutEmpty(table)
}

func withoutEmpty(table map[string]any) map[string]any {
	maps.DeleteFunc(table, func(_ string, value any) bool {
		inner, isTable := value.(map[string]any)
		return isTable && len(withoutEmpty(inner)) == 0
	})
	return table
}

func drawTOML(t *rapid.T) []byte {
	newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
	return []byte(strings.ReplaceAll(rapid.SampledFrom(tomlForms()).Draw(t, "form"), "\n", newline))
}

func TestTOMLEditsChangeOneValue(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		document, err := Parse("f", drawTOML(t), TOML)
		if err != nil {
			t.Fatal(err)
		}
		for range 12 {
			before := document.Bytes()
			want, text := decodeTOML(t, before), rapid.String().Draw(t, "text")
			key := rapid.SampledFrom([][]string{nil, {"command"}, {"args"}, {"env", "K"}, {"env", "L"}}).Draw(t, "key")
			path := append([]string{"s", rapid.SampledFrom([]string{"a", "b.c", "new"}).Draw(t, "name")}, key...)
			switch {
			case rapid.IntRange(0, 2).Draw(t, "delete") == 0:
				modelSet(want, path, nil)
				err = document.Delete(path...)
			case key == nil:
				modelSet(want, path, map[string]any{"args": []any{text}, "env": map[string]any{"K": text}})
				err = document.Set(Object{{"args", List{text}}, {"env", Object{{"K", String(text)}}}}, path...)
			default:
				modelSet(want, path, text)
				err = document.Set(String(text), path...)
			}
			if err != nil || !reflect.DeepEqual(decodeTOML(t, document.Bytes()), withoutEmpty(want)) {
				t.Fatalf("at %q,\n%s\nbecame\n%s\n%v", path, before, document.Bytes(), err)
			}
		}
	})
}

func TestTOMLDeleteUndoesSet(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		before := drawTOML(t)
		document, _ := Parse("f", before, TOML)
		if err := document.Set(Object{{"command", String("z")}, {"args", List{}}}, "s", "new"); err != nil || !isSubsequence(before, document.Bytes()) {
			t.Fatalf("%q became %q, %v", before, document.Bytes(), err)
		}
		if err := document.Delete("s", "new"); err != nil || string(document.Bytes()) != string(before) {
			t.Fatalf("%q came back as %q, %v", before, document.Bytes(), err)
		}
	})
}
