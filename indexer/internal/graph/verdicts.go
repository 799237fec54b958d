package graph

// Verdicts are what a compiler says of one file. What it had no answer for is not among them.
type Verdicts struct {
	// Sites are by the index of a site, and say what it names.
	Sites map[int]Verdict
	// Symbols are by the index of a symbol, and say what it overrides or implements.
	Symbols map[int32]Verdict
}

// Verdict is one answer. That of a site with no Targets, which is not outside, is something with no node: a variable, or generated code.
type Verdict struct {
	Targets   []Target
	IsOutside bool
}

// Target is a symbol that a compiler points at.
type Target struct {
	Path, Name string
	Key        Key
}
