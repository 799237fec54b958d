package graph

// Class is the kind of a node, in words that all languages share.
type Class uint8

// The classes. A free function is a Method, and a variable a Property.
const (
	Project Class = iota
	Source
	Module
	Struct
	Interface
	Method
	Property
	Constructor
	Type
	Component
	// Block is a further span of a type: a Rust impl.
	Block
)

// ClassNames returns the name of each Class.
func ClassNames() []string {
	return []string{"Project", "File", "Module", "Class", "Interface", "Method", "Property", "Constructor", "Type", "Component", "Block"}
}

func (c Class) String() string { return ClassNames()[min(c, Block)] }

// MarshalText gives JSON the name.
func (c Class) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// IsCallable reports whether nodes of the class are functions.
func (c Class) IsCallable() bool { return c == Method || c == Constructor || c == Component }

// HasMembers reports whether nodes of the class are types, or parts of one.
func (c Class) HasMembers() bool { return c == Struct || c == Interface || c == Type || c == Block }

// Flags are the yes-or-no facts of a symbol or an import.
type Flags uint32

// The flags.
const (
	Visible      Flags = 1 << iota // to other modules
	Public                         // part of its module's API
	Exported                       // code outside the workspace may use it
	Entry                          // the runtime, a framework or a convention calls it
	Test                           // a test, or part of one
	TestCase                       // what a test runner runs
	Generated                      // in a file that a program wrote
	Abstract                       // a call of it runs some override
	Partial                        // one of several declarations of a type
	Holder                         // a variable that is the only value of its type, and has the members itself
	Variadic                       // its last parameter repeats
	Extension                      // its first parameter is its receiver
	Accessor                       // a property that has code
	Overloadable                   // a call picks among its namesakes by the arguments
	Standalone                     // a method that overrides no class's, whatever its name
	OutwardOnly                    // an import that other modules see, and its own does not
	Intimate                       // a glob import that sees private names too
)

// Has reports whether any of the wanted flags is set.
func (f Flags) Has(wanted Flags) bool { return f&wanted != 0 }

// When returns the flags if a condition holds, and else none.
func (f Flags) When(condition bool) Flags {
	if condition {
		return f
	}
	return 0
}

// Space tells apart the things that one name can mean in one scope, such as `mod parse` and `fn parse`.
type Space uint8

// The spaces.
const (
	Types Space = 1 << iota
	Values
	Macros
	Fields
	Unseen   // no name leads to it from elsewhere
	AnySpace = Types | Values | Macros
)

// EdgeKind says how one node uses another.
type EdgeKind uint8

// The kinds. A node Contains its children, and each further span or method that is PartOf it.
const (
	Calls EdgeKind = iota
	References
	Accepts
	Imports
	Reexports
	Inherits
	Implements
	Overrides
	Extends
	PartOf
	Contains
)

// EdgeKindNames returns the name of each EdgeKind.
func EdgeKindNames() []string {
	return []string{"Calls", "References", "Accepts", "Imports", "Reexports", "Inherits", "Implements", "Overrides", "Extends", "PartOf", "Contains"}
}

func (k EdgeKind) String() string { return EdgeKindNames()[min(k, Contains)] }

// MarshalText gives JSON the name.
func (k EdgeKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// Confidence says how an edge's target was found.
type Confidence uint8

// The levels of Confidence.
const (
	Certain    Confidence = iota // by a path, through scopes and imports
	Inferred                     // by the receiver's type
	Dynamic                      // an interface's method: any implementation may run
	Unresolved                   // only the name is known
)

func (c Confidence) String() string {
	return [...]string{"certain", "inferred", "dynamic", "unresolved"}[min(c, Unresolved)]
}

// MarshalText gives JSON the name.
func (c Confidence) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// Edge is a resolved site. The Target of an unresolved one is the NameKey of what it names.
type Edge struct {
	Source, Target Key
	Line           int32
	Kind           EdgeKind
	Confidence     Confidence
	IsConfirmed    bool // by a compiler
}
