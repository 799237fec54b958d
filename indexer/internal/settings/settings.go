// Package settings reads roleindex's settings: the user's file, then the workspace's, then the environment.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/workspace"
	"rolekit/internal/suggest"
	"rolekit/internal/textfile"
	"rolekit/internal/tomlspan"
	"rolekit/internal/xdg"
)

const (
	// WorkspaceFile is looked for in the root.
	WorkspaceFile = "roleindex.toml"
	// NoModel is the Model that turns search by meaning off.
	NoModel     = "none"
	schema      = 1
	maxFileSize = 1 << 20
)

// Settings are all optional.
type Settings struct {
	WriteDebounceMS  int
	RenameSimilarity float64
	FollowSymlinks   bool
	MaxOutputTokens  int
	RRFK             int
	Weights          Weights
	MaxResults       int
	MaxFileSize      int
	BatchSize        int
	PrefilterK       int
	Guarded
	// Ignored says where the workspace's file has tried to change what is Guarded.
	Ignored []string
}

// Guarded are the settings that decide what runs, for how long, and what an agent is shown of it. They are the user's alone.
type Guarded struct {
	SafeMode, RunsCompilers            bool
	CompilerSeconds, CompilerMegabytes int
	Model, Runtime                     string
	MaxTokens                          int
	Saving                             Saving
}

// Saving is about spending fewer tokens.
type Saving struct {
	// IsOn has the server offer memory and recall, tag its reads, and keep the ledger.
	IsOn bool
	// HoldoutPercent is the share of conversations in which nothing is shortened.
	HoldoutPercent int
	// Filters is a role's folder of them, and GuidanceTokens what its guidance costs.
	Filters        string
	GuidanceTokens int
	StoreMegabytes int
	MemoryTokens   int
}

// Weights are those of the rankings that a search fuses, and of its boosts. 0 turns one off.
type Weights struct{ Name, Words, Meaning, Public, References float64 }

// Default returns the settings of a user who has set none.
func Default() Settings {
	return Settings{
		WriteDebounceMS: 2000, RenameSimilarity: 0.80, MaxOutputTokens: 16384, RRFK: 60, MaxResults: 50, MaxFileSize: 524288, BatchSize: 64, PrefilterK: 100,
		Weights: Weights{Name: 1, Words: 1, Meaning: 1, Public: 0.03, References: 0.015},
		Guarded: Guarded{SafeMode: true, RunsCompilers: true, CompilerSeconds: 600, CompilerMegabytes: 4096, MaxTokens: 128, Saving: Saving{StoreMegabytes: 1024, MemoryTokens: 250}},
	}
}

// setter takes a value as it is written in the environment.
type setter func(text string) error

func (s *Settings) setters() map[string]setter {
	return map[string]setter{
		"schema":                               number(new(int), schema, schema),
		"indexing.write_debounce_ms":           number(&s.WriteDebounceMS, 0, 3_600_000),
		"indexing.rename_similarity_threshold": number(&s.RenameSimilarity, 0, 1),
		"indexing.follow_symlinks":             boolean(&s.FollowSymlinks),
		"retrieval.max_output_tokens":          number(&s.MaxOutputTokens, 100, 1_000_000),
		"retrieval.rrf_k":                      number(&s.RRFK, 1, 10_000),
		"mcp.max_results":                      number(&s.MaxResults, 1, 100_000),
		"mcp.max_file_size":                    number(&s.MaxFileSize, 1, 32<<20),
		"retrieval.name_weight":                number(&s.Weights.Name, 0, 100),
		"retrieval.words_weight":               number(&s.Weights.Words, 0, 100),
		"retrieval.meaning_weight":             number(&s.Weights.Meaning, 0, 100),
		"retrieval.public_boost":               number(&s.Weights.Public, 0, 100),
		"retrieval.reference_boost":            number(&s.Weights.References, 0, 100),
		"indexing.safe_mode":                   boolean(&s.SafeMode),
		"compilers.enabled":                    boolean(&s.RunsCompilers),
		"compilers.timeout_seconds":            number(&s.CompilerSeconds, 1, 86_400),
		"compilers.max_memory_mb":              number(&s.CompilerMegabytes, 1, 1<<20),
		"embedding.model_name":                 text(&s.Model),
		"embedding.runtime":                    text(&s.Runtime),
		"embedding.max_tokens":                 number(&s.MaxTokens, 8, 512),
		"embedding.batch_size":                 number(&s.BatchSize, 1, 65_536),
		"embedding.prefilter_k":                number(&s.PrefilterK, 1, 1_000_000),
		"saving.enabled":                       boolean(&s.Saving.IsOn),
		"saving.holdout_percent":               number(&s.Saving.HoldoutPercent, 0, 100),
		"saving.filters":                       text(&s.Saving.Filters),
		"saving.guidance_tokens":               number(&s.Saving.GuidanceTokens, 0, 1_000_000),
		"saving.store_mb":                      number(&s.Saving.StoreMegabytes, 1, 1<<20),
		"saving.memory_tokens":                 number(&s.Saving.MemoryTokens, 0, 100_000),
		"embedding.dimensionality":             number(new(int), 1, 65_536), // the model decides it
	}
}

