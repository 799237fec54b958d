package typescript

import (
	"path"
	"strconv"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/resolve"
)

// wholeExport is the name under which a module gives `module.exports` or `export =`.
const wholeExport = "="

const globals = `Array BigInt Boolean Date Error Map Number Object Promise RangeError RegExp Set String Symbol TypeError URL WeakMap WeakSet
	afterAll afterEach beforeAll beforeEach clearInterval clearTimeout decodeURIComponent describe encodeURIComponent expect fetch isFinite isNaN it
	parseFloat parseInt queueMicrotask require setInterval setTimeout structuredClone test`

const sequences = "[] Array AsyncGenerator AsyncIterable Generator Iterable IterableIterator ReadonlyArray ReadonlySet Set"

type rules struct{ resolve.Defaults }

func (rules) Place(s *resolve.Session, file *resolve.File) (string, *resolve.File) {
	name, _, _ := strings.Cut(path.Base(file.Path), ".")
	if dir := path.Dir(file.Path); name == "index" && dir != "." {
		name = path.Base(dir)
	}
	return name, s.Above(path.Dir(file.Path), "package.json", "tsconfig.json", "jsconfig.json")
}

func (rules) Lookup(s *resolve.Session, from resolve.Def, name string, space graph.Space) resolve.Value {
	switch found := s.Lexical(from, name, space); {
	case found.IsFound():
		return found
	case language.OneOf(name, globals):
		return resolve.Outside(name)
	}
	return resolve.Value{Kind: resolve.Missing, Name: name}
}

func (r rules) InModule(s *resolve.Session, module resolve.Value, name string, space graph.Space) resolve.Value {
	found := s.Within(module.Def, name, space, true)
	switch {
	case found.IsFound():
	case name == wholeExport:
		return module
	case name == "default":
		return r.InModule(s, module, wholeExport, space)
	default:
		if whole := s.Within(module.Def, wholeExport, graph.AnySpace, true); whole.Kind == resolve.Type {
			return s.Member(module.Def, whole, name, space)
		}
	}
	return found
}

// Attached returns the members of the file's other declarations of an interface or class, which merge with it.
func (rules) Attached(s *resolve.Session, owner resolve.Def, name string) (members []resolve.Def) {
	for _, other := range s.Children(owner.Parent(), owner.Symbol().Name, graph.Types) {
		if other != owner {
			members = append(members, s.Children(other, name, graph.AnySpace)...)
		}
	}
	return members
}

func (rules) Constructors(s *resolve.Session, of resolve.Value) []resolve.Def {
	found, _ := s.Inherited(of, "constructor", graph.Values)
	return found.Named
}

func (rules) Beyond(_ *resolve.Session, _ resolve.Def, receiver resolve.Value, name string, _ graph.Space) resolve.Value {
	switch isSequence := language.OneOf(receiver.Name, sequences); {
	case receiver.Kind != resolve.Foreign:
	case receiver.Name == graph.Record:
		return receiver.Field(name).Or(resolve.Value{Kind: resolve.Missing}) // its functions are no symbols, and may be any
	case isSequence && language.OneOf(name, "at find findLast pop shift"):
		return resolve.Giving(receiver.Arg(0))
	case isSequence && language.OneOf(name, "concat filter reverse slice sort splice toReversed toSorted values"):
		return resolve.Giving(receiver)
	case strings.HasSuffix(receiver.Name, "Map") && name == "get":
		return resolve.Giving(receiver.Arg(1))
	case strings.HasSuffix(receiver.Name, "Map") && name == "values":
		return resolve.Giving(resolve.Holding(graph.List, receiver.Arg(1)))
	}
	return resolve.Value{}
}

func (rules) Derive(_ *resolve.Session, of resolve.Value, way string) resolve.Value {
	switch isPromise := of.Name == "Promise" || of.Name == "PromiseLike"; {
	case way == graph.ByAwait && !isPromise:
		return of.Instance()
	case of.Kind != resolve.Foreign:
	case of.Name == graph.Func:
		position, _ := strconv.Atoi(way)
		return of.Arg(position)
	case isPromise || language.OneOf(of.Name, sequences):
		return of.Arg(0)
	case strings.HasSuffix(of.Name, "Map") && way == graph.ByIteration:
		return resolve.Holding(graph.Tuple, of.Arg(0), of.Arg(1))
	case strings.HasSuffix(of.Name, "Map") || of.Name == "Record":
		return of.Arg(1)
	case of.Name == graph.Tuple:
		return of.Field(way)
	}
	return resolve.Value{}
}
