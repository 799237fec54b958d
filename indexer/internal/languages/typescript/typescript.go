// Package typescript indexes TypeScript and JavaScript, with JSX.
package typescript

import (
	"path"
	"strings"

	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	grammar "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
)

// packageGroup, followed by a package's name, shares its package.json.
const packageGroup = "npm package "

// New returns the language.
func New() *language.Language {
	ts, js := language.NewReader(grammar.LanguageTypescript(), spec), language.NewReader(javascript.Language(), spec)
	return &language.Language{
		Name: "typescript", Separator: ".", Rules: rules{}, Compiler: compiler(),
		Readers: map[string]language.Reader{
			".ts": ts, ".mts": ts, ".cts": ts, ".tsx": language.NewReader(grammar.LanguageTSX(), spec),
			".js": js, ".mjs": js, ".cjs": js, ".jsx": js,
		},
		Manifests: map[string]func([]byte) (graph.Manifest, error){"package.json": readPackage, "[tj]sconfig*.json": readConfig},
		ShareManifest: func(file *graph.File) []graph.Share {
			return []graph.Share{{Group: packageGroup + file.Manifest.Name}}
		},
	}
}

func spec() extract.Spec {
	do := extract.Statement
	return extract.Spec{
		Separator: ".", Keywords: map[string]graph.Class{"function": graph.Method, "class": graph.Struct, "interface": graph.Interface},
		Begin: func(e *extract.Extractor) {
			name := path.Base(e.File.Path)
			isTest := strings.Contains(name, ".test.") || strings.Contains(name, ".spec.") || language.InFolder(e.File.Path, "__tests__", "test", "tests")
			e.Symbol().Flags |= (graph.Test | graph.TestCase).When(isTest) // its tests are closures, so the file stands for them
		},
		Finish: markExports,
		Handlers: map[string]extract.Handler{
			"import_statement": do(importStatement),
			"export_statement": do(exportStatement),
			declarationKinds:   do(declaration),
			"decorator":        do(decorator),
			"method_definition method_signature abstract_method_signature": do(method),
			"public_field_definition field_definition property_signature":  do(property),

			"type_identifier":        extract.Identifier(graph.Types),
			"nested_type_identifier": nestedType,
			"generic_type":           genericType,
			"predefined_type":        predefinedType,
			"array_type":             extract.Container(graph.List),
			"tuple_type":             extract.Container(graph.Tuple),
			"union_type":             union,
			"object_type":            recordType,
			"type_query":             typeQuery,
			"this_type":              thisType,
			"null undefined":         extract.Literal(graph.Nothing),
			"function_type constructor_type call_signature construct_signature index_signature": functionType,
			"type_annotation parenthesized_type readonly_type literal_type constraint":          extract.Last,

			"identifier shorthand_property_identifier": extract.Identifier(graph.Values),
			"this":                               this,
			"super":                              super,
			"member_expression":                  member,
			"call_expression":                    call,
			"new_expression":                     construct,
			"object":                             object,
			"class":                              do(anonymousClass),
			"array":                              extract.Collection,
			"string template_string":             extract.Literal("string"),
			"regex":                              extract.Literal("RegExp"),
			"await_expression":                   extract.Derived(graph.ByAwait),
			"subscript_expression":               extract.Derived(graph.ByIndex),
			"ternary_expression":                 extract.Conditional,
			"binary_expression":                  binary,
			"as_expression satisfies_expression": assertion,
			"assignment_expression":              assignment,
			"parenthesized_expression non_null_expression":          extract.Last,
			"arrow_function function_expression generator_function": do(closure),
			"jsx_opening_element jsx_self_closing_element":          do(element),
			"jsx_closing_element":                                   extract.Skip,

			"return_statement": do(returnStatement),
			"for_in_statement": do(loop),
			"catch_clause":     do(catch),
			"statement_block for_statement switch_body": do(block),
		},
	}
}
