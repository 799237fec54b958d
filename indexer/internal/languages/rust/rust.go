// Package rust indexes Rust.
package rust

import (
	"path"

	grammar "github.com/tree-sitter/tree-sitter-rust/bindings/go"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
)

// New returns the language.
func New() *language.Language {
	return &language.Language{
		Name: "rust", Separator: "::", Rules: rules{}, Compiler: compiler(),
		Readers:       map[string]language.Reader{".rs": language.NewReader(grammar.Language(), spec)},
		Manifests:     map[string]func([]byte) (graph.Manifest, error){"Cargo.toml": readCargo},
		ShareManifest: func(file *graph.File) []graph.Share { return []graph.Share{{Group: crateGroup + file.Manifest.Name}} },
	}
}

// The groups of shares, each followed by a name.
const (
	crateGroup   = "rust crate "   // its manifest
	modGroup     = "rust mod "     // the declarations that may have that file as their body
	implGroup    = "rust impl "    // the blocks for a type of that name, under "", and their members
	aliasGroup   = "rust alias "   // the other names of a type
	macroGroup   = "rust macro "   // macros are seen by their place in the text, which no path says
	blanketGroup = "rust blanket " // the impls of a trait for a type parameter
	traitGroup   = "rust method "  // the traits with such a method
)

func spec() extract.Spec {
	do := extract.Statement
	return extract.Spec{
		Separator: "::", Mask: maskNightly,
		Keywords: map[string]graph.Class{"fn": graph.Method, "struct": graph.Struct, "enum": graph.Struct, "trait": graph.Interface},
		Begin: func(e *extract.Extractor) {
			e.Symbol().Flags |= graph.Test.When(language.InFolder(e.File.Path, "tests", "benches") || path.Base(e.File.Path) == "tests.rs")
		},
		Handlers: map[string]extract.Handler{
			"function_item function_signature_item": do(function),
			"struct_item enum_item union_item":      do(dataType),
			"trait_item":                            do(trait),
			"impl_item":                             do(impl),
			"mod_item":                              do(module),
			"const_item static_item":                do(constant),
			"type_item associated_type":             do(alias),
			"field_declaration":                     do(field),
			"ordered_field_declaration_list":        do(tupleFields),
			"enum_variant":                          do(variant),
			"use_declaration":                       do(useDeclaration),
			"extern_crate_declaration":              do(externCrate),
			"attribute_item":                        do(attribute),
			"macro_definition":                      do(macroDefinition),
			"macro_invocation":                      macroInvocation,

			"inner_attribute_item visibility_modifier lifetime label": extract.Skip,

			"type_identifier scoped_type_identifier":   pathIn(graph.Types),
			"identifier scoped_identifier self":        pathIn(graph.Values),
			"primitive_type":                           extract.BuiltinType,
			"generic_type generic_type_with_turbofish": genericType,
			"reference_type pointer_type":              extract.Through("type"),
			"dynamic_type abstract_type":               extract.Through("trait"),
			"bounded_type":                             boundedType,
			"array_type":                               extract.Container(graph.List),
			"tuple_type":                               extract.Container(graph.Tuple),

			"call_expression":                   call,
			"generic_function":                  genericFunction,
			"field_expression":                  member(graph.Fields),
			"struct_expression":                 structLiteral,
			"closure_expression":                do(closure),
			"let_declaration let_condition":     do(let),
			"if_expression while_expression":    conditional,
			"for_expression":                    do(loop),
			"match_expression":                  match,
			"block":                             block,
			"try_expression":                    extract.Derived(graph.ByUnwrap),
			"index_expression":                  index,
			"type_cast_expression":              cast,
			"tuple_expression":                  tuple,
			"array_expression":                  extract.Collection,
			"string_literal raw_string_literal": extract.Literal("str"),
			"reference_expression":              extract.Through("value"),
			"parenthesized_expression await_expression unsafe_block": extract.Last,
			"unary_expression": unary,
		},
	}
}
