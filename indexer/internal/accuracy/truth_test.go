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
	known       map[definition]bool
	// named are the names that it has resolved on each line, and uses what those lead to.
	named map[definition]bool
	uses  map[link]bool
	// active are the lines with any such name: its build does not leave them out.
	active map[place]bool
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
		files: map[string][]string{}, definitions: map[string][]definition{}, known: map[definition]bool{},
		named: map[definition]bool{}, active: map[place]bool{}, uses: map[link]bool{}, supertypes: map[definition][]definition{},
	}
	var all []occurrence
	for _, document := range index.Documents {
		if text, err := os.ReadFile(filepath.Join(p.path("code"), document.RelativePath)); err == nil && filepath.IsLocal(document.RelativePath) {
			t.files[document.RelativePath] = strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n")
			all = append(all, t.occurrences(document)...)
		}
	}
	isFunction, holdsFunction := map[string]bool{}, regexp.MustCompile(`^(: [^=]+)? = (async )?(function\b|<|\([^)]*$|\(.*\)(: .*)? =>|\w+ =>)`)
	for _, o := range all {
		if o.isDefinition && !slices.Contains(t.definitions[o.symbol], o.definition) {
			t.definitions[o.symbol], t.known[o.definition] = append(t.definitions[o.symbol], o.definition), true
			isLocal, isClass := strings.HasPrefix(o.symbol, "local "), strings.HasSuffix(o.symbol, "#")
			isFunction[o.symbol] = !isLocal && (strings.HasSuffix(o.symbol, ").") || strings.HasSuffix(o.symbol, "!") || isClass && p.language == "python" ||
				p.language == "typescript" && holdsFunction.MatchString(o.after) || p.language == "go" && strings.TrimSpace(o.before) == "" && strings.HasPrefix(o.after, "("))
		}
	}
	t.addUses(all, isFunction)
	t.addSupertypes(index, all, p.language)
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

func (t *truth) addUses(all []occurrence, isFunction map[string]bool) {
	arguments, isCounted := regexp.MustCompile(`^(\?\.|!)?((::)?<.*>|\[[^\]]*\])?\s*\(|^!\s*[\[{]`), map[link]bool{}
	for _, o := range all {
		if t.named[o.definition], t.active[o.place] = true, true; o.isDefinition {
			continue
		}
		var links []link
		for _, target := range t.definitions[o.symbol] {
			links, t.uses[link{o.place, target}] = append(links, link{o.place, target}), true
		}
		if isFunction[o.symbol] && arguments.MatchString(o.after) && !isCounted[links[0]] && !strings.HasSuffix(o.before, "fn ") {
			t.calls, isCounted[links[0]] = append(t.calls, links), true
		}
	}
}

// addSupertypes reads the index's relationships. rust-analyzer writes none, but names the trait in the symbols of an impl's members.
func (t *truth) addSupertypes(index *scip.Index, all []occurrence, language string) {
	add := func(from definition, symbol string) {
		for _, to := range t.definitions[symbol] {
			if to != from && !slices.Contains(t.supertypes[from], to) {
				t.supertypes[from] = append(t.supertypes[from], to)
			}
		}
	}
	for _, document := range index.Documents {
		for _, symbol := range document.Symbols {
			for _, related := range symbol.Relationships {
				if own := t.definitions[symbol.Symbol]; related.IsImplementation && len(own) > 0 {
					add(own[0], related.Symbol)
				}
			}
		}
	}
	header, member := regexp.MustCompile(`^(<.*>)?( for |\s*$)`), regexp.MustCompile(`impl#\[.*\]\[.*\](\w+(\(\)\.|#|\.))$`)
	trait := ""
	for _, o := range all {
		isHeader := language == "rust" && strings.HasSuffix(o.symbol, "#") && strings.Contains(o.before, "impl") && strings.Count(o.before, "<") <= strings.Count(o.before, ">")
		if parts := member.FindStringSubmatch(o.symbol); isHeader && header.MatchString(o.after) && !strings.Contains(o.before, " for ") && !strings.Contains(o.before, "fn ") {
			trait = o.symbol
			add(definition{o.place, "impl"}, trait)
		} else if parts != nil && o.isDefinition && strings.Contains(o.symbol, "["+strings.TrimSuffix(path.Base(trait), "#")) {
			add(o.definition, trait+parts[1])
		}
	}
	closeOver(t.supertypes)
}

// closeOver adds what each of a definition's supertypes has in turn.
func closeOver(supertypes map[definition][]definition) {
	for from := range supertypes {
		for i := 0; i < len(supertypes[from]); i++ {
			for _, further := range supertypes[supertypes[from][i]] {
				if further != from && !slices.Contains(supertypes[from], further) {
					supertypes[from] = append(supertypes[from], further)
				}
			}
		}
	}
}
