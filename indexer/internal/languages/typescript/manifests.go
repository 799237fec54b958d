package typescript

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"rolekit/indexer/internal/graph"
)

// decode reads JSON with comments and trailing commas.
func decode[Config any](text []byte) (config Config, err error) {
	const maxBrackets = 100_000 // hujson recurses with no limit, so a file that could nest deeper must be plain JSON
	if strings.Count(string(text), "[")+strings.Count(string(text), "{") > maxBrackets {
		err = json.Unmarshal(text, &config)
	} else if text, err = hujson.Standardize(slices.Concat(text, []byte("\n"))); err == nil {
		err = json.Unmarshal(text, &config)
	}
	return config, err
}

// readPackage keeps a package's name and what its subpaths lead to.
func readPackage(text []byte) (graph.Manifest, error) {
	config, err := decode[struct {
		Name, Source, Types, Module string
		Main, Exports, Imports      json.RawMessage
	}](text)
	manifest := graph.Manifest{Name: config.Name}
	manifest.Add("exports", ".", config.Source)
	addTargets(&manifest, "exports", ".", config.Exports, 0)
	addTargets(&manifest, "imports", "", config.Imports, 0)
	manifest.Add("exports", ".", config.Types)
	manifest.Add("exports", ".", config.Module)
	addTargets(&manifest, "exports", ".", config.Main, 0)
	return manifest, err
}

// addTargets flattens a string, a list, or a table of subpaths or conditions.
func addTargets(manifest *graph.Manifest, table, name string, value json.RawMessage, depth int) {
	const maxDepth = 8
	var target string
	var list []json.RawMessage
	var entries map[string]json.RawMessage
	switch {
	case depth > maxDepth:
	case json.Unmarshal(value, &target) == nil:
		manifest.Add(table, name, target)
	case json.Unmarshal(value, &list) == nil:
		for _, item := range list {
			addTargets(manifest, table, name, item, depth+1)
		}
	case json.Unmarshal(value, &entries) == nil:
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if strings.HasPrefix(key, ".") || strings.HasPrefix(key, "#") {
				addTargets(manifest, table, key, entries[key], depth+1)
			} else {
				addTargets(manifest, table, name, entries[key], depth+1)
			}
		}
	}
}

// readConfig keeps a tsconfig's path mappings, and the configs that it extends or refers to.
func readConfig(text []byte) (graph.Manifest, error) {
	config, err := decode[struct {
		Extends         json.RawMessage
		References      []struct{ Path string }
		CompilerOptions struct {
			BaseURL string
			Paths   map[string][]string
		}
	}](text)
	var manifest graph.Manifest
	addTargets(&manifest, "extends", "", config.Extends, 0)
	for _, reference := range config.References {
		manifest.Add("references", "", reference.Path)
	}
	manifest.Add("options", "baseUrl", config.CompilerOptions.BaseURL)
	for _, pattern := range slices.Sorted(maps.Keys(config.CompilerOptions.Paths)) {
		for _, target := range config.CompilerOptions.Paths[pattern] {
			manifest.Add("paths", pattern, target)
		}
	}
	return manifest, err
}
