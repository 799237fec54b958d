// Package python indexes Python.
package python

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	grammar "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
)

// The groups of shares.
const (
	projectsGroup = "python projects" // every pyproject.toml
	folderGroup   = "python folder "  // followed by a folder with Python below it
)

// New returns the language.
func New() *language.Language {
	reader := language.NewReader(grammar.Language(), spec)
	return &language.Language{
		Name: "python", Separator: ".", Rules: rules{}, Compiler: compiler(),
		Readers:       map[string]language.Reader{".py": reader, ".pyi": reader},
		Manifests:     map[string]func([]byte) (graph.Manifest, error){"pyproject.toml": readProject},
		ShareManifest: func(*graph.File) []graph.Share { return []graph.Share{{Group: projectsGroup}} },
	}
}

// readProject keeps a project's name, and the folders that its build tool or pytest imports from.
func readProject(text []byte) (graph.Manifest, error) {
	var project struct {
		Project struct{ Name string }
		Tool    struct {
			Setuptools struct {
				PackageDir map[string]string `toml:"package-dir"`
				Packages   toml.Primitive
			}
			Poetry struct {
				Name     string
				Packages []struct{ From string }
			}
			Hatch struct {
				Build struct {
					Targets struct{ Wheel struct{ Packages []string } }
				}
			}
			Pytest struct {
				Options struct{ Pythonpath toml.Primitive } `toml:"ini_options"`
			}
		}
	}
	meta, err := toml.Decode(string(text), &project)
	tool := project.Tool
	var found struct{ Find struct{ Where []string } }
	var roots []string
	// Each of these has a second form, which names no folder.
	_, _ = meta.PrimitiveDecode(tool.Setuptools.Packages, &found), meta.PrimitiveDecode(tool.Pytest.Options.Pythonpath, &roots)
	for _, name := range slices.Sorted(maps.Keys(tool.Setuptools.PackageDir)) {
		roots = append(roots, strings.TrimSuffix(tool.Setuptools.PackageDir[name], name))
	}
	for _, included := range tool.Poetry.Packages {
		roots = append(roots, included.From)
	}
	for _, included := range tool.Hatch.Build.Targets.Wheel.Packages {
		roots = append(roots, path.Dir(included))
	}
	manifest := graph.Manifest{Name: cmp.Or(project.Project.Name, tool.Poetry.Name)}
	for _, root := range append(roots, found.Find.Where...) {
		manifest.Add("roots", "", root)
	}
	return manifest, err
}

func spec() extract.Spec {
	do := extract.Statement
	return extract.Spec{
		Separator: ".", Keywords: map[string]graph.Class{"def": graph.Method, "class": graph.Struct},
		Begin: func(e *extract.Extractor) {
			name := path.Base(e.File.Path)
			isTest := strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") || name == "tests.py" || name == "conftest.py"
			e.Symbol().Flags |= graph.Test.When(isTest || language.InFolder(e.File.Path, "tests"))
			for dir := path.Dir(e.File.Path); dir != "."; dir = path.Dir(dir) {
				e.Share(folderGroup+dir, "")
			}
		},
		Finish: markExports,
		Handlers: map[string]extract.Handler{
			"import_statement":      do(importStatement),
			"import_from_statement": do(importFrom),
			"decorator":             do(decorator),
			"function_definition":   do(function),
			"class_definition":      do(class),
			"assignment":            assignment,
			"augmented_assignment":  do(augmentedAssignment),
			"type":                  annotation,

			"identifier":                     extract.Identifier(graph.AnySpace),
			"attribute":                      attribute,
			"call":                           call,
			"keyword_argument":               extract.Through("value"),
			"subscript":                      extract.Derived(graph.ByIndex),
			"await parenthesized_expression": extract.Last,
			"conditional_expression":         conditional,
			"boolean_operator":               either,
			"list set":                       extract.Collection,
			"tuple expression_list":          tuple,
			"dictionary":                     extract.Literal(graph.Map),
			"none":                           extract.Literal(graph.Nothing),
			"string":                         stringLiteral,
			"lambda":                         do(lambda),
			"named_expression":               namedExpression,
			"list_comprehension set_comprehension generator_expression dictionary_comprehension": comprehension,

			"return_statement": do(returnStatement),
			"for_statement":    do(loop),
			"as_pattern":       do(asPattern),
			"dotted_name":      do(patternName),
			"block":            do((*extract.Extractor).Branch),
		},
	}
}
