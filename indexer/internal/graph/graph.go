// Package graph is the model that extraction, resolution and the store share.
package graph

// Facts are what one file says, with no other file looked at.
type Facts struct {
	Symbols []Symbol
	Imports []Import
	Calls   []Call
}

// NoSymbol stands for the file itself where the index of a symbol is expected.
const NoSymbol = -1

// Symbol is a definition.
type Symbol struct {
	Name          string
	Kind          string // the language's own word: fn, struct, trait, impl
	Parent        int    // an index into Symbols, always a lower one
	Line, EndLine int
	Signature     string
	// Type is what a function returns, a field holds, an alias names or an impl is for.
	Type Type
	// Trait is what an impl implements.
	Trait Path
	// IsExternal marks a module whose body is a file, which File names if it is not the usual one.
	IsExternal bool
	File       string
}

// Path is a name as written, such as a::b::C.
type Path []string

// Type is a named type. An empty Path is a type that cannot be known, such as a generic parameter.
type Type struct {
	Path     Path
	Inner    *Type // what unwrapping gives
	IsShared bool  // behind a counted pointer, whose clone is not the type's
}

// Import brings a name, or with an empty Alias all names, into a symbol's scope.
type Import struct {
	Scope int
	Alias string
	Path  Path
}

// Call is a call site. Its last step is the call; those before it lead to the receiver.
type Call struct {
	Caller int
	Line   int
	Steps  []Step
}

// Step is one link of an expression.
type Step struct {
	Kind StepKind
	Name string // of a field or method
	Type Type   // of a Value; for a Function, its path
}

// StepKind says what a Step does.
type StepKind int

// The steps. An expression starts with one of the first two.
const (
	Value StepKind = iota
	Function
	Field
	Method
	Unwrap
)

// Name returns the name that is called.
func (c Call) Name() string {
	last := c.Steps[len(c.Steps)-1]
	if last.Kind == Function && len(last.Type.Path) > 0 {
		return last.Type.Path[len(last.Type.Path)-1]
	}
	return last.Name
}

// File is a source file, or a project's manifest.
type File struct {
	Path  string
	Facts Facts
	// Project is the name that a manifest gives its code.
	Project string
}

// Graph is the resolved workspace.
type Graph struct {
	Nodes []Node
	Edges []Edge
}

// Node is a symbol with its place in the workspace.
type Node struct {
	*Symbol
	Path      string
	Qualified string
	Depth     int
}

// Edge is a call site. Caller and Callee index Nodes; either may be NoSymbol.
type Edge struct {
	Caller, Callee int
	Path           string
	Line           int
	Name           string
	Confidence     Confidence
}

// Confidence says how an edge's callee was found.
type Confidence string

// The levels of Confidence.
const (
	Certain    Confidence = "certain"    // by a path, through scopes and imports
	Inferred   Confidence = "inferred"   // by the receiver's type
	Dynamic    Confidence = "dynamic"    // a trait's method: any implementation may run
	Unresolved Confidence = "unresolved" // no callee is known
)
