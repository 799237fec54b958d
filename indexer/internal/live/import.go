package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/scipfile"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/verdict"
)

// importStamp is that of a compiler that somebody else has run. Its answers stand until an edit.
const importStamp = "imported"

// Imported says what became of a SCIP index.
type Imported struct {
	Tool  string `json:"tool"`
	Files int    `json:"files"`
	// Stale are the files that have changed since it was made, and were left as they are.
	Stale []string `json:"stale"`
}

func (i Imported) String() string {
	const mostShown = 10
	text := fmt.Sprintf("imported %d files from %s\n", i.Files, i.Tool)
	if len(i.Stale) > 0 {
		text += fmt.Sprintf("left out %d that have changed since: %s\n", len(i.Stale), strings.Join(i.Stale[:min(len(i.Stale), mostShown)], " "))
	}
	return text
}

// Import takes the verdicts in a SCIP file, which is named by its full path.
func (x *Index) Import(ctx context.Context, name string) (Imported, error) {
	var all map[string]*sources
	if err := x.inspect(ctx, func(s *query.Source) error { all = sourcesByLanguage(s); return nil }); err != nil {
		return Imported{}, err
	}
	root, err := os.OpenRoot(x.Root)
	if err != nil {
		return Imported{}, err
	}
	defer root.Close()
	hashes := map[string]int64{}
	for _, own := range all {
		maps.Copy(hashes, own.hashes)
	}
	snapshot := verdict.NewSnapshot(ctx, root, x.languages, hashes)
	defer snapshot.Close()
	index, err := scipfile.Read(name, x.Root, snapshot)
	if err != nil {
		return Imported{}, err
	}

	result := Imported{Tool: cmp.Or(index.Tool, "a SCIP index"), Stale: []string{}}
	for language, own := range all {
		r := &recorder{Index: x, sources: own, language: x.languages.Named(language), run: store.Compilation{Compiler: result.Tool}, stamp: importStamp}
		if err := result.add(ctx, r, index, snapshot); err != nil {
			return result, err
		}
	}
	if slices.Sort(result.Stale); result.Files+len(result.Stale) == 0 {
		return result, fmt.Errorf("%s has none of the sources of %s; put it in the folder that it was made in", name, x.Root)
	}
	return result, nil
}

func (i *Imported) add(ctx context.Context, r *recorder, index *scipfile.Index, snapshot *verdict.Snapshot) error {
	for _, name := range slices.Sorted(maps.Keys(r.epochs)) {
		has, isCurrent := index.Covers(name)
		if !has {
			continue
		}
		document := snapshot.Document(name)
		if document == nil || !isCurrent {
			i.Stale = append(i.Stale, name)
			continue
		}
		verdicts, err := snapshot.Judge(ctx, index, document)
		if err == nil {
			err = r.add(ctx, name, verdicts)
		}
		if i.Files++; err != nil {
			return err
		}
	}
	if r.judged == 0 {
		return nil // it has nothing of this language
	}
	return r.flush(ctx)
}
