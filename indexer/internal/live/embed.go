package live

import (
	"context"
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/meaning"
	"rolekit/indexer/internal/query"
)

// embedChunk is how many symbols are read, encoded and stored together.
const embedChunk = 512

// embed gives a vector to each symbol that lacks a current one, the most central first.
func embed(ctx context.Context, x *Index, _ string) error {
	writer, err := x.meaning.NewWriter()
	if err != nil {
		return err
	}
	defer writer.Close()
	var due []graph.Key
	err = x.inspect(ctx, func(s *query.Source) (err error) {
		if hashes := s.Store.TextHashes(); s.Store.Err() == nil {
			due, err = writer.Plan(hashes)
		}
		if len(due) > embedChunk {
			s.SortByRank(due)
		}
		return err
	})
	for keys := range slices.Chunk(due, embedChunk) {
		var symbols []meaning.Symbol
		if err == nil {
			err = x.inspect(ctx, func(s *query.Source) error { symbols = s.ToEmbed(keys); return nil })
		}
		if err == nil {
			err = writer.Embed(ctx, symbols)
		}
	}
	return writer.Finish(ctx, err)
}
