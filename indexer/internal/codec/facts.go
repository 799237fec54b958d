package codec

import (
	"encoding/binary"

	"rolekit/indexer/internal/graph"
)

// Declarations packs what other files can see of one: all but its sites and details.
func Declarations(file *graph.File) []byte {
	w := newWriter(2 * len(file.Symbols))
	w.ints(w.string(file.Path), w.string(file.Language), w.string(file.Manifest.Name))
	w.ints(len(file.Symbols), len(file.Imports), len(file.Shares), len(file.Manifest.Settings))
	for _, s := range file.Symbols {
		w.body = binary.LittleEndian.AppendUint64(w.body, uint64(s.Key))
		w.ints(w.string(s.Name), int(s.Class), int(s.Flags), int(s.Space), int(s.Parent), w.string(s.Overload), w.expr(s.Type), w.expr(s.Owner), int(s.Required))
		w.list(s.Bases)
		w.list(s.Generics)
		w.list(s.Params)
	}
	for _, imported := range file.Imports {
		w.ints(int(imported.Scope), w.string(imported.Alias), w.expr(imported.Target), int(imported.Flags))
	}
	for _, share := range file.Shares {
		w.ints(w.string(share.Group), w.string(share.Name), int(share.Symbol))
	}
	for _, setting := range file.Manifest.Settings {
		w.ints(w.string(setting.Table), w.string(setting.Name), w.string(setting.Value))
	}
	return w.finish()
}

// ReadDeclarations undoes Declarations.
func ReadDeclarations(blob []byte) (*graph.File, error) {
	r, err := open(blob)
	if err != nil {
		return nil, err
	}
	file := &graph.File{Path: r.string(), Language: r.string(), Manifest: graph.Manifest{Name: r.string()}}
	file.Symbols, file.Imports, file.Shares = make([]graph.Symbol, r.int()), make([]graph.Import, r.int()), make([]graph.Share, r.int())
	file.Manifest.Settings = make([]graph.Setting, r.int())
	for i := range file.Symbols {
		file.Symbols[i] = graph.Symbol{
			Key: r.key(), Name: r.string(), Class: graph.Class(r.int()), Flags: graph.Flags(r.int()), Space: graph.Space(r.int()), Parent: int32(r.int()),
			Overload: r.string(), Type: r.expr(), Owner: r.expr(), Required: int32(r.int()), Bases: r.list(), Generics: r.list(), Params: r.list(),
		}
	}
	for i := range file.Imports {
		file.Imports[i] = graph.Import{Scope: int32(r.int()), Alias: r.string(), Target: r.expr(), Flags: graph.Flags(r.int())}
	}
	for i := range file.Shares {
		file.Shares[i] = graph.Share{Group: r.string(), Name: r.string(), Symbol: int32(r.int())}
	}
	for i := range file.Manifest.Settings {
		file.Manifest.Settings[i] = graph.Setting{Table: r.string(), Name: r.string(), Value: r.string()}
	}
	return file, nil
}

// Sites packs a file's sites.
func Sites(sites []graph.Site) []byte {
	w := newWriter(2 * len(sites))
	w.ints(len(sites))
	for _, site := range sites {
		w.ints(int(site.Kind), int(site.From), int(site.Line), w.expr(site.Expr))
	}
	return w.finish()
}

// ReadSites undoes Sites.
func ReadSites(blob []byte) ([]graph.Site, error) {
	r, err := open(blob)
	if err != nil {
		return nil, err
	}
	sites := make([]graph.Site, r.int())
	for i := range sites {
		sites[i] = graph.Site{Kind: graph.EdgeKind(r.int()), From: int32(r.int()), Line: int32(r.int()), Expr: r.expr()}
	}
	return sites, nil
}
