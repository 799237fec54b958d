package rust

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"rolekit/indexer/internal/graph"
)

type dependencies map[string]toml.Primitive

type dependencyTables struct {
	Dependencies dependencies
	Dev          dependencies `toml:"dev-dependencies"`
	Build        dependencies `toml:"build-dependencies"`
}

func crateName(name string) string { return strings.ReplaceAll(name, "-", "_") }

// readCargo keeps a crate's name, its root file, and the dependencies that have a path or another name.
func readCargo(text []byte) (graph.Manifest, error) {
	var cargo struct {
		Package   struct{ Name string }
		Lib       struct{ Name, Path string }
		Workspace dependencyTables
		Target    map[string]dependencyTables
		dependencyTables
	}
	meta, err := toml.Decode(string(text), &cargo)
	manifest := graph.Manifest{Name: crateName(cmp.Or(cargo.Lib.Name, cargo.Package.Name))}
	manifest.Add("lib", "path", cargo.Lib.Path)
	all := []dependencyTables{cargo.dependencyTables, cargo.Workspace}
	for _, target := range slices.Sorted(maps.Keys(cargo.Target)) {
		all = append(all, cargo.Target[target])
	}
	for _, tables := range all {
		for _, table := range []dependencies{tables.Dependencies, tables.Dev, tables.Build} {
			for _, name := range slices.Sorted(maps.Keys(table)) {
				var dependency struct{ Path, Package string }
				if meta.PrimitiveDecode(table[name], &dependency) == nil { // else it is a bare version
					manifest.Add("path", crateName(name), dependency.Path)
					manifest.Add("package", crateName(name), crateName(dependency.Package))
				}
			}
		}
	}
	return manifest, err
}
