package configedit

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	"rolekit/internal/quote"
	"rolekit/internal/seeded"
)

// drawJSONC draws an object in any layout, with comments and trailing commas.
func drawJSONC(t *rapid.T, depth int) string {
	gap := func() string {
		return rapid.SampledFrom([]string{"", "", " ", "\n", "\n\t", "\r\n    ", " // c }\n", "/* , */"}).Draw(t, "gap")
	}
	var members []string
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c.d", "é\""}), 0, 3, rapid.ID).Draw(t, "keys") {
		value := rapid.SampledFrom([]string{`12345678901234567890123`, `1.50e+3`, `"//\u00e9"`, `null`, `[1, ["}"],]`, `{`, `{`}).Draw(t, "value")
		if value == "{" {
			if value = "{ }"; depth < 2 {
				value = drawJSONC(t, depth+1)
			}
		}
		members = append(members, gap()+quote.String(key)+gap()+":"+gap()+value+gap())
	}
	if len(members) > 0 && rapid.Bool().Draw(t, "trailing") {
		members = append(members, "")
	}
	return "{" + strings.Join(members, ",") + gap() + "}"
}

// decodeJSONC reads with a parser that is not ours.
func decodeJSONC(t *rapid.T, text []byte) (value map[string]any) {
	standard, err := hujson.Standardize(bytes.Clone(text))
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(standard))
		decoder.UseNumber()
		err = decoder.Decode(&value)
	}
	if err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

// modelSet sets a value in decoded data, or deletes it if it is nil.
func modelSet(table map[string]any, path []string, value any) {
	inner, isTable := table[path[0]].(map[string]any)
	switch {
	case len(path) == 1 && value == nil:
		delete(table, path[0])
	case len(path) == 1:
		table[path[0]] = value
	case isTable:
		modelSet(inner, path[1:], value)
	case value != nil:
		table[path[0]] = map[string]any{}
		modelSet(table, path, value)
	}
}

func isSubsequence(part, whole []byte) bool {
	for _, c := range whole {
		if len(part) > 0 && part[0] == c {
			part = part[1:]
		}
	}
	return len(part) == 0
}

func TestJSONEditsChangeOneValue(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		document, err := Parse("f", []byte(drawJSONC(t, 0)), JSONC)
		if err != nil {
			t.Fatal(err)
		}
		for range 6 {
			before := document.Bytes()
			want := decodeJSONC(t, before)
			path := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c.d", "new"}), 1, 3).Draw(t, "path")
			if text := rapid.String().Draw(t, "text"); rapid.Bool().Draw(t, "set") {
				modelSet(want, path, map[string]any{"k": []any{text}})
				err = document.Set(Object{{"k", List{text}}}, path...)
			} else {
				modelSet(want, path, nil)
				if err = document.Delete(path...); !isSubsequence(document.Bytes(), before) {
					t.Fatalf("deleting rewrote %q as %q", before, document.Bytes())
				}
			}
			if err != nil || !reflect.DeepEqual(decodeJSONC(t, document.Bytes()), want) {
				t.Fatalf("%q became %q, %v", before, document.Bytes(), err)
			}
		}
	})
}

func TestJSONAddingKeepsEveryByte(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		before := []byte(drawJSONC(t, 0))
		document, _ := Parse("f", before, JSONC)
		if err := document.Set(Bool(true), "new", "x"); err != nil || !isSubsequence(before, document.Bytes()) {
			t.Fatalf("%q became %q, %v", before, document.Bytes(), err)
		}
		squeezed := func(text []byte) []byte { return slices.Concat(bytes.Fields(text)...) }
		if err := document.Delete("new"); err != nil || !bytes.Equal(squeezed(document.Bytes()), squeezed(before)) {
			t.Fatalf("%q came back as %q, %v", before, document.Bytes(), err)
		}
	})
}

func TestJSONArraysGainAndLoseOneItem(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return drawJSONC(t, 1) }), 0, 3).Draw(t, "items")
		before := []byte(`{"list": [` + strings.Join(items, rapid.SampledFrom([]string{",", " ,\n  ", ", // c ]\n"}).Draw(t, "comma")) + "]}")
		want := append(decodeJSONC(t, before)["list"].([]any), map[string]any{"k": []any{json.Number("1")}})
		document, _ := Parse("f", before, JSONC)
		err := document.Set(Object{{"k", Array{Integer(1)}}}, "list", Index(len(items)))
		if err != nil || !isSubsequence(before, document.Bytes()) || !reflect.DeepEqual(decodeJSONC(t, document.Bytes())["list"], want) {
			t.Fatalf("%q became %q, %v", before, document.Bytes(), err)
		}
		gone := rapid.IntRange(0, len(items)).Draw(t, "gone")
		if err := document.Delete("list", Index(gone)); err != nil || !reflect.DeepEqual(decodeJSONC(t, document.Bytes())["list"], slices.Delete(want, gone, gone+1)) {
			t.Fatalf("%q without item %d is %q, %v", before, gone, document.Bytes(), err)
		}
	})
}

func TestJSONScannerAgreesWithTheStandardLibrary(t *testing.T) {
	const whole = `{"a": [1, -2.5e3, true, null, "\u00e9\n"], "b": {"c": {}}}`
	seeded.Check(t, func(t *rapid.T) {
		for range 20 {
			at := rapid.IntRange(1, len(whole)-1).Draw(t, "at")
			text := []byte(whole[:at] + rapid.StringMatching(`[\[\]{}",:\\0e.\x00\n -]?`).Draw(t, "junk") + whole[at+rapid.IntRange(0, 1).Draw(t, "cut"):])
			if _, err := Parse("f", text, JSON); (err == nil) != json.Valid(text) {
				t.Fatalf("%q: %v", text, err)
			}
		}
	})
}

func TestJSONFollowsTheFilesStyle(t *testing.T) {
	for before, want := range map[string]string{
		"":                                      "{\n  \"s\": {\n    \"k\": true\n  }\n}\n",
		"\ufeff{\r\n\t\"a\": 1 // one\r\n}\r\n": "\ufeff{\r\n\t\"a\": 1, // one\r\n\t\"s\": {\r\n\t\t\"k\": true\r\n\t}\r\n}\r\n",
		"{\n    \"s\": {},\n}":                  "{\n    \"s\": {\n        \"k\": true\n    },\n}",
		`{"a":1}`:                               `{"a":1, "s": {"k": true}}`,
		`{"s": {"k": 1}, "s": {"k": 2}}`:        `{"s": {"k": 1}, "s": {"k": true}}`,
	} {
		document, err := Parse("f", []byte(before), JSONC)
		if err == nil {
			err = document.Set(Bool(true), "s", "k")
		}
		if err != nil || string(document.Bytes()) != want {
			t.Errorf("%q became %q, %v", before, document.Bytes(), err)
		}
	}
}

func TestJSONErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"a\": 1,\n}":                "f:2:9: not valid JSON: this comma has nothing after it",
		"{\n  \"a\": {\"b\": \"cut":        "f:2:18: not valid JSON: the file ends early",
		"[]":                               "f:1:1: not valid JSON: the file should hold one object",
		"{}\x00\x00":                       "f:1:3: not valid JSON",
		`{"a":` + strings.Repeat("[", 1e6): "nested more than 1000 deep",
		"\xff\xfe{\x00}\x00":               "f:1:1: this is UTF-16",
	} {
		if _, err := Parse("f", []byte(text), JSON); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v", text, err)
		}
	}
}
