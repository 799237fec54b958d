package resolve

import (
	"rolekit/indexer/internal/graph"
)

// Need names one thing that resolution can look at: a name in a file, or in a group.
// Two that collide only cause a file to be resolved again for nothing.
type Need uint32

// The needs that are not for a name.
const (
	needGlobs    = ""
	needPresence = "\x00presence" // of a file with its manifest, or of any share in a group
	needNames    = "\x00names"    // of all a group's shares, or all a file's imports
)

func needOf(place graph.Key, name string) Need { return Need(place.With(name)) }

// Changed adds to a set the needs whose answers differ between two versions of a file. Either may be nil.
func Changed(before, after *graph.File, into map[Need]bool) {
	old, current := offers(before), offers(after)
	for need, digest := range old {
		if current[need] != digest {
			into[need] = true
		}
	}
	for need := range current {
		if _, ok := old[need]; !ok {
			into[need] = true
		}
	}
}

// offers returns a digest of what a file answers to each need. Lines and bodies are in none.
func offers(file *graph.File) map[Need]graph.Key {
	if file == nil {
		return nil
	}
	all, place := map[Need]graph.Key{}, graph.FileKey(file.Path)
	offer := func(place graph.Key, name string, digest graph.Key) {
		need := needOf(place, name)
		all[need] = all[need].Mix(digest)
	}
	d := digester{file: file, known: map[*graph.Expr]graph.Key{}}
	presence := place.With(file.Manifest.Name)
	for _, setting := range file.Manifest.Settings {
		presence = presence.With(setting.Table).With(setting.Name).With(setting.Value)
	}
	symbols := make([]graph.Key, len(file.Symbols))
	symbols[0] = presence
	for i, symbol := range file.Symbols {
		// Whoever finds a symbol may go on to the ones around it, so their digests are part of its own.
		digest := symbols[symbol.Parent].Mix(symbol.Key).With(symbol.Name).Mix(graph.Key(symbol.Flags)<<8 | graph.Key(symbol.Class)).Mix(graph.Key(symbol.Required))
		symbols[i] = d.list(d.list(d.list(d.list(digest, symbol.Type, symbol.Owner), symbol.Bases...), symbol.Generics...), symbol.Params...)
		if offer(place, symbol.Name, symbols[i]); i == 0 {
			offer(place, needPresence, symbols[i])
		}
	}
	for _, imported := range file.Imports {
		digest := d.list(file.Symbols[imported.Scope].Key.Mix(graph.Key(imported.Flags)), imported.Target)
		offer(place, imported.Alias, digest)
		offer(place, needNames, digest)
	}
	for _, share := range file.Shares {
		group := graph.GroupKey(share.Group)
		offer(group, share.Name, symbols[share.Symbol])
		offer(group, needNames, graph.NameKey(share.Name))
		all[needOf(group, needPresence)] = 1
	}
	return all
}

type digester struct {
	file  *graph.File
	known map[*graph.Expr]graph.Key
}

func (d digester) list(digest graph.Key, exprs ...*graph.Expr) graph.Key {
	for _, expr := range exprs {
		digest = digest.Mix(d.expr(expr))
	}
	return digest.Mix(graph.Key(len(exprs)))
}

func (d digester) expr(e *graph.Expr) graph.Key {
	if e == nil {
		return 0
	}
	digest, ok := d.known[e]
	if !ok {
		digest = d.list(d.file.Symbols[e.Scope].Key.With(e.Name).Mix(graph.Key(e.Op)<<8|graph.Key(e.Space)).Mix(d.expr(e.Of)), e.Args...)
		d.known[e] = digest
	}
	return digest
}
