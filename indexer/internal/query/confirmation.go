package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rolekit/indexer/internal/store"
)

// Confirmation says whether a compiler stands behind an edge.
type Confirmation struct {
	// IsConfirmed says that one gave it, and that its project has not changed since.
	IsConfirmed bool `json:"confirmed"`
	// isDue says that a compiler has worked here, and has yet to see the project as it is now.
	isDue bool
}

func (s *Source) confirmation(e edge) Confirmation {
	if s.Catalog.IsCompiled(e.file) {
		return Confirmation{IsConfirmed: e.IsConfirmed}
	}
	return Confirmation{isDue: s.Catalog.Compilations[e.file.Language].Stamp != "" && s.IsCompilable(e.file)}
}

func (c Confirmation) awaitsCompiler() bool { return c.isDue }

func unconfirmedNote[Item interface{ awaitsCompiler() bool }](items []Item) string {
	count := 0
	for _, item := range items {
		if item.awaitsCompiler() {
			count++
		}
	}
	if count == 0 {
		return ""
	}
	return aside(fmt.Sprintf("%d unconfirmed until the compiler has run again", count))
}

// Compiler is how far a language's compiler has got.
type Compiler struct {
	Language string `json:"language"`
	Program  string `json:"program"`
	// Compiled counts those of the Files that it has seen as their projects are now.
	Compiled int `json:"compiled"`
	Files    int `json:"files"`
	// Trouble says why it gave no answers, or fewer.
	Trouble string `json:"trouble,omitempty"`
}

func (s *Source) compilers() []Compiler {
	return each(slices.Sorted(maps.Keys(s.Catalog.Compilations)), func(language string) Compiler {
		run := s.Catalog.Compilations[language]
		status := Compiler{Language: language, Program: run.Compiler, Trouble: run.Trouble}
		for _, file := range s.Catalog.ByPath {
			if file.Language != language || !s.IsCompilable(file) {
				continue
			}
			if status.Files++; s.Catalog.IsCompiled(file) {
				status.Compiled++
			}
		}
		return status
	})
}

func (c Compiler) String() string {
	text := fmt.Sprintf("%s: %s has confirmed %d of %d files", c.Language, c.Program, c.Compiled, c.Files)
	if c.Trouble != "" {
		text += "; " + c.Trouble
	}
	return text + "\n"
}

// depth tells of the work that goes on behind the index.
func (s Status) depth() (text string) {
	for _, compiler := range s.Compilers {
		text += compiler.String()
	}
	return cmp.Or(text, "no compiler has run; a server or `index --wait` runs them, if compilers.enabled\n") + s.Vectors.String()
}

// Deep is a Status that also tells of the compilers and the vectors in its text.
type Deep struct{ Status }

func (d Deep) String() string { return d.Status.String() + d.depth() }

// IsCompilable reports whether a file is a source that its language's compiler can take.
func (w Workspace) IsCompilable(file *store.File) bool {
	language := w.Languages.Named(file.Language)
	return file.HasNodes() && language != nil && language.IsSource(file.Path) && (file.Project != "" || !language.Compiler.NeedsManifest)
}
