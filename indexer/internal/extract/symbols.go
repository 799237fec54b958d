package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

const (
	maxSignature = 200
	// maxNesting bounds definitions in definitions, whose qualified names grow with it.
	maxNesting = 64
)

// Definition is a symbol, as a language declares it.
type Definition struct {
	Name, Kind string
	Class      graph.Class
	Flags      graph.Flags
	Space      graph.Space // if not the usual one of its Class
	Overload   string
	// Receiver is the name of the type that a method outside a class belongs to.
	Receiver string
	// Node is all of it. The signature runs from From, else from the start, up to Body, else to the end.
	Node, From, Body syntax.Node
}

type span struct{ start, end int }

type scopedName struct {
	scope int32
	name  string
}

// Define records a symbol, and runs inside with it as the scope.
func (e *Extractor) Define(definition Definition, inside func()) {
	if definition.Name == "" || e.Detail().Depth >= maxNesting {
		e.Visit(definition.Body)
		return
	}
	end := definition.Node.End()
	if definition.Body.Exists() {
		end = definition.Body.Start()
	}
	index := e.add(definition, span{definition.Node.Start(), definition.Node.End()}, end)
	e.File.Extents[index].Name = nameOffset(definition.Node, definition.Name)
	if symbol := &e.File.Symbols[index]; !e.AtTop() {
		e.locals = append(e.locals, local{name: symbol.Name, value: &graph.Expr{Op: graph.OpSymbol, Name: symbol.Name, Scope: index}, space: symbol.Space, block: e.block, isDeclared: true})
		if e.inClosure {
			symbol.Space = graph.Unseen // many closures of one scope may each have their own
		}
	}
	if inside != nil {
		e.Enter(index, inside)
	}
}

// Field gives the type around the walk a field that one of its methods declares or assigns to.
// Unless its type is declared, it may hold whatever any of them assigns.
func (e *Extractor) Field(definition Definition, value *graph.Expr, isDeclared bool) {
	const mostCompared = 8
	owner := e.EnclosingType()
	if !isDeclared {
		value = graph.Either(value)
	}
	if index, ok := e.Defined(owner, definition.Name); ok {
		if field := &e.File.Symbols[index]; field.Type != nil && field.Type.Op == graph.OpEither && len(field.Type.Args) < mostCompared && field.Class == graph.Property {
			field.Type = graph.Either(append(slices.Clip(field.Type.Args), value)...)
		}
	} else if owner != 0 {
		definition.Class = graph.Property
		e.Enter(owner, func() { e.Define(definition, func() { e.SetType(value) }) })
	}
}

// Enter runs inside with a symbol as the scope.
func (e *Extractor) Enter(index int32, inside func()) {
	scope := e.Scope
	e.Closure(func() {
		e.Scope, e.inClosure = index, false
		inside()
	})
	e.Scope = scope
}

func (e *Extractor) add(d Definition, whole span, signatureEnd int) int32 {
	outer, index := e.Symbol(), int32(len(e.File.Symbols))
	flags := d.Flags | outer.Flags&(graph.Test|graph.Generated)
	if !outer.Flags.Has(graph.Exported) {
		flags &^= graph.Exported
	}
	if !e.AtTop() {
		flags &^= graph.Exported | graph.Public | graph.Visible
	}
	start := whole.start
	if d.From.Exists() {
		start = d.From.Start()
	}
	detail := graph.Detail{
		Kind: d.Kind, Local: d.Name, Line: e.lineAt(start), EndLine: e.lineAt(max(whole.end-1, start)), Depth: e.Detail().Depth + 1,
		Signature: Tidy(e.Text[start:max(start, signatureEnd)]),
	}
	if prefix := cmp.Or(d.Receiver, e.Detail().Local); prefix != "" {
		detail.Local = prefix + e.reader.spec.Separator + d.Name
	}
	e.File.Extents = append(e.File.Extents, graph.Extent{Start: int32(whole.start), End: int32(whole.end), Name: graph.Nowhere})
	detail.Doc, whole.start = e.takeDoc(whole.start)
	e.File.Symbols = append(e.File.Symbols, graph.Symbol{
		Name: d.Name, Class: d.Class, Flags: flags, Space: cmp.Or(d.Space, usualSpace(d.Class)), Parent: e.Scope, Overload: d.Overload,
	})
	e.File.Details, e.spans, e.attributes = append(e.File.Details, detail), append(e.spans, whole), nil
	e.members[scopedName{e.Scope, d.Name}] = index
	return index
}

func usualSpace(class graph.Class) graph.Space {
	switch class {
	case graph.Struct:
		return graph.Types | graph.Values
	case graph.Module, graph.Interface, graph.Type:
		return graph.Types
	case graph.Block:
		return 0
	}
	return graph.Values
}

// Symbol returns the symbol that the walk is in. The pointer lasts until the next definition.
func (e *Extractor) Symbol() *graph.Symbol { return &e.File.Symbols[e.Scope] }

