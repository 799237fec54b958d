package graph

import "strconv"

// Expr says how to find what a piece of code means, once the other files are known.
// A local variable is replaced by the Expr of its value. nil means that nothing is known.
type Expr struct {
	Name  string
	Of    *Expr
	Args  []*Expr
	Scope int32 // the symbol that it is written in, where that matters
	Op    Op
	Space Space
	depth uint8
}

// Op is what an Expr does.
type Op uint8

// The operations.
const (
	OpName     Op = iota // looks Name up from Scope
	OpMember             // looks Name up in Of
	OpOpen               // is the module that the specifier Name gives
	OpSymbol             // is the symbol Scope itself
	OpSelf               // is the type that Scope belongs to
	OpSuper              // is the first base of Of
	OpParam              // is the type parameter Name, with the bounds Args
	OpBuiltin            // is the language's own type Name
	OpApply              // gives Of the type arguments Args
	OpInstance           // is a value of the type Of
	OpTypeOf             // is the type of the value Of
	OpCall               // calls Of with Args
	OpDerive             // takes something out of Of, in the way that Name says
	OpEither             // is any of Args
	OpLabel              // is Of, as the field Name of a record
	OpExpected           // is the type that the function or class Of declares for its argument number Name
)

// The ways of OpDerive.
const (
	ByIteration = "iteration"
	ByKey       = "key" // the first variable of a Go range
	ByIndex     = "index"
	ByAwait     = "await"
	ByUnwrap    = "unwrap"
	ByCallback  = "callback" // what a built-in collection hands to a function
)

// The built-in types that languages share.
const (
	List    = "[]"
	Map     = "map"
	Tuple   = "()"
	Record  = "{}"
	Func    = "=>"      // a function: its arguments are its result, and then its parameters
	Nothing = "nothing" // null, None or undefined
)

// maxExprDepth bounds a chain of calls, and the nesting of a type.
const maxExprDepth = 64

// Build returns the Expr, cut off from its operands if it is too deep.
func Build(e Expr) *Expr {
	if e.Of != nil {
		e.depth = e.Of.depth + 1
	}
	for _, arg := range e.Args {
		if arg != nil {
			e.depth = max(e.depth, arg.depth+1)
		}
	}
	if e.depth > maxExprDepth {
		e.Of, e.Args, e.depth = nil, nil, 0
	}
	return &e
}

func wrap(op Op, of *Expr, name string, args ...*Expr) *Expr {
	if of == nil {
		return nil
	}
	return Build(Expr{Op: op, Of: of, Name: name, Args: args})
}

// Member looks a name up in e.
func (e *Expr) Member(name string, space Space) *Expr {
	return Build(Expr{Op: OpMember, Of: e, Name: name, Space: space})
}

// Instance returns a value of the type e.
func (e *Expr) Instance() *Expr { return wrap(OpInstance, e, "") }

// TypeOf returns the type of the value e.
func (e *Expr) TypeOf() *Expr { return wrap(OpTypeOf, e, "") }

// Super returns the first base of e.
func (e *Expr) Super() *Expr { return wrap(OpSuper, e, "") }

// Derive takes something out of e.
func (e *Expr) Derive(way string) *Expr { return wrap(OpDerive, e, way) }

// Call returns the result of calling e.
func (e *Expr) Call(args ...*Expr) *Expr { return wrap(OpCall, e, "", args...) }

// Expected returns the declared type of one of the arguments of e.
func (e *Expr) Expected(position int) *Expr { return wrap(OpExpected, e, strconv.Itoa(position)) }

// Label makes e a field of a record.
func (e *Expr) Label(name string) *Expr { return wrap(OpLabel, e, name) }

// Apply gives e type arguments.
func (e *Expr) Apply(args ...*Expr) *Expr {
	if len(args) == 0 {
		return e
	}
	return wrap(OpApply, e, "", args...)
}

// Head returns the name that e calls, instantiates or gives arguments to.
func (e *Expr) Head() *Expr {
	for e != nil && (e.Op == OpApply || e.Op == OpCall || e.Op == OpInstance) {
		e = e.Of
	}
	return e
}

// HeadName returns the Name of Head.
func (e *Expr) HeadName() string {
	if head := e.Head(); head != nil {
		return head.Name
	}
	return ""
}

// Builtin returns one of the language's own types.
func Builtin(name string, args ...*Expr) *Expr {
	return Build(Expr{Op: OpBuiltin, Name: name, Args: args})
}

// Either returns what may be any of the options.
func Either(options ...*Expr) *Expr { return Build(Expr{Op: OpEither, Args: options}) }
