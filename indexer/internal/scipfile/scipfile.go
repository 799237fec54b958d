// Package scipfile answers for a compiler, from a SCIP index that one has written.
package scipfile

import (
	"context"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scip-code/scip/bindings/go/scip"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/verdict"
)

// Index is a verdict.Oracle.
type Index struct {
	// Tool names the program that wrote it.
	Tool      string
	documents map[string]*scip.Document
	// definitions and supertypes are by symbol.
	definitions map[string][]verdict.Place
	supertypes  map[string][]string
	stale       map[string]bool
}

// Read reads the index of a workspace, or of a folder in it.
func Read(name, root string, snapshot *verdict.Snapshot) (*Index, error) {
	whole, err := Parse(name)
	if err != nil {
		return nil, err
	}
	x := &Index{
		Tool: whole.GetMetadata().GetToolInfo().GetName(), documents: map[string]*scip.Document{},
		definitions: map[string][]verdict.Place{}, supertypes: map[string][]string{}, stale: map[string]bool{},
	}
	folder := folderOf(whole, name, root, snapshot)
	for _, document := range whole.Documents {
		x.add(path.Join(folder, document.RelativePath), document)
	}
	for name, document := range x.documents {
		if source := snapshot.Document(name); source != nil && !fits(document, source) {
			x.stale[name] = true
		}
	}
	return x, nil
}

// folderOf returns the folder that an index's paths start in: where it was made, where it is, or else the root.
func folderOf(whole *scip.Index, name, root string, snapshot *verdict.Snapshot) string {
	candidates := []string{root, filepath.Dir(name)}
	if made, err := url.Parse(whole.GetMetadata().GetProjectRoot()); err == nil {
		candidates = append(candidates, made.Path)
	}
	best, mostFound := ".", 0
	for _, candidate := range candidates {
		folder, _ := filepath.Rel(root, candidate)
		found := 0
		for _, document := range whole.Documents {
			if snapshot.Has(path.Join(folder, document.RelativePath)) {
				found++
			}
		}
		if found >= mostFound {
			best, mostFound = folder, found
		}
	}
	return best
}

func (x *Index) add(name string, document *scip.Document) {
	if known := x.documents[name]; known != nil { // it is in two builds
		known.Occurrences = append(known.Occurrences, document.Occurrences...)
	} else {
		x.documents[name] = document
	}
	for _, occurrence := range document.Occurrences {
		if span, ok := occurrence.SourceRange(); ok && scip.SymbolRole_Definition.Matches(occurrence) {
			symbol := scoped(name, occurrence.Symbol)
			x.definitions[symbol] = append(x.definitions[symbol], verdict.Place{Path: name, Position: positionOf(span.Start), Unit: UnitOf(document)})
		}
	}
	for _, symbol := range document.Symbols {
		for _, related := range symbol.Relationships {
			if related.IsImplementation {
				x.supertypes[symbol.Symbol] = append(x.supertypes[symbol.Symbol], related.Symbol)
			}
		}
	}
}

func scoped(name, symbol string) string {
	if scip.IsLocalSymbol(symbol) {
		return name + " " + symbol
	}
	return symbol
}

func positionOf(at scip.Position) verdict.Position {
	return verdict.Position{Line: int(at.Line), Column: int(at.Character)}
}

// UnitOf returns how a document counts columns. Indexers that do not say count as their own language does.
func UnitOf(document *scip.Document) verdict.Unit {
	switch extension := path.Ext(document.RelativePath); {
	case document.PositionEncoding == scip.PositionEncoding_UTF32CodeUnitOffsetFromLineStart:
		return func(rune) int { return 1 }
	case document.PositionEncoding == scip.PositionEncoding_UTF8CodeUnitOffsetFromLineStart,
		document.PositionEncoding == scip.PositionEncoding_UnspecifiedPositionEncoding && (extension == ".go" || extension == ".rs"):
		return utf8.RuneLen
	}
	return verdict.UTF16
}

// fits reports whether an index was made from this version of a source. It holds no hashes, so its ranges have to show it.
func fits(document *scip.Document, source *verdict.Document) bool {
	const tolerated = 0.02 // indexers have their odd ranges
	isWordAt := func(offset int32) bool {
		return offset >= 0 && int(offset) < len(source.Text) && (source.Text[offset] == '_' || unicode.In(rune(source.Text[offset]), unicode.Letter, unicode.Digit) && source.Text[offset] < utf8.RuneSelf)
	}
	misfits := 0
	for _, occurrence := range document.Occurrences {
		span, _ := occurrence.SourceRange()
		start, end := source.OffsetAt(positionOf(span.Start), UnitOf(document)), source.OffsetAt(positionOf(span.End), UnitOf(document))
		// rust-analyzer takes the blanks around an operator for uses of it.
		if span.IsSingleLine() && span.End.Character-span.Start.Character > 1 && (start == graph.Nowhere || end <= start || strings.TrimSpace(source.Text[start:end]) != source.Text[start:end] ||
			isWordAt(start-1) && isWordAt(start) || isWordAt(end-1) && isWordAt(end)) {
			misfits++
		}
	}
	return float64(misfits) <= tolerated*float64(len(document.Occurrences))
}

// Covers reports whether the index has a file, and whether that is the version on disk.
func (x *Index) Covers(name string) (has, isCurrent bool) {
	return x.documents[name] != nil, !x.stale[name]
}

// Answer looks the questions up.
func (x *Index) Answer(_ context.Context, source *verdict.Document, questions []verdict.Question) ([][]verdict.Place, error) {
	document, symbols := x.documents[source.Path], map[int32][]string{}
	for _, occurrence := range document.Occurrences {
		if span, ok := occurrence.SourceRange(); ok && span.Start != span.End && occurrence.Symbol != "" {
			offset := source.OffsetAt(positionOf(span.Start), UnitOf(document))
			symbols[offset] = append(symbols[offset], scoped(source.Path, occurrence.Symbol))
		}
	}
	answers := make([][]verdict.Place, len(questions))
	for i, question := range questions {
		for _, symbol := range symbols[question.Offset] {
			if question.IsUpward {
				answers[i] = append(answers[i], x.placesOf(source.Path, x.supertypes[symbol]...)...)
			} else {
				answers[i] = append(answers[i], x.placesOf(source.Path, symbol)...)
			}
		}
	}
	return answers, nil
}

// placesOf takes a symbol with no definition to be outside the workspace, and leaves out those in files that have changed.
func (x *Index) placesOf(from string, symbols ...string) (places []verdict.Place) {
	for _, symbol := range symbols {
		if len(x.definitions[symbol]) == 0 {
			places = append(places, verdict.Place{})
		}
		// rust-analyzer gives the crates in tests/ the same symbols, so a definition in the same file wins.
		isNear := slices.ContainsFunc(x.definitions[symbol], func(place verdict.Place) bool { return place.Path == from })
		for _, place := range x.definitions[symbol] {
			if !x.stale[place.Path] && (!isNear || place.Path == from) {
				places = append(places, place)
			}
		}
	}
	return places
}