// Detail is like Symbol.
func (e *Extractor) Detail() *graph.Detail { return &e.File.Details[e.Scope] }

// SetType sets the Type of the symbol that the walk is in.
func (e *Extractor) SetType(itsType *graph.Expr) { e.Symbol().Type = itsType }

// Defined returns the latest symbol of a name in a scope.
func (e *Extractor) Defined(scope int32, name string) (index int32, ok bool) {
	index, ok = e.members[scopedName{scope, name}]
	return index, ok
}

// Extend makes the symbol that the walk is in reach to the end of a node.
func (e *Extractor) Extend(node syntax.Node) {
	e.spans[e.Scope].end, e.Detail().EndLine = node.End(), e.lineAt(node.End()-1)
	e.File.Extents[e.Scope].End = int32(node.End())
}

// Overload is Define for a function that earlier signatures may have begun. They and it are one symbol.
func (e *Extractor) Overload(definition Definition, isSignature func(source string) bool, inside func()) {
	earlier, ok := e.Defined(e.Scope, definition.Name)
	if !ok || int(earlier) != len(e.File.Symbols)-1 || !e.File.Symbols[earlier].Class.IsCallable() || !isSignature(e.Source(earlier)) {
		e.Define(definition, inside)
		return
	}
	e.Enter(earlier, func() {
		e.Extend(definition.Node)
		returned := e.Symbol().Type
		e.Symbol().Generics, e.Symbol().Type, e.attributes = nil, nil, nil
		inside()
		e.SetType(graph.Either(returned, e.Symbol().Type))
	})
}

// InFunction reports whether the walk is in code that runs, where a variable is no symbol.
func (e *Extractor) InFunction() bool {
	return e.Symbol().Class.IsCallable() || e.Symbol().Class == graph.Property && !e.Symbol().Flags.Has(graph.Holder)
}

// AtTop reports whether the walk is right inside a file, module or type, and in no closure there.
func (e *Extractor) AtTop() bool { return !e.InFunction() && !e.inClosure }

// Source returns the text of a symbol, with its doc and attributes.
func (e *Extractor) Source(index int32) string {
	return e.Text[e.spans[index].start:e.spans[index].end]
}

// EnclosingType returns the index of the type or object around the walk, or 0.
func (e *Extractor) EnclosingType() int32 {
	at := e.Scope
	for at != 0 && !e.File.Symbols[at].Class.HasMembers() && !e.File.Symbols[at].Flags.Has(graph.Holder) {
		at = e.File.Symbols[at].Parent
	}
	return at
}

// Self returns the type around the walk.
func (e *Extractor) Self() *graph.Expr {
	if owner := e.EnclosingType(); owner != 0 {
		return &graph.Expr{Op: graph.OpSelf, Scope: owner}
	}
	return nil
}

// Share lists the symbol that the walk is in under a name in a group.
func (e *Extractor) Share(group, name string) {
	e.File.Shares = append(e.File.Shares, graph.Share{Group: group, Name: name, Symbol: e.Scope})
}

// Tidy puts a declaration on one short line.
func Tidy(text string) string {
	line := make([]byte, 0, min(len(text), maxSignature+8))
	for i := 0; i < len(text) && len(line) <= maxSignature; i++ {
		c, last := text[i], byte(' ')
		if len(line) > 0 {
			last = line[len(line)-1]
		}
		switch {
		case c == '/' && last == ' ' && strings.HasPrefix(text[i:], "// "):
			i += strings.IndexByte(text[i:]+"\n", '\n')
		case c > ' ':
			if c == ')' && last == ' ' {
				line = []byte(strings.TrimRight(string(line), ", "))
			}
			line = append(line, c)
		case last != ' ' && last != '(':
			line = append(line, ' ')
		}
	}
	if len(line) > maxSignature {
		return strings.ToValidUTF8(string(line[:maxSignature]), "") + "…"
	}
	return strings.ToValidUTF8(strings.TrimRight(strings.TrimSuffix(strings.TrimSpace(string(line)), "=>"), " =;,:{"), "")
}

// assignKeys tells symbols of one name and Overload apart by their signatures, and failing that by their order.
func (e *Extractor) assignKeys() {
	symbols := e.File.Symbols
	plain, uses := make([]graph.Key, len(symbols)), make(map[graph.Key]int, len(symbols))
	plain[0] = graph.FileKey(e.File.Path)
	for i := 1; i < len(symbols); i++ {
		plain[i] = plain[symbols[i].Parent].With(e.File.Details[i].Local).With(symbols[i].Overload).Mix(graph.Key(symbols[i].Space))
		uses[plain[i]]++
	}
	for i, key := range plain {
		if uses[key] > 1 {
			key = key.With(e.File.Details[i].Signature)
			if uses[key]++; uses[key] > 1 {
				key = key.With(strconv.Itoa(uses[key]))
			}
		}
		symbols[i].Key = key
	}
}
