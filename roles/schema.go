package roles

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// JSONSchema describes the manifest for editors.
func JSONSchema() []byte {
	root := schemaOf(reflect.TypeFor[Role]())
	root.Schema, root.Title, root.Required = "http://json-schema.org/draft-07/schema#", manifestName, []string{"schema", "name"}
	root.Properties["schema"].Const = jsonschema.Ptr[any](schema)
	content, _ := json.MarshalIndent(root, "", "  ") // it holds nothing that JSON cannot
	return append(content, '\n')
}

func schemaOf(kind reflect.Type) *jsonschema.Schema {
	switch kind.Kind() {
	case reflect.Pointer:
		return schemaOf(kind.Elem())
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(kind.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(kind.Elem())}
	case reflect.Struct:
		table := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
		for field := range kind.Fields() {
			if key := field.Tag.Get("toml"); key != "" && key != "-" {
				table.Properties[key], table.PropertyOrder = schemaOf(field.Type), append(table.PropertyOrder, key)
				table.Properties[key].Description = field.Tag.Get("doc")
			}
		}
		return table
	case reflect.Int:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	default:
		return &jsonschema.Schema{Type: "string"}
	}
}
