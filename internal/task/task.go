// Package task is the format of the questions that the token benchmark asks, and the check of an answer.
package task

import (
	"slices"
	"strings"
)

// The kinds of task.
const (
	Definition      = "definition"
	Callers         = "callers"
	Implementations = "implementations"
	Impact          = "impact"
	Fault           = "fault"
)

// Span is the lines of one definition.
type Span struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}

// Place is a line that somebody gives as a part of an answer.
type Place struct {
	Path string
	Line int
}

// Holds allows for a path that is written from further up.
func (s Span) Holds(p Place) bool {
	return p.Line >= s.First && p.Line <= s.Last && strings.HasSuffix("/"+p.Path, "/"+s.Path)
}

// Task is a question about a project, with its answer.
type Task struct {
	Project  string `json:"project"`
	Language string `json:"language"`
	Kind     string `json:"kind"`
	Prompt   string `json:"prompt"`
	// Subject is what it is about, and Owner the type that this belongs to.
	Subject Span   `json:"subject"`
	Owner   string `json:"owner,omitempty"`
	Answer  []Span `json:"answer"`
	// Direct is how many of an impact's answers call the subject itself. They come first.
	Direct int `json:"direct,omitempty"`
	// Shared are the names in it that several of the project's functions have.
	Shared []string `json:"shared,omitempty"`
}

// Name is how a person would name the subject.
func (t Task) Name() string { return strings.TrimPrefix(t.Owner+"."+t.Subject.Name, ".") }

// IsAnsweredBy wants a line in each span of the answer, and no others.
func (t Task) IsAnsweredBy(places []Place) bool {
	return !t.HasOthers(places) && !slices.ContainsFunc(t.Answer, func(s Span) bool { return !slices.ContainsFunc(places, s.Holds) })
}

// HasOthers reports whether any place is neither in the answer nor in the subject.
func (t Task) HasOthers(places []Place) bool {
	return slices.ContainsFunc(places, func(p Place) bool {
		return !t.Subject.Holds(p) && !slices.ContainsFunc(t.Answer, func(s Span) bool { return s.Holds(p) })
	})
}
