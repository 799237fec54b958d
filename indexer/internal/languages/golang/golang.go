// Package golang indexes Go.
package golang

import (
	"strings"

	grammar "github.com/tree-sitter/tree-sitter-go/bindings/go"
	"golang.org/x/mod/modfile"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
)

// New returns the language.
func New() *language.Language {
	return &language.Language{
		Name: "go", Separator: ".", Rules: rules{}, Compiler: compiler(),
		Readers:       map[string]language.Reader{".go": language.NewReader(grammar.Language(), spec)},
		Manifests:     map[string]func([]byte) (graph.Manifest, error){"go.mod": readModule},
		ShareManifest: func(file *graph.File) []graph.Share { return []graph.Share{{Group: moduleGroup + file.Manifest.Name}} },
	}
}

// The groups of shares, each followed by a name.
const (
	moduleGroup    = "go module "    // its go.mod
	packageGroup   = "go package "   // a folder's top-level names
	methodsGroup   = "go methods "   // those of a type in a package
	interfaceGroup = "go interface " // those whose first method, or embedded interface, has the name
)

// readModule keeps a module's path, and the folders that replace other modules.
func readModule(text []byte) (graph.Manifest, error) {
	manifest := graph.Manifest{Name: modfile.ModulePath(text)}
	parsed, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return manifest, err
	}
	for _, replace := range parsed.Replace {
		if modfile.IsDirectoryPath(replace.New.Path) {
			manifest.Add("replace", replace.Old.Path, replace.New.Path)
		}
	}
	return manifest, nil
}

func spec() extract.Spec {
	do := extract.Statement
	return extract.Spec{
		Separator: ".", Keywords: map[string]graph.Class{"func": graph.Method, "type": graph.Struct},
		Begin: func(e *extract.Extractor) {
			e.Symbol().Flags |= graph.Test.When(strings.HasSuffix(e.File.Path, "_test.go") || language.InFolder(e.File.Path, "testdata"))
		},
		Finish: sharePackage,
		Handlers: map[string]extract.Handler{
			"package_clause": do(packageClause),
			"import_spec":    do(importSpec),
			"function_declaration method_declaration": do(function),
			"type_spec type_alias":                    do(typeSpec),
			"var_spec const_spec":                     do(valueSpec),

			"identifier type_identifier": extract.Identifier(graph.AnySpace),
			"qualified_type":             selector("package", "name"),
			"generic_type":               genericType,
			"map_type":                   extract.Container(graph.Map),
			"slice_type array_type implicit_length_array_type channel_type":                                      sequenceType,
			"pointer_type parenthesized_type type_elem type_constraint parenthesized_expression literal_element": extract.Last,
			"parameter_declaration variadic_parameter_declaration field_declaration":                             extract.Through("type"),

			"selector_expression": selector("operand", "field"),
			"call_expression":     call,
			"composite_literal":   compositeLiteral,
			"func_literal":        do(closure),
			"unary_expression":    unary,
			"index_expression":    extract.Derived(graph.ByIndex),
			"slice_expression":    extract.Through("operand"),
			"type_assertion_expression type_conversion_expression": conversion,
			"interpreted_string_literal raw_string_literal":        extract.Literal("string"),

			"short_var_declaration receive_statement": do(shortDeclaration),
			"range_clause":          do(rangeClause),
			"type_switch_statement": do(typeSwitch),
			"block if_statement for_statement expression_switch_statement expression_case default_case communication_case": extract.Block,
		},
	}
}
