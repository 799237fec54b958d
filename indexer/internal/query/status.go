package query

import (
	"fmt"
	"maps"
	"os"
	"rolekit/indexer/internal/meaning"
	"slices"
	"strings"
)

// Upkeep is how an index is kept, and what was just done to bring it up to date.
type Upkeep struct {
	Path            string
	Parsed, Removed int
	Watcher         fmt.Stringer
	// Unvisited returns the links and folders that were left out, and why.
	Unvisited func() map[string]string
}

// Counts are the sizes of the graph.
type Counts struct {
	Symbols    int `json:"symbols"`
	Calls      int `json:"calls"`
	Unresolved int `json:"unresolved"`
}

// Status describes an index after a refresh.
type Status struct {
	Root    string `json:"root"`
	Files   int    `json:"files"`  // sources and manifests
	Parsed  int    `json:"parsed"` // in this refresh
	Removed int    `json:"removed"`
	Counts
	Edges   int               `json:"edges"`
	Skipped map[string]string `json:"skipped"` // path to reason
	// Compilers are those that have been tried.
	Compilers []Compiler     `json:"compilers"`
	Vectors   meaning.Status `json:"vectors"`
}

// Status counts the files, symbols and edges.
func (s *Source) Status(Request) (Status, error) {
	status := Status{Root: s.Root.Name(), Parsed: s.Upkeep.Parsed, Removed: s.Upkeep.Removed, Skipped: map[string]string{}}
	for _, file := range s.Catalog.ByPath {
		if file.Language == "" {
			continue
		}
		status.Files++
		status.Symbols, status.Edges = status.Symbols+file.Symbols, status.Edges+file.Edges
		status.Calls, status.Unresolved = status.Calls+file.Calls, status.Unresolved+file.Unresolved
		if file.Skipped != "" {
			status.Skipped[file.Path] = file.Skipped
		}
	}
	status.Compilers, status.Vectors = s.compilers(), s.Meaning.Status()
	return status, nil
}

func (s Status) summary() string {
	return fmt.Sprintf("%d files (%d parsed, %d removed), %d symbols, %d calls resolved, %d not\n", s.Files, s.Parsed, s.Removed, s.Symbols, s.Calls, s.Unresolved)
}

func (s Status) String() string {
	const mostShown = 20
	text := s.summary()
	for _, path := range slices.Sorted(maps.Keys(s.Skipped))[:min(len(s.Skipped), mostShown)] {
		text += fmt.Sprintf("skipped %s: %s\n", printable(path), s.Skipped[path])
	}
	if rest := len(s.Skipped) - mostShown; rest > 0 {
		text += aside(fmt.Sprintf("%d more; see health", rest))
	}
	return text
}

// Health is a Status, and every file that was not indexed whole.
type Health struct {
	Status
	Index     string         `json:"index"`
	Bytes     int64          `json:"index_bytes"`
	Lines     int            `json:"lines"`
	Languages map[string]int `json:"languages"` // their files
	Deletions int            `json:"deletions"`
	Changes   string         `json:"changes_found_by"`
	Problems  []Problem      `json:"problems"`
	SafeMode  bool           `json:"safe_mode"`
	// IgnoredSettings are those that a workspace may not make.
	IgnoredSettings []string `json:"ignored_settings"`
	Page
}

// Problem is a file that was skipped, or indexed in part.
type Problem struct {
	Path      string `json:"path"`
	IsSkipped bool   `json:"skipped"`
	Reason    string `json:"reason"`
}

// Health describes the index.
func (s *Source) Health(request Request) (Health, error) {
	status, err := s.Status(request)
	health := Health{Status: status, Index: s.Upkeep.Path, Languages: map[string]int{}, Deletions: s.Store.CountDeletions(), Changes: s.Upkeep.Watcher.String()}
	health.SafeMode, health.IgnoredSettings = s.Settings.SafeMode, append([]string{}, s.Settings.Ignored...)
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(s.Upkeep.Path + suffix); err == nil {
			health.Bytes += info.Size()
		}
	}
	problems := []Problem{}
	for name, reason := range s.Upkeep.Unvisited() {
		problems = append(problems, Problem{name, true, reason})
	}
	for _, file := range s.Catalog.ByPath {
		if file.HasNodes() {
			health.Languages[file.Language]++
			health.Lines += file.Lines
		}
		if reason := file.Skipped + file.Trouble; reason != "" {
			problems = append(problems, Problem{file.Path, file.Skipped != "", reason})
		}
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		if a.IsSkipped != b.IsSkipped {
			return compareBools(b.IsSkipped, a.IsSkipped)
		}
		return strings.Compare(a.Path, b.Path)
	})
	health.Problems, health.Page = paginate(s, problems, request.Cursor, results)
	return health, err
}

func (h Health) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s%s%d lines, %d edges, %d deletions in the journal\n", h.summary(), listCounts("files", h.Languages), h.Lines, h.Edges, h.Deletions)
	fmt.Fprintf(&text, "%s: %.1f MB, for %s; %s\n", h.Index, float64(h.Bytes)/1e6, h.Root, h.Changes)
	if text.WriteString(h.depth()); !h.SafeMode {
		text.WriteString("safe mode is off: compilers may run the workspace's code\n")
	}
	for _, ignored := range h.IgnoredSettings {
		fmt.Fprintln(&text, ignored)
	}
	for _, problem := range h.Problems {
		verdict := "partly indexed"
		if problem.IsSkipped {
			verdict = "skipped"
		}
		fmt.Fprintf(&text, "%s %s: %s\n", verdict, printable(problem.Path), problem.Reason)
	}
	return text.String() + h.footer()
}
