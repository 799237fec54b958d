// Package compact shortens what a command prints: by the command, then by the content, and last by a budget of lines.
package compact

import (
	"bytes"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/filters"
	"rolekit/indexer/internal/compact/lines"
	"rolekit/indexer/internal/compact/parsers"
	"rolekit/indexer/internal/compact/shapes"
)

// kind decides an output's budget.
type kind int

const (
	shell kind = iota // nothing is known of it
	read              // the text of files
	grep              // matches or paths
	other             // what a parser or a filter has left
)

func (k kind) budget() (head, tail int) {
	switch k {
	case shell:
		return 50, 30
	case read:
		return 200, 100
	case grep:
		return 80, 40
	default:
		return 100, 50
	}
}

// Plan is how one command's output is shortened.
type Plan struct {
	// Name is that of its parser or filter, or else "read", "grep" or "shell".
	Name      string
	program   string
	kind      kind
	steps     []lines.Step
	isListing bool
}

// For returns the plan for a command. A filter that is not built in comes before a parser.
func For(words []string, all []filters.Filter) Plan {
	c := commandOf(words)
	i := slices.IndexFunc(all, func(f filters.Filter) bool { return c.fits(f.Commands, f.Unless) })
	showsFile := c.is("git show") && slices.ContainsFunc(c[1:], func(word string) bool { return strings.Contains(word, ":") && word[0] != '-' })
	for _, p := range parsers.All() {
		if c.fits(p.Commands, p.Unless) && !showsFile && (i < 0 || all[i].IsBuiltIn()) {
			return Plan{Name: p.Name, program: c[0], steps: p.Steps, isListing: p.IsListing}
		}
	}
	switch {
	case i >= 0 && all[i].RunsOthers:
		return Plan{Name: all[i].Name, steps: append([]lines.Step{all[i].Step}, parsers.ByContent()...)}
	case i >= 0:
		return Plan{Name: all[i].Name, steps: []lines.Step{all[i].Step}}
	case showsFile, c.fits([]string{"cat", "head", "tail", "nl", "sed", "bat", "git blame", "git cat-file"}, []string{"-f", "-F", "--follow"}):
		return Plan{Name: "read", program: c[0], kind: read, isListing: true}
	case c.fits([]string{"rg", "grep", "egrep", "ag", "git grep", "git ls-files", "find", "fd", "fdfind", "ls", "tree"}, nil):
		return Plan{Name: "grep", program: c[0], kind: grep, isListing: true}
	}
	return Plan{Name: "shell", steps: parsers.ByContent()}
}

// IsKnown reports whether the command is one that ends by itself, as far as its words show.
func (p Plan) IsKnown() bool { return p.Name != "shell" }

// Clean takes out of a line what is for a terminal. What may be a file's own bytes stays.
func (p Plan) Clean(line []byte) []byte {
	switch {
	case p.kind == read:
		return line
	case p.isListing:
		return lines.WithoutEscapes(line)
	}
	return lines.AsSeen(line)
}

// Shorten returns a short form of some output, and how many lines it lacks without saying so.
func (p Plan) Shorten(output []byte, hasFailed bool) (short string, dropped int) {
	text := lines.Split(string(output))
	for i, line := range text.Lines {
		text.Lines[i] = string(p.Clean([]byte(line)))
	}
	if p.kind == shell {
		text, p = p.parse(text, hasFailed)
	}
	budget := p.budget(text, hasFailed || p.kind != other)
	for _, line := range text.Lines {
		budget.Add([]byte(line))
	}
	if short = budget.Finish(); p.kind == grep { // after the cut, which would part lines from their heading
		if grouped := lines.Split(short); grouped.Apply(shapes.ByFile) || grouped.Apply(shapes.ByFolder) {
			short = grouped.String()
		}
	}
	return short, text.Dropped
}

// parse returns the plan with the budget that suits what it found.
func (p Plan) parse(original *lines.Text, hasFailed bool) (*lines.Text, Plan) {
	text, isParsed := new(*original), false
	for _, step := range p.steps {
		isParsed = text.Apply(step) || isParsed
	}
	explains := func(line string) bool { return text.IsPinned(line) || lines.IsTrouble(line) || lines.IsPlace(line) }
	if hasFailed && !slices.ContainsFunc(text.Lines, explains) { // the cause may be among what was left out
		text, isParsed = original, false
	}
	switch {
	case text.Apply(shapes.Diff):
		isOnlyDiff := text.IsPinned(text.Lines[0]) && !isParsed && !hasFailed
		p.kind, p.isListing = read, p.isListing || isOnlyDiff
	case text.Apply(shapes.JSON), isParsed:
		p.kind = other
	case p.isListing: // in a format of the user's choice
		p.kind = other
	default:
		text.Apply(shapes.Table)
		text.Apply(shapes.Repeats)
		text.Apply(shapes.Log)
	}
	return text, p
}

// Budget returns the last resort alone, for output that is too large to be parsed.
func (p Plan) Budget() *lines.Budget { return p.budget(&lines.Text{}, true) }

// budget keeps the lines that name a place, unless those can only be warnings.
func (p Plan) budget(text *lines.Text, keepsPlaces bool) *lines.Budget {
	head, tail := p.kind.budget()
	complaints := [][]byte{[]byte(p.program + ": "), []byte("fatal: "), []byte("error: ")}
	return lines.NewBudget(head, tail, func(line []byte) lines.Importance {
		switch {
		case text.IsPinned(string(line)):
			return lines.Pinned
		case p.isListing && slices.ContainsFunc(complaints, func(start []byte) bool { return bytes.HasPrefix(line, start) }):
			return lines.Pinned
		case p.isListing:
			return lines.Ordinary
		case lines.IsTrouble(line), keepsPlaces && lines.IsPlace(line):
			return lines.Trouble
		}
		return lines.Ordinary
	})
}
