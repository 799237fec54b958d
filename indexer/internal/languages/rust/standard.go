package rust

import (
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/resolve"
)

// The standard library's types that hold others.
const (
	pointers  = "Arc Box Cow Lazy LazyLock ManuallyDrop MutexGuard Pin Rc Ref RefMut RwLockReadGuard RwLockWriteGuard"
	cells     = "Cell Mutex RefCell RwLock"
	optionals = "Option Result"
	sequences = "[] BTreeSet BinaryHeap HashSet IntoIter IntoIterator Iter IterMut Iterator LinkedList SmallVec Vec VecDeque"
	tables    = "BTreeMap HashMap IndexMap"
	// guard is what locking gives. Some libraries wrap it in a Result, so it may be unwrapped or used as it is.
	guard = "MutexGuard"
)

func (r rules) Derive(s *resolve.Session, of resolve.Value, way string) resolve.Value {
	switch name := of.TypeName(); {
	case way == byDereference:
		if target, ok := dereferenced(s, of); ok {
			return target
		}
		return of
	case way == graph.ByUnwrap && name == guard:
		return of
	case language.OneOf(name, optionals), language.OneOf(name, sequences) && way != graph.ByUnwrap:
		return of.Arg(0)
	case language.OneOf(name, tables) && way == graph.ByIndex:
		return of.Arg(1)
	case language.OneOf(name, tables) && way == graph.ByIteration:
		return resolve.Holding(graph.Tuple, of.Arg(0), of.Arg(1))
	case language.OneOf(name, pointers):
		return r.Derive(s, of.Arg(0), way)
	}
	return resolve.Value{}
}

// standard returns a function of the standard library, or a derived one, whose result is known.
func standard(receiver resolve.Value, method string) resolve.Value {
	name, same, item := receiver.TypeName(), receiver.Instance(), receiver.Arg(0)
	var results map[string]resolve.Value
	switch {
	case method == "clone" || method == "to_owned" || method == "default" && !receiver.IsInstance:
		if name != "Box" || receiver.Kind != resolve.Foreign {
			return resolve.Giving(same)
		}
	case receiver.Kind != resolve.Foreign:
	case !receiver.IsInstance:
		results = map[string]resolve.Value{"from new with_capacity": same}
	case language.OneOf(name, optionals):
		results = map[string]resolve.Value{
			"expect get_or_insert_with unwrap unwrap_or unwrap_or_default unwrap_or_else unwrap_unchecked":                                      item,
			"as_deref as_deref_mut as_mut as_ref cloned context copied filter map_err ok ok_or ok_or_else or or_else replace take with_context": same,
			"into_iter iter iter_mut": resolve.Holding("Iterator", item),
		}
	case language.OneOf(name, sequences):
		results = map[string]resolve.Value{
			"as_mut_slice as_slice by_ref cloned copied drain filter into_iter iter iter_mut peekable rev skip skip_while take take_while to_vec": same,
			"back find first first_mut front get get_mut last last_mut max_by_key min_by_key next nth peek pop pop_back pop_front":                resolve.Holding("Option", item),
			"swap_remove": item,
			"enumerate":   resolve.Holding("Iterator", resolve.Holding(graph.Tuple, resolve.Outside("usize"), item)),
		}
	case language.OneOf(name, tables):
		results = map[string]resolve.Value{
			"get get_mut remove":            resolve.Holding("Option", receiver.Arg(1)),
			"into_values values values_mut": resolve.Holding("Iterator", receiver.Arg(1)),
			"into_keys keys":                resolve.Holding("Iterator", item),
			"drain into_iter iter iter_mut": resolve.Holding("Iterator", resolve.Holding(graph.Tuple, item, receiver.Arg(1))),
		}
	case language.OneOf(name, cells):
		results = map[string]resolve.Value{"borrow borrow_mut get_mut lock read try_lock write": resolve.Holding(guard, item)}
	case name == guard:
		results = map[string]resolve.Value{"expect unwrap": same}
	case language.OneOf(name, pointers):
		results = map[string]resolve.Value{"as_mut as_ref get_mut get_ref": item}
	}
	for methods, result := range results {
		if language.OneOf(method, methods) {
			return resolve.Giving(result)
		}
	}
	return resolve.Value{}
}