func text(into *string) setter {
	return func(text string) error {
		*into = text
		return nil
	}
}

func number[Number int | float64](into *Number, lowest, highest Number) setter {
	return func(text string) error {
		parsed, err := strconv.ParseFloat(text, 64)
		if value := Number(parsed); err == nil && float64(value) == parsed && value >= lowest && value <= highest {
			*into = value
			return nil
		}
		return fmt.Errorf("should be a number from %v to %v", lowest, highest)
	}
}

func boolean(into *bool) setter {
	return func(text string) (err error) {
		if *into, err = strconv.ParseBool(text); err != nil {
			return errors.New("should be true or false")
		}
		return nil
	}
}

// Load returns the settings for a workspace, or for "" the user's alone.
func Load(root string) (Settings, error) {
	s := Default()
	setters := s.setters()
	var err error
	if dir, missing := xdg.Config("roleindex"); missing == nil {
		name, afterEach := filepath.Join(dir, "config.toml"), func(string, textfile.Position) {}
		if root != "" && workspace.Holds(root, name) {
			afterEach = s.guard()
		}
		err = loadFile(name, setters, afterEach)
	}
	if err == nil && root != "" {
		err = loadFile(filepath.Join(root, WorkspaceFile), setters, s.guard())
	}
	if err != nil {
		return s, err
	}
	for _, key := range slices.Sorted(maps.Keys(setters)) {
		variable := "ROLEINDEX_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
		if text := strings.TrimSpace(os.Getenv(variable)); text != "" {
			if err := setters[key](text); err != nil {
				return s, fmt.Errorf("%s=%s: it %w", variable, text, err)
			}
		}
	}
	return s, nil
}

// guard returns what undoes a key of the workspace's file, unless that only has less run.
func (s *Settings) guard() func(key string, at textfile.Position) {
	allowed := s.Guarded
	return func(key string, at textfile.Position) {
		allowed.SafeMode, allowed.RunsCompilers = allowed.SafeMode || s.SafeMode, allowed.RunsCompilers && s.RunsCompilers
		if s.Guarded != allowed {
			s.Guarded, s.Ignored = allowed, append(s.Ignored, fmt.Sprintf("%s: %s is ignored in a workspace; set it in your own config.toml", at, key))
		}
	}
}

func loadFile(name string, setters map[string]setter, afterEach func(key string, at textfile.Position)) error {
	content, err := textfile.Read(name, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	text := textfile.Clean(content)
	document, err := tomlspan.Parse(name, text)
	if err != nil {
		return err
	}
	tomlspan.Walk(document.Spans, func(span tomlspan.Span) {
		key := strings.ToLower(strings.Join(span.Path, "."))
		if at := textfile.PositionAt(name, text, span.KeyStarts[0]); err != nil || span.IsHeader || span.IsInline {
			return
		} else if setters[key] == nil {
			err = at.Errorf("unknown key %q%s", key, suggest.Hint(key, slices.Sorted(maps.Keys(setters))))
		} else if problem := setters[key](written(document, span.Path)); problem != nil {
			err = at.Errorf("%s %w", key, problem)
		} else {
			afterEach(key, at)
		}
	})
	return err
}

func written(document *tomlspan.Document, path []string) string {
	table := document.Values
	for _, key := range path[:len(path)-1] {
		table, _ = table[key].(map[string]any)
	}
	return fmt.Sprint(table[path[len(path)-1]])
}
