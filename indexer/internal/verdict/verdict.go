// Package verdict asks a compiler about each site of a file, and turns the places that it answers with into symbols.
package verdict

import (
	"context"
	"slices"

	"rolekit/indexer/internal/graph"
)

// Oracle is a compiler, or a record of what one has said.
type Oracle interface {
	// Answer returns the places for each question about a document, in their order.
	Answer(ctx context.Context, document *Document, questions []Question) ([][]Place, error)
}

// Question asks for the definition of the name at an offset, or for what the symbol of that name overrides or implements.
type Question struct {
	Offset   int32
	IsUpward bool
}

// Place is a definition. Its Path is one of the workspace, or "".
type Place struct {
	Path string
	Position
	Unit Unit
}

// Judge returns an oracle's verdicts on a document.
func (s *Snapshot) Judge(ctx context.Context, oracle Oracle, document *Document) (graph.Verdicts, error) {
	var questions []Question
	asked := map[Question]int{}
	ask := func(question Question) {
		if _, ok := asked[question]; !ok && question.Offset != graph.Nowhere {
			asked[question], questions = len(questions), append(questions, question)
		}
	}
	for _, site := range document.Sites {
		ask(Question{Offset: site.Offset})
	}
	heirs := s.heirsIn(document)
	for _, i := range heirs {
		ask(Question{Offset: document.Extents[i].Name})
		ask(Question{Offset: document.Extents[i].Name, IsUpward: true})
	}
	answers, err := oracle.Answer(ctx, document, questions)
	if err != nil {
		return graph.Verdicts{}, err
	}
	answer := func(question Question) []Place {
		if i, ok := asked[question]; ok {
			return answers[i]
		}
		return nil
	}

	verdicts := graph.Verdicts{Sites: map[int]graph.Verdict{}, Symbols: map[int32]graph.Verdict{}}
	for i, site := range document.Sites {
		places := answer(Question{Offset: site.Offset})
		if verdict, ok := s.verdictOf(places); ok && len(places) > 0 {
			verdicts.Sites[i] = verdict
		}
	}
	for _, i := range heirs {
		// An empty answer means "nothing" only from a compiler that knows the symbol.
		own, above := answer(Question{Offset: document.Extents[i].Name}), answer(Question{Offset: document.Extents[i].Name, IsUpward: true})
		if verdict, ok := s.verdictOf(above); ok && len(own) > 0 && above != nil {
			verdict.Targets = slices.DeleteFunc(verdict.Targets, func(target graph.Target) bool { return target.Key == document.Symbols[i].Key })
			verdicts.Symbols[i] = verdict
		}
	}
	return verdicts, nil
}

// heirsIn returns the symbols that may override or implement something, and that no site says it of.
func (s *Snapshot) heirsIn(document *Document) (heirs []int32) {
	compiler := s.languages.Named(document.Language).Compiler
	for i, symbol := range document.Symbols {
		kind, outer := document.Details[i].Kind, document.Symbols[symbol.Parent]
		isMember := (symbol.Class == graph.Method || symbol.Class == graph.Property) && kind != "field" && kind != "variant" &&
			(symbol.Owner != nil || outer.Class == graph.Struct || outer.Class == graph.Block && len(outer.Bases) > 0)
		if compiler.Upward != "" && isMember || compiler.HasImplicitInterfaces && symbol.Class == graph.Struct {
			heirs = append(heirs, int32(i))
		}
	}
	return heirs
}

// verdictOf is not ok if a place is in a file that has changed.
func (s *Snapshot) verdictOf(places []Place) (verdict graph.Verdict, ok bool) {
	for _, place := range places {
		if !s.Has(place.Path) {
			verdict.IsOutside = true
			continue
		}
		document := s.Document(place.Path)
		if document == nil {
			return verdict, false
		}
		if i := document.symbolAt(document.OffsetAt(place.Position, place.Unit)); i > 0 {
			if target := (graph.Target{Path: place.Path, Name: document.Symbols[i].Name, Key: document.Symbols[i].Key}); !slices.Contains(verdict.Targets, target) {
				verdict.Targets = append(verdict.Targets, target)
			}
		}
	}
	return verdict, true
}
