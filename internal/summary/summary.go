// Package summary compares two roles, locks or images by what a reviewer asks about.
package summary

import (
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"
)

// Summary is one side. What a side cannot know stays nil or empty, and is not compared.
type Summary struct {
	Tools            map[string]Tool
	Guidance, Skills string
	Tokens           map[string]int
	// Measure returns the unpacked sizes of those of the named tools that it can have.
	Measure func(names []string) (map[string]int64, error)
}

// Tool is a tool, a step or a base.
type Tool struct {
	Version  string
	Packages map[string]string // name to version
	// Content is a digest of what it is made from, and Files one of the result.
	Content, Files string
	// IsImplied says that only an image has it.
	IsImplied bool
}

// Difference is the result of Compare.
type Difference struct {
	Same  bool         `json:"same"`
	Tools []ToolChange `json:"tools"`
	// Guidance and Skills are unified diffs.
	Guidance string        `json:"guidance"`
	Skills   string        `json:"skills"`
	Tokens   []TokenChange `json:"tokens"`
}

// Change is a version before and after. It is empty on the side that lacks the thing.
type Change struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// ToolChange has no size for a side on which it is not known.
type ToolChange struct {
	Change
	SizeBefore *int64   `json:"size_before,omitempty"`
	SizeAfter  *int64   `json:"size_after,omitempty"`
	Packages   []Change `json:"packages,omitempty"`
}

// TokenChange is one kind of the tokens that every session starts with.
type TokenChange struct {
	Name   string `json:"name"`
	Before int    `json:"before"`
	After  int    `json:"after"`
}

func keysOf[Value any](a, b map[string]Value) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

// Compare measures only the tools that differ.
func Compare(before, after Summary) (Difference, error) {
	difference := Difference{Tools: []ToolChange{}, Tokens: []TokenChange{}}
	var names []string
	for _, name := range keysOf(before.Tools, after.Tools) {
		if change, differs := compareTool(name, before, after); differs {
			difference.Tools, names = append(difference.Tools, change), append(names, name)
		}
	}
	var sizes [2]map[string]int64
	for i, side := range []Summary{before, after} {
		var err error
		if side.Measure != nil && len(names) > 0 {
			if sizes[i], err = side.Measure(names); err != nil {
				return difference, err
			}
		}
	}
	for i, change := range difference.Tools {
		difference.Tools[i].SizeBefore, difference.Tools[i].SizeAfter = sizeOf(sizes[0], change.Name, change.Before), sizeOf(sizes[1], change.Name, change.After)
	}
	if before.Tokens != nil && after.Tokens != nil {
		difference.Guidance = udiff.Unified("before", "after", before.Guidance, after.Guidance)
		if !before.isImage() && !after.isImage() {
			difference.Skills = udiff.Unified("before", "after", before.Skills, after.Skills)
		}
		for _, name := range keysOf(before.Tokens, after.Tokens) {
			difference.Tokens = append(difference.Tokens, TokenChange{name, before.Tokens[name], after.Tokens[name]})
		}
	}
	difference.Same = len(difference.Tools) == 0 && difference.Guidance+difference.Skills == "" && !slices.ContainsFunc(difference.Tokens, func(c TokenChange) bool { return c.Before != c.After })
	return difference, nil
}

func (s Summary) isImage() bool { return s.Tools["rolekit"].IsImplied }
func (s Summary) isLock() bool  { return s.Tokens == nil }

func compareTool(name string, before, after Summary) (change ToolChange, differs bool) {
	old, now := before.Tools[name], after.Tools[name]
	change.Change = Change{name, old.Version, now.Version}
	if old.Packages != nil && now.Packages != nil {
		for _, name := range keysOf(old.Packages, now.Packages) {
			if old.Packages[name] != now.Packages[name] {
				change.Packages = append(change.Packages, Change{name, old.Packages[name], now.Packages[name]})
			}
		}
	}
	switch {
	case before.isImage() && after.isImage():
		return change, old.Files != now.Files
	case old.IsImplied || now.IsImplied:
		return change, false
	}
	return change, old.Version != now.Version || len(change.Packages) > 0 || before.isLock() == after.isLock() && old.Content != now.Content
}

func sizeOf(sizes map[string]int64, name, version string) *int64 {
	if size, isKnown := sizes[name]; isKnown || sizes != nil && version == "" {
		return &size
	}
	return nil
}
