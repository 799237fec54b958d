package resolve

import (
	"slices"

	"rolekit/indexer/internal/graph"
)

// Kind says what a Value is.
type Kind uint8

// The kinds.
const (
	Unknown  Kind = iota
	Module        // the symbol Def
	Package       // a module of many files, or of none, known by Name
	Type          // the type Def, with Args
	Foreign       // the type or path Name outside the workspace, with Args
	Param         // the type parameter Name, with the bounds Args
	Function      // any of Named. Args are the receiver, then the type arguments
	Opaque        // something outside the workspace. Calling it gives Args[0], if that is known
	Missing       // a name that is nowhere to be found
)

// Value is what an expression means.
type Value struct {
	// Named are the symbols that the expression names. For a variable, the other fields describe what it holds.
	Named []Def
	Def   Def
	Name  string
	Args  []Value
	Label string // of a record's field
	Kind  Kind
	// IsInstance tells a value of a type from the type. IsInferred says that a receiver's type led here.
	IsInstance, IsInferred bool
	// IsOutside says that the expression names something outside the workspace, whatever that gives.
	IsOutside bool
}

// IsFound reports whether a lookup may stop at v.
func (v Value) IsFound() bool { return len(v.Named) > 0 || v.Kind != Unknown && v.Kind != Missing }

// Or returns v if it is found, and else other.
func (v Value) Or(other Value) Value {
	if v.IsFound() {
		return v
	}
	return other
}

// Arg returns a type argument as a value. A negative index counts from the end.
func (v Value) Arg(index int) Value {
	if index < 0 {
		index += len(v.Args)
	}
	if index < 0 || index >= len(v.Args) {
		return Value{}
	}
	return v.Args[index].Instance()
}

// Instance returns a value of the type v.
func (v Value) Instance() Value {
	switch v.Kind {
	case Missing:
		v.Kind = Foreign
	case Type, Foreign, Param, Opaque:
	default:
		return Value{}
	}
	v.Named, v.Label, v.IsInstance, v.IsOutside = nil, "", true, false
	return v
}

// TypeName returns the name of a Type or a Foreign one.
func (v Value) TypeName() string {
	switch v.Kind {
	case Type:
		return v.Def.Symbol().Name
	case Foreign:
		return v.Name
	}
	return ""
}

// Field returns a record's field by its label, or a tuple's by its number.
func (v Value) Field(name string) Value {
	if v.Name == graph.Tuple && len(name) == 1 && name[0] >= '0' && name[0] <= '9' {
		return v.Arg(int(name[0] - '0'))
	}
	if i := slices.IndexFunc(v.Args, func(field Value) bool { return field.Label == name }); i >= 0 {
		field := v.Args[i]
		field.Label = ""
		return field
	}
	return Value{}
}

// Outside returns a type or path outside the workspace.
func Outside(name string) Value { return Value{Kind: Foreign, Name: name} }

// Holding returns a value of a built-in type with type arguments.
func Holding(name string, args ...Value) Value {
	return Value{Kind: Foreign, Name: name, Args: args, IsInstance: true}
}

// Giving returns a function outside the workspace, with a known result.
func Giving(result Value) Value { return Value{Kind: Opaque, Args: []Value{result}} }

// ModuleOf returns a file as a module.
func ModuleOf(file *File) Value {
	if file == nil {
		return Value{}
	}
	return Value{Kind: Module, Def: file.Top(), Named: []Def{file.Top()}}
}

// agreed returns what all the options have in common, leaving out those that are null.
func agreed(options []Value) (result Value) {
	found := false
	for _, option := range options {
		switch {
		case option.Kind == Foreign && option.Name == graph.Nothing:
		case !found:
			result, found = option, true
		case option.Kind != result.Kind || option.Def != result.Def || option.Name != result.Name || option.Kind == Function && !slices.Equal(option.Named, result.Named):
			return Value{}
		default:
			result.Args = slices.Clone(result.Args[:min(len(result.Args), len(option.Args))])
			for i, arg := range result.Args {
				if other := option.Args[i]; arg.Kind != other.Kind || arg.Def != other.Def || arg.Name != other.Name {
					result.Args[i] = Value{}
				}
			}
		}
	}
	if !found && len(options) > 0 {
		return Value{Kind: Foreign, Name: graph.Nothing}
	}
	return result
}
