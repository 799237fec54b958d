package accuracy

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scip-code/scip/bindings/go/scip"

	"rolekit/indexer/internal/scipfile"
)

type place struct {
	path string
	line int
}

// definition is a symbol in the workspace, by where its name is.
type definition struct {
	place
	name string
}

// link is a call, or says that one definition implements another.
type link struct {
	from place
	to   definition
}

// truth is what a compiler says, read with none of roleindex's extractors.
type truth struct {
	files       map[string][]string
	definitions map[string][]definition // by symbol
	symbols     map[definition]string
	isFunction  map[string]bool
	byLine      map[place][]occurrence
	// named are the names that it has resolved on each line, and uses what those lead to.
	named map[definition]bool
	uses  map[link]bool
	// calls are the uses of a function that an argument list follows. A call of a symbol with several definitions has one link for each.
	calls [][]link
	// supertypes are what each definition implements or overrides, at any remove.
	supertypes map[definition][]definition
}

// occurrence is one with its text, and the rest of its line.
type occurrence struct {
	definition
	symbol        string
	before, after string
	isDefinition  bool
}

func readTruth(b *testing.B, p project) *truth {
	index, err := scipfile.Parse(p.path("index.scip"))
	if err != nil {
		b.Fatal(err)
	}
	t := &truth{
		files: map[string][]string{}, definitions: map[string][]definition{}, symbols: map[definition]string{}, isFunction: map[string]bool{},
		named: map[definition]bool{}, byLine: map[place][]occurrence{}, uses: map[link]bool{}, supertypes: map[definition][]definition{},
	}
	var all []occurrence
	for _, document := range index.Documents {
		if text, err := os.ReadFile(filepath.Join(p.path("code"), document.RelativePath)); err == nil && filepath.IsLocal(document.RelativePath) {
			t.files[document.RelativePath] = strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n")
			all = append(all, t.occurrences(document)...)
		}
	}
	holdsFunction := regexp.MustCompile(`^(: [^=]+)? = (async )?(function\b|<|\([^)]*$|\(.*\)(: .*)? =>|\w+ =>)`)
	for _, o := range all {
		if o.isDefinition && !slices.Contains(t.definitions[o.symbol], o.definition) {
			if t.definitions[o.symbol] = append(t.definitions[o.symbol], o.definition); !t.isFunction[t.symbols[o.definition]] { // a parameter may have its function's name
				t.symbols[o.definition] = o.symbol
			}
			isLocal, isClass := strings.HasPrefix(o.symbol, "local "), strings.HasSuffix(o.symbol, "#")
			t.isFunction[o.symbol] = !isLocal && (strings.HasSuffix(o.symbol, ").") || strings.HasSuffix(o.symbol, "!") || isClass && p.language == "python" ||
				p.language == "typescript" && holdsFunction.MatchString(o.after) || p.language == "go" && strings.TrimSpace(o.before) == "" && strings.HasPrefix(o.after, "("))
		}
	}
	t.addUses(all)
	t.addSupertypes(b, p, index, all)
	return t
}

func (t *truth) occurrences(document *scip.Document) (all []occurrence) {
	unit, lines, word := scipfile.UnitOf(document), t.files[document.RelativePath], regexp.MustCompile(`^#?[\w$]+`)
	offset := func(line string, column int32) int {
		for i, c := range line {
			if column <= 0 {
				return i
			}
			column -= int32(unit(c))
		}
		return len(line)
	}
	for _, found := range document.Occurrences {
		span, _ := found.SourceRange()
		if int(span.Start.Line) >= len(lines) || span.Start == span.End {
			continue
		}
		line := lines[span.Start.Line]
		start := offset(line, span.Start.Character)
		name := word.FindString(line[start:])
		o := occurrence{
			definition: definition{place{document.RelativePath, int(span.Start.Line) + 1}, name}, symbol: found.Symbol,
			before: line[:start], after: line[start+len(name):], isDefinition: scip.SymbolRole_Definition.Matches(found),
		}
		if scip.IsLocalSymbol(o.symbol) {
			o.symbol += " " + o.path
		}
		if name != "" {
			all = append(all, o)
		}
	}
	return all
}

func (t *truth) addUses(all []occurrence) {
	arguments, isCounted := regexp.MustCompile(`^(\?\.|!)?((::)?<.*>|\[[^\]]*\])?\s*\(|^!\s*[\[{]`), map[link]bool{}
	declares := regexp.MustCompile(`\b(fn|def) @|^\s*@\([^()]*\)(: .*)? \{$`) // some indexers take those for uses
	for _, o := range all {
		if t.named[o.definition], t.byLine[o.place] = true, append(t.byLine[o.place], o); o.isDefinition {
			continue
		}
		var links []link
		for _, target := range t.definitionsFor(o) {
			links, t.uses[link{o.place, target}] = append(links, link{o.place, target}), true
		}
		if t.isFunction[o.symbol] && arguments.MatchString(o.after) && !isCounted[links[0]] && !declares.MatchString(o.before+"@"+o.after) {
			t.calls, isCounted[links[0]] = append(t.calls, links), true
		}
	}
}

// definitionsFor prefers those in the same file in Rust, where the crates of tests/ share their symbols.
func (t *truth) definitionsFor(o occurrence) []definition {
	own := slices.DeleteFunc(slices.Clone(t.definitions[o.symbol]), func(d definition) bool { return d.path != o.path })
	if len(own) > 0 && path.Ext(o.path) == ".rs" {
		return own
	}
	return t.definitions[o.symbol]
}

// first returns the definition that stands for all the overloads or parts of a symbol.
func (t *truth) first(d definition) definition {
	if symbol, ok := t.symbols[d]; ok {
		return t.definitionsFor(occurrence{definition: d, symbol: symbol})[0]
	}
	return d
}
