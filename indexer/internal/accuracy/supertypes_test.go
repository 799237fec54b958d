package accuracy

import (
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scip-code/scip/bindings/go/scip"
	"golang.org/x/tools/go/packages"
)

// Of the SCIP indexers, only that for C# records every implementation. The others' gaps are filled from what they do say.
func (t *truth) addSupertypes(b *testing.B, p project, index *scip.Index, all []occurrence) {
	switch p.language {
	case "csharp":
		t.addRelationships(index)
	case "go":
		t.addGoInterfaces(b, p)
	case "rust":
		t.addRustImpls(all)
	default:
		t.addBases(all, p.language)
	}
	closeOver(t.supertypes)
}

func (t *truth) addSupertype(from definition, supertypes []definition) {
	if len(supertypes) == 0 {
		return
	}
	from, to := t.first(from), t.first(supertypes[0])
	if to != from && t.canInherit(from) && t.canInherit(to) && !slices.Contains(t.supertypes[from], to) {
		t.supertypes[from] = append(t.supertypes[from], to)
	}
}

// canInherit leaves out fields, properties and constructors: compilers differ on whether those override.
func (t *truth) canInherit(d definition) bool {
	symbol := t.symbols[d]
	isType := strings.HasSuffix(symbol, "#") && !strings.Contains(symbol, "impl#")
	return d.name == "impl" || isType || t.isFunction[symbol] && d.name != "constructor" && d.name != "__init__"
}

func (t *truth) addRelationships(index *scip.Index) {
	for _, document := range index.Documents {
		for _, symbol := range document.Symbols {
			for _, related := range symbol.Relationships {
				if own := t.definitions[symbol.Symbol]; len(own) > 0 {
					t.addSupertype(own[0], t.definitions[related.Symbol])
				}
			}
		}
	}
}

// addGoInterfaces has go/types try each type on each interface.
func (t *truth) addGoInterfaces(b *testing.B, p project) {
	root, err := filepath.EvalSymlinks(p.path("code"))
	must(b, err)
	files := token.NewFileSet()
	loaded, err := packages.Load(&packages.Config{Dir: root, Tests: true, Fset: files, Mode: packages.LoadSyntax}, "./...")
	must(b, err)
	definitionOf := func(object types.Object) definition {
		at := files.Position(object.Pos())
		return definition{place{strings.TrimPrefix(at.Filename, root+"/"), at.Line}, object.Name()}
	}
	var named []types.Object
	for _, pkg := range loaded {
		for _, name := range pkg.Types.Scope().Names() {
			if object, ok := pkg.Types.Scope().Lookup(name).(*types.TypeName); ok && !object.IsAlias() {
				named = append(named, object)
			}
		}
	}
	for _, wanted := range named {
		contract, _ := wanted.Type().Underlying().(*types.Interface)
		for _, offered := range named {
			pointer := types.NewPointer(offered.Type())
			if contract == nil || contract.NumMethods() == 0 || !types.Implements(pointer, contract) {
				continue
			}
			t.addSupertype(definitionOf(offered), []definition{definitionOf(wanted)})
			for required := range contract.Methods() {
				if method, way, _ := types.LookupFieldOrMethod(pointer, false, required.Pkg(), required.Name()); len(way) == 1 {
					t.addSupertype(definitionOf(method), []definition{definitionOf(required)})
				}
			}
		}
	}
}

// addRustImpls takes the trait from an impl's header, and its members from their symbols.
func (t *truth) addRustImpls(all []occurrence) {
	header, member := regexp.MustCompile(`^(<.*>)?( for |\s*$)`), regexp.MustCompile(`impl#\[.*\]\[.*\](\w+\(\)\.)$`)
	var trait occurrence
	for _, o := range all {
		opensImpl := strings.HasPrefix(strings.TrimPrefix(strings.TrimSpace(o.before), "unsafe "), "impl") && !strings.Contains(o.before, " for ") && depth(o.before) == 0
		isTrait := slices.ContainsFunc(t.definitionsFor(o), func(d definition) bool { return strings.Contains(t.text(d.place), "trait ") })
		if parts := member.FindStringSubmatch(o.symbol); opensImpl && isTrait && header.MatchString(o.after) {
			trait = o
			t.addSupertype(definition{o.place, "impl"}, t.definitionsFor(o))
		} else if parts != nil && o.isDefinition && trait.path == o.path && strings.Contains(path.Base(o.symbol), trait.name) {
			t.addSupertype(o.definition, t.definitionsFor(occurrence{definition: o.definition, symbol: trait.symbol + parts[1]}))
		}
	}
}

func depth(code string) (open int) {
	for _, c := range strings.NewReplacer("=>", "", "->", "").Replace(code) {
		if strings.ContainsRune("<[({", c) {
			open++
		} else if strings.ContainsRune(">])}", c) {
			open--
		}
	}
	return open
}

// addBases takes the types that the compiler resolves in the header of a class. Members override by name in these languages.
func (t *truth) addBases(all []occurrence, language string) {
	opening, isInList := regexp.MustCompile(`\b(class|interface) $`), func(header string) bool { return depth(header) == 1 && !strings.Contains(header, "=") }
	if language == "typescript" {
		isInList = func(header string) bool { return depth(header) == 0 }
	}
	end, members := regexp.MustCompile(`(:|\{\}?|\.\.\.)\s*(#.*|//.*)?$`), map[definition][]occurrence{}
	for _, o := range all {
		if owner, _, ok := strings.Cut(o.symbol, "#"); ok && o.isDefinition && t.isFunction[o.symbol] && strings.Count(o.symbol, "#") == 1 && len(t.definitions[owner+"#"]) > 0 {
			members[t.definitions[owner+"#"][0]] = append(members[t.definitions[owner+"#"][0]], o)
		}
		if !o.isDefinition || !opening.MatchString(o.before) {
			continue
		}
		for line, header := o.line, ""; line <= len(t.files[o.path]); line++ {
			for _, base := range t.byLine[place{o.path, line}] {
				if !base.isDefinition && strings.HasSuffix(base.symbol, "#") && isInList(header+base.before) {
					t.addSupertype(o.definition, t.definitions[base.symbol])
				}
			}
			if header += t.files[o.path][line-1]; end.MatchString(header) && depth(header) <= 1 {
				break
			}
		}
	}
	closeOver(t.supertypes)
	for owner, own := range members {
		for _, base := range t.supertypes[owner] {
			for _, member := range own {
				if i := slices.IndexFunc(members[base], func(other occurrence) bool { return other.name == member.name }); i >= 0 {
					t.addSupertype(member.definition, []definition{members[base][i].definition})
				}
			}
		}
	}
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
