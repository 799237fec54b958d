package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/saver"
	"rolekit/internal/suggest"
)

type tool struct {
	name, description string
	question          query.Question
	params            []param
	// isImpatient says that it answers even while the first index is built.
	isImpatient bool
	// reads says that it answers with a file's text, and writes that it changes something.
	reads, writes bool
	// run answers in place of a question, with no index.
	run func(context.Context, *saver.Saver, call) (string, error)
}

func newTool(name, description string, question query.Question, params ...param) tool {
	return tool{name: name, description: description, question: question, params: params}
}

func (t tool) reading() tool {
	t.reads = true
	return t
}

// param is one argument: how it is declared, and where it goes.
type param struct {
	name       string
	schema     jsonschema.Schema
	isRequired bool
	decode     func(*call, json.RawMessage) error
}

func text(name, description string, field func(*call) *string) param {
	return param{name: name, schema: jsonschema.Schema{Type: "string", Description: description}, decode: func(c *call, value json.RawMessage) error {
		if json.Unmarshal(value, field(c)) != nil {
			return fmt.Errorf("%s should be a string", name)
		}
		return nil
	}}
}

// number also takes one in quotes, as models send them.
func number(name, description string, field func(*call) *int) param {
	return param{name: name, schema: jsonschema.Schema{Type: "integer", Description: description}, decode: func(c *call, value json.RawMessage) error {
		var written json.Number
		_ = json.Unmarshal(value, &written)
		parsed, err := written.Float64()
		if *field(c) = int(parsed); err != nil || float64(*field(c)) != parsed {
			return fmt.Errorf("%s should be a whole number", name)
		}
		return nil
	}}
}

type option struct {
	word     string
	question query.Question
}

// word is a text that must be one of some.
func word(name string, words []string, field func(*call) *string) param {
	p := param{name: name, schema: jsonschema.Schema{Type: "string"}}
	for _, w := range words {
		p.schema.Enum = append(p.schema.Enum, w)
	}
	p.decode = func(c *call, value json.RawMessage) error {
		if _ = json.Unmarshal(value, field(c)); !slices.Contains(words, *field(c)) {
			return fmt.Errorf("%s cannot be %s%s", name, value, suggest.Hint(*field(c), words))
		}
		return nil
	}
	return p
}

// choice picks the question that is asked.
func choice(name string, options []option) param {
	var words []string
	for _, o := range options {
		words = append(words, o.word)
	}
	p := word(name, words, func(c *call) *string { return &c.action })
	decode := p.decode
	p.decode = func(c *call, value json.RawMessage) error {
		err := decode(c, value)
		if err == nil {
			c.question = options[slices.Index(words, c.action)].question
		}
		return err
	}
	return p
}

func (p param) required() param {
	p.isRequired = true
	return p
}

func (t tool) declaration() *mcp.Tool {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range t.params {
		if schema.Properties[p.name], schema.PropertyOrder = &p.schema, append(schema.PropertyOrder, p.name); p.isRequired {
			schema.Required = append(schema.Required, p.name)
		}
	}
	return &mcp.Tool{Name: t.name, Description: t.description, InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !t.writes}}
}

func (t tool) decode(arguments []byte) (call, error) {
	c, given := call{question: t.question}, map[string]json.RawMessage{}
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return c, fmt.Errorf("the arguments of %s should be an object", t.name)
	}
	var names []string
	for _, p := range t.params {
		names = append(names, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return c, fmt.Errorf("%s has no argument %q%s", t.name, name, suggest.Hint(name, names))
		}
	}
	for _, p := range t.params {
		if value := given[p.name]; value != nil && string(value) != "null" {
			if err := p.decode(&c, value); err != nil {
				return c, err
			}
		} else if p.isRequired {
			return c, fmt.Errorf("%s needs the argument %q", t.name, p.name)
		}
	}
	if c.firstLine+c.lastLine > 0 {
		c.Subject += fmt.Sprintf(":%d-%d", c.firstLine, c.lastLine)
	}
	return c, nil
}
