package query

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/workspace"
)

// find returns the symbols that a person means by `name`, `Type::name`, `Type.name`, `path:line`, `path:name` or an id.
func (s *Source) find(written string) ([]store.Node, error) {
	written = strings.TrimSpace(written)
	if id, ok := graph.ParseKey(written); ok {
		if nodes := s.Store.NodesWithID(id); len(nodes) > 0 {
			return nodes, nil
		}
	}
	if place, first, last, ok := cutLines(written); ok {
		file, err := s.sourceNamed(place)
		if err != nil {
			return nil, err
		}
		return s.findAt(file, first, last), nil
	}
	if place, name, ok := strings.Cut(written, ":"); ok && s.Languages.For(place) != nil {
		file, err := s.sourceNamed(place)
		if err != nil {
			return nil, err
		}
		return s.matching(s.nodesIn(file), nameParts(strings.TrimPrefix(name, ":"))), nil
	}
	parts := nameParts(written)
	if last := len(parts) - 1; last > 0 {
		return s.matching(s.Store.NodesEndingIn(parts[last], parts[last-1]+"."+parts[last]), parts), nil
	}
	return s.matching(s.Store.NodesNamed(parts[0]), parts), nil
}

// cutLines takes `path:10` or `path:10-20` apart. last is 0 for the former.
func cutLines(written string) (place string, first, last int, ok bool) {
	i := strings.LastIndexByte(written, ':')
	if i <= 0 || written[i-1] == ':' {
		return written, 0, 0, false
	}
	from, to, isRange := strings.Cut(written[i+1:], "-")
	first, err := strconv.Atoi(from)
	if err == nil && isRange {
		last, err = strconv.Atoi(to)
	}
	if err != nil {
		return written, 0, 0, false
	}
	return written[:i], first, last, true
}

// nameParts drops what code writes around a name: type arguments, parentheses and a macro's mark.
func nameParts(written string) []string {
	var plain []byte
	depth := 0
	for _, c := range []byte(strings.TrimSuffix(strings.TrimPrefix(written, "crate::"), "!")) {
		switch {
		case c == '<' || c == '(':
			depth++
		case depth > 0 && (c == '>' || c == ')'):
			depth--
		case depth == 0:
			plain = append(plain, c)
		}
	}
	parts := strings.FieldsFunc(string(plain), func(c rune) bool { return c == '.' || c == ':' })
	if len(parts) == 0 {
		return []string{written}
	}
	return parts
}

// matching keeps the nodes whose qualified names end in some parts: in that very case, if any do.
func (s *Source) matching(nodes []store.Node, parts []string) []store.Node {
	suffix := "." + strings.Join(parts, ".")
	var exact, folded []store.Node
	for _, node := range nodes {
		if node.Class == graph.Block || isWholeFile(node) {
			continue
		}
		if name := "." + strings.ReplaceAll(s.qualified(node), "::", "."); strings.HasSuffix(name, suffix) {
			exact = append(exact, node)
		} else if strings.HasSuffix(strings.ToLower(name), strings.ToLower(suffix)) {
			folded = append(folded, node)
		}
	}
	if len(exact) == 0 {
		exact = folded
	}
	exact = s.wholes(exact)
	slices.SortFunc(exact, func(a, b store.Node) int { return cmp.Or(compareBools(isMinor(a), isMinor(b)), s.byPlace(a, b)) })
	return exact
}

// wholes drops the nodes that another of them stands for: a class's constructors and its further parts.
func (s *Source) wholes(nodes []store.Node) []store.Node {
	present := map[graph.Key]bool{}
	for _, node := range nodes {
		present[node.Key] = true
	}
	return slices.DeleteFunc(nodes, func(node store.Node) bool {
		switch {
		case node.Class == graph.Constructor:
			return present[node.Parent]
		case node.Flags.Has(graph.Partial):
			whole := s.whole(node)
			return whole.Key != node.Key && present[whole.Key]
		}
		return false
	})
}

// findAt returns the symbol with just those lines, or else the innermost around the first.
func (s *Source) findAt(file *store.File, first, last int) []store.Node {
	nodes := s.nodesIn(file)
	if i := slices.IndexFunc(nodes, func(node store.Node) bool {
		return node.Line == first && (node.EndLine == last || last == 0) && !isWholeFile(node) && node.Class != graph.Block
	}); i >= 0 {
		return nodes[i : i+1]
	}
	for _, node := range slices.Backward(nodes) {
		if node.Line <= first && first <= node.EndLine && node.Kind != "field" && !isWholeFile(node) {
			return []store.Node{node}
		}
	}
	return nil
}

// relative returns a path as the catalog would have it.
func (s *Source) relative(written string) (string, error) {
	if unquoted, err := strconv.Unquote(written); err == nil {
		written = unquoted
	}
	name := path.Clean(written)
	if filepath.IsLocal(name) {
		return name, nil
	}
	return workspace.Inside(s.Root.Name(), written)
}

// filesNamed returns the file at a path, or else those whose paths end in it.
func (s *Source) filesNamed(name string) []*store.File {
	if file := s.Catalog.ByPath[name]; file != nil {
		return []*store.File{file}
	}
	ending := "/" + name
	return s.filesWhere(func(file *store.File) bool { return strings.HasSuffix(file.Path, ending) })
}

// fileNamed is filesNamed where only one may fit. Its error has a hint, which costs a search of all paths.
func (s *Source) fileNamed(written string) (*store.File, error) {
	name, err := s.relative(written)
	if err != nil {
		return nil, fmt.Errorf("%s is not indexed: %w", written, err)
	}
	switch found := s.filesNamed(name); len(found) {
	case 0:
		return nil, fmt.Errorf("%s is not indexed: name a file below %s that is not ignored%s", written, s.Root.Name(), s.pathHint(name))
	case 1:
		return found[0], nil
	default:
		return nil, fmt.Errorf("%d files end in %s, such as %s and %s; give more of the path", len(found), written, found[0].Path, found[1].Path)
	}
}

// sourceNamed is fileNamed for a file that has symbols.
func (s *Source) sourceNamed(written string) (*store.File, error) {
	file, err := s.fileNamed(written)
	if err != nil {
		return nil, err
	}
	if s.seen[file] = true; !file.HasNodes() {
		return nil, fmt.Errorf("%s is not indexed: %s", file.Path, cmp.Or(file.Skipped, "it is in no language that roleindex parses"))
	}
	return file, nil
}
