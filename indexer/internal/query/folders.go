package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rolekit/indexer/internal/pathmatch"
)

// Listing answers List.
type Listing struct {
	Entries []Entry `json:"entries"`
	Page
}

// Entry is a file, or a folder and the number of files below it.
type Entry struct {
	Path  string `json:"path"`
	Files int    `json:"files,omitempty"`
}

// List gives what is in a folder, to a depth, without what is ignored.
func (s *Source) List(request Request) (Listing, error) {
	folder, err := s.relative(cmp.Or(request.Subject, "."))
	if err != nil {
		return Listing{}, err
	}
	start, files := len(folder)+1, map[string]int{}
	if folder == "." {
		start = 0
	}
	for name := range s.Catalog.ByPath {
		if folder != "." && !strings.HasPrefix(name, folder+"/") {
			continue
		}
		for at, depth := start, 0; depth < request.depth(); depth++ {
			slash := strings.IndexByte(name[at:], '/')
			if slash < 0 {
				files[name] = 0
				break
			}
			at += slash + 1
			files[name[:at]]++
		}
	}
	if len(files) == 0 && folder != "." {
		return Listing{}, fmt.Errorf("%s is not a folder with indexed files", request.Subject)
	}
	names, page := paginate(s, slices.Sorted(maps.Keys(files)), request.Cursor, outlineLines)
	return Listing{each(names, func(name string) Entry { return Entry{name, files[name]} }), page}, nil
}

// Tree is List, to a depth of 3 by default.
func (s *Source) Tree(request Request) (Listing, error) {
	request.Depth = cmp.Or(request.Depth, 3)
	return s.List(request)
}

func (l Listing) String() string {
	var text strings.Builder
	for _, entry := range l.Entries {
		if text.WriteString(printable(entry.Path)); entry.Files > 0 {
			fmt.Fprint(&text, " ", entry.Files)
		}
		text.WriteByte('\n')
	}
	return cmp.Or(text.String(), "no files\n") + l.footer()
}

// FindFiles finds paths by parts of their names, or by a glob. Typos are forgiven when nothing matches as it is written.
func (s *Source) FindFiles(request Request) (Listing, error) {
	place, err := s.relative(request.Path)
	matches := s.pathsLike(request.Subject, place)
	if len(matches) > 1 {
		heat := s.heat()
		for i, match := range matches {
			matches[i].score += 15 * heat(match.path)
		}
		slices.SortStableFunc(matches, func(a, b pathMatch) int { return cmp.Compare(b.score, a.score) })
	}
	matches, page := paginate(s, matches, request.Cursor, results)
	return Listing{each(matches, func(match pathMatch) Entry { return Entry{Path: s.shownPath(s.Catalog.ByPath[match.path].ID)} }), page}, err
}

type pathMatch struct {
	path  string
	score float64
}

func (s *Source) pathsLike(written, place string) (matches []pathMatch) {
	wanted := pathmatch.Parse(written)
	for _, mayGuess := range []bool{false, true} {
		for name := range s.Catalog.ByPath {
			if score := wanted.Score(name, mayGuess); score > 0 && pathmatch.Within(name, place) {
				matches = append(matches, pathMatch{name, float64(score)})
			}
		}
		if len(matches) > 0 {
			break
		}
	}
	slices.SortFunc(matches, func(a, b pathMatch) int {
		return cmp.Or(cmp.Compare(b.score, a.score), len(a.path)-len(b.path), strings.Compare(a.path, b.path))
	})
	return matches
}

func (s *Source) pathHint(written string) string {
	if matches := s.pathsLike(written, ""); len(matches) > 0 && matches[0].score >= pathmatch.Typo {
		return fmt.Sprintf("; did you mean %s?", printable(matches[0].path))
	}
	return ""
}
