// Package verdict asks a compiler about each site of a file, and turns the places that it answers with into symbols.
package verdict

import (
	"context"
	"slices"

	"rolekit/indexer/internal/graph"
)

// Oracle is a compiler, or a record of what one has said.
type Oracle interface {
	// Answer returns the places for each question about a document, in their order. They are nil where it cannot say.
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
	compiler, asked := s.languages.Named(document.Language).Compiler, questions{index: map[Question]int{}}
	sites, heirs := asked.addSites(document, compiler), map[int32][2]int{}
	for _, i := range heirsIn(document, compiler) {
		heirs[i] = [2]int{asked.add(Question{Offset: document.Extents[i].Name}), asked.add(Question{Offset: document.Extents[i].Name, IsUpward: true})}
	}
	answers, err := oracle.Answer(ctx, document, asked.all)
	if err != nil {
		return graph.Verdicts{}, err
	}

	verdicts := graph.Verdicts{Sites: map[int]graph.Verdict{}, Symbols: map[int32]graph.Verdict{}}
	for i, at := range sites {
		if at < 0 || len(answers[at]) == 0 {
			continue
		}
		if verdict, ok := s.verdictOf(answers[at]); ok {
			verdicts.Sites[i] = verdict
		}
	}
	for i, at := range heirs {
		// An empty list means "nothing" only from a compiler that knows the symbol.
		if own, above := at[0], at[1]; own < 0 || len(answers[own]) == 0 || answers[above] == nil {
			continue
		}
		if verdict, ok := s.verdictOf(answers[at[1]]); ok {
			verdict.Targets = slices.DeleteFunc(verdict.Targets, func(target graph.Target) bool { return target.Key == document.Symbols[i].Key })
			verdicts.Symbols[i] = verdict
		}
	}
	return verdicts, nil
}

// verdictOf is not ok if a place is in a file that has changed.
func (s *Snapshot) verdictOf(places []Place) (verdict graph.Verdict, ok bool) {
	for _, place := range places {
		if !s.Has(place.Path) {
			verdict.IsOutside = true
			continue
		}
		document := s.outline(place.Path)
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
