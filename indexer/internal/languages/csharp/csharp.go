// Package csharp indexes C#.
package csharp

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"

	grammar "github.com/tree-sitter/tree-sitter-c-sharp/bindings/go"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
)

// The groups of shares.
const (
	typeGroup      = "c# type "         // followed by a type's name: its declarations, under the name of what they are in
	namespaceGroup = "c# namespace "    // followed by one that exists
	extensionGroup = "c# extension "    // followed by a method's name: those that extend a type, under their namespace
	usingsGroup    = "c# global usings" // the files that have any
	projectGroup   = "c# project "      // followed by a folder: its project files
)

// New returns the language.
func New() *language.Language {
	return &language.Language{
		Name: "csharp", Separator: ".", Rules: rules{}, Compiler: compiler(),
		Readers:       map[string]language.Reader{".cs": language.NewReader(grammar.Language(), spec)},
		Manifests:     map[string]func([]byte) (graph.Manifest, error){"*.csproj": readProject},
		ShareManifest: shareProject,
	}
}

// readProject keeps a project's references to others, and its usings.
func readProject(text []byte) (manifest graph.Manifest, err error) {
	type include struct {
		Include string `xml:",attr"`
	}
	var project struct {
		Name       string    `xml:"PropertyGroup>AssemblyName"`
		References []include `xml:"ItemGroup>ProjectReference"`
		Usings     []include `xml:"ItemGroup>Using"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // it is UTF-8 by now
	err = decoder.Decode(&project)
	manifest.Name = project.Name
	for _, reference := range project.References {
		manifest.Add("references", "", strings.ReplaceAll(reference.Include, `\`, "/"))
	}
	for _, using := range project.Usings {
		manifest.Add("usings", "", using.Include)
	}
	return manifest, err
}

func spec() extract.Spec {
	do := extract.Statement
	return extract.Spec{
		Mask: keepEveryBranch, Retry: keepFirstBranches,
		Separator: ".", Keywords: map[string]graph.Class{"class": graph.Struct, "struct": graph.Struct, "interface": graph.Interface},
		Begin: func(e *extract.Extractor) {
			name := e.File.Path
			e.Symbol().Flags |= graph.Test.When(strings.Contains(name, "Tests/") || language.InFolder(name, "test", "tests")) |
				graph.Generated.When(strings.HasSuffix(name, ".g.cs") || strings.HasSuffix(name, ".Designer.cs"))
		},
		Handlers: map[string]extract.Handler{
			"compilation_unit":      do(compilationUnit),
			"namespace_declaration": do(namespace),
			"using_directive":       do(using),
			"class_declaration struct_declaration interface_declaration record_declaration enum_declaration": do(typeDeclaration),
			"delegate_declaration": do(delegate),
			"method_declaration local_function_statement constructor_declaration destructor_declaration operator_declaration conversion_operator_declaration": do(method),
			"property_declaration indexer_declaration event_declaration":                                                                                      do(property),
			"field_declaration event_field_declaration":                                                                                                       do(fields),
			"enum_member_declaration": do(enumMember),
			"attribute":               do(attribute),
			"preproc_region preproc_pragma preproc_define": extract.Skip,

			"identifier generic_name qualified_name alias_qualified_name": nameIn(graph.Types | graph.Values),
			"predefined_type array_type nullable_type tuple_type":         visitType,

			"member_access_expression conditional_access_expression": memberAccess,
			"invocation_expression":                                  invocation,
			"object_creation_expression":                             creation,
			"cast_expression":                                        cast("type"),
			"as_expression":                                          cast("right"),
			"array_creation_expression":                              cast("type"),
			"typeof_expression":                                      do(typeOf),
			"await_expression":                                       extract.Derived(graph.ByAwait),
			"element_access_expression":                              extract.Derived(graph.ByIndex),
			"conditional_expression":                                 extract.Conditional,
			"binary_expression":                                      binary,
			"argument":                                               argument,
			"lambda_expression anonymous_method_expression":          do(lambda),
			"parenthesized_expression postfix_unary_expression arrow_expression_clause":                extract.Last,
			"string_literal verbatim_string_literal raw_string_literal interpolated_string_expression": extract.Literal("string"),
			"integer_literal":   extract.Literal("int"),
			"real_literal":      extract.Literal("double"),
			"boolean_literal":   extract.Literal("bool"),
			"character_literal": extract.Literal("char"),
			"null_literal":      extract.Literal(graph.Nothing),

			"variable_declaration": do(variables),
			"declaration_expression declaration_pattern catch_declaration recursive_pattern var_pattern": declaration,
			"from_clause foreach_statement": do(loop),
			"block for_statement using_statement catch_clause switch_section switch_expression_arm query_expression": extract.Block,
		},
	}
}
