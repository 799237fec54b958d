package typescript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/resolve"
)

// maxConfigs bounds a chain of tsconfig files, which may be a cycle.
const maxConfigs = 16

// Open follows a relative path, a tsconfig's mappings, a package's own imports, or the name of a package in the workspace.
func (rules) Open(s *resolve.Session, from resolve.Def, specifier string) resolve.Value {
	dir := path.Dir(from.File.Path)
	if specifier == "." || specifier == ".." || strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../") {
		if extension := path.Ext(specifier); slices.Contains([]string{".css", ".scss", ".json", ".svg", ".png", ".vue", ".svelte"}, extension) {
			return resolve.ModuleOf(probe(s, path.Join(dir, specifier))).Or(resolve.Outside(specifier))
		}
		return resolve.ModuleOf(probe(s, path.Join(dir, specifier)))
	}
	file := mapped(s, s.Above(dir, "tsconfig.json", "jsconfig.json"), specifier)
	if own := s.Above(dir, "package.json"); file == nil && own != nil && strings.HasPrefix(specifier, "#") {
		file = throughTable(s, path.Dir(own.Path), own.Manifest.Table("imports"), specifier)
	}
	if file == nil {
		file = inPackage(s, from.File, specifier)
	}
	return resolve.ModuleOf(file).Or(resolve.Outside(specifier))
}

// probe finds the source that a path means: with an extension added or changed, or its folder's index.
func probe(s *resolve.Session, name string) *resolve.File {
	stem := strings.TrimSuffix(name, ".d.ts")
	if extension := path.Ext(stem); slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}, extension) {
		if file := s.File(name); file != nil && !strings.Contains(extension, "j") {
			return file
		}
		stem = strings.TrimSuffix(strings.TrimSuffix(stem, extension), ".d")
	}
	for _, stem := range []string{stem, path.Join(name, "index")} {
		for _, extension := range []string{".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"} {
			if file := s.File(stem + extension); file != nil {
				return file
			}
		}
	}
	return nil
}

// throughTable follows patterns with one star, the longest match first. A target in a build's output stands for its source.
func throughTable(s *resolve.Session, dir string, table []graph.Setting, specifier string) *resolve.File {
	slices.SortStableFunc(table, func(a, b graph.Setting) int { return strings.Index(b.Name+"*", "*") - strings.Index(a.Name+"*", "*") })
	for _, setting := range table {
		prefix, suffix, hasStar := strings.Cut(setting.Name, "*")
		rest, hasPrefix := strings.CutPrefix(specifier, prefix)
		if rest, hasSuffix := strings.CutSuffix(rest, suffix); hasPrefix && hasSuffix && (hasStar || rest == "") {
			target := path.Clean(strings.Replace(setting.Value, "*", rest, 1))
			if output, below, _ := strings.Cut(target, "/"); slices.Contains([]string{"dist", "build", "lib", "out"}, output) {
				if file := probe(s, path.Join(dir, "src", below)); file != nil {
					return file
				}
			}
			if file := probe(s, path.Join(dir, target)); file != nil {
				return file
			}
		}
	}
	return nil
}

// related returns a config and those that it extends or, in its own folder, refers to. The nearest comes first.
func related(s *resolve.Session, config *resolve.File) []*resolve.File {
	configs := []*resolve.File{config}
	for i := 0; i < len(configs) && i < maxConfigs; i++ {
		for _, setting := range slices.Backward(configs[i].Manifest.Settings) {
			name := path.Join(path.Dir(configs[i].Path), setting.Value)
			if setting.Table == "extends" || setting.Table == "references" && path.Dir(name) == path.Dir(config.Path) {
				if file := cmp.Or(s.File(name), s.File(name+".json")); file != nil {
					configs = append(configs, file)
				}
			}
		}
	}
	return configs
}

func mapped(s *resolve.Session, config *resolve.File, specifier string) *resolve.File {
	if config == nil {
		return nil
	}
	var base, pathsDir string
	var paths []graph.Setting
	for _, file := range related(s, config) {
		if url := file.Manifest.Get("options", "baseUrl"); url != "" && base == "" {
			base = path.Join(path.Dir(file.Path), url)
		}
		if len(paths) == 0 {
			paths, pathsDir = file.Manifest.Table("paths"), path.Dir(file.Path)
		}
	}
	if file := throughTable(s, cmp.Or(base, pathsDir), paths, specifier); file != nil || base == "" {
		return file
	}
	return probe(s, path.Join(base, specifier))
}

func inPackage(s *resolve.Session, from *resolve.File, specifier string) *resolve.File {
	parts := strings.Split(specifier, "/")
	length := 1
	if strings.HasPrefix(specifier, "@") {
		length = min(2, len(parts))
	}
	manifests := s.Shared(packageGroup+path.Join(parts[:length]...), "")
	if len(manifests) == 0 || specifier == "" {
		return nil
	}
	manifest, below := resolve.Nearest(manifests, from.Path).File, path.Join(parts[length:]...)
	dir := path.Dir(manifest.Path)
	if file := throughTable(s, dir, manifest.Manifest.Table("exports"), strings.TrimSuffix("./"+below, "/")); file != nil {
		return file
	}
	return cmp.Or(probe(s, path.Join(dir, "src", cmp.Or(below, "index"))), probe(s, path.Join(dir, cmp.Or(below, "index"))))
}
