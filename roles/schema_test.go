package roles

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/jsonschema-go/jsonschema"
)

func TestTheSchemaTakesTheEmbeddedRolesAndRefusesMistakes(t *testing.T) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal(JSONSchema(), &parsed); err != nil {
		t.Fatal(err)
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(manifest string) error {
		var values map[string]any
		if _, err := toml.Decode(manifest, &values); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(values)
	}
	for _, name := range Embedded() {
		manifest, _ := embedded.ReadFile(name + "/" + manifestName)
		if err := validate(string(manifest)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, mistake := range []string{"tools.a.verison = '1'", "agents = 'claude'", "steps.a.secrets = [1]", "guidance.skill = 'yes'"} {
		if validate("schema = 1\nname = 'a'\n"+mistake) == nil {
			t.Errorf("the schema takes %s", mistake)
		}
	}
	if text := string(JSONSchema()); strings.Count(text, `"description": "`) < 60 {
		t.Errorf("keys lack their descriptions:\n%s", text)
	}
}
