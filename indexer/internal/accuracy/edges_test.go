package accuracy

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/settings"
)

// BenchmarkEdges grades calls, implementations and dead code against each project's SCIP index.
func BenchmarkEdges(b *testing.B) {
	eachProject(b, func(b *testing.B, p project) {
		t, configured := readTruth(b, p), settings.Default()
		configured.Model, configured.CompilerSeconds = settings.NoModel, 1800
		index := open(b, p.path("code"), b.TempDir(), configured)
		report(b, "syntax", func(b *testing.B) map[string]float64 { return t.grade(ours(b, index)) })
		report(b, "syntax-dead", func(b *testing.B) map[string]float64 {
			return t.gradeDead(ask(b, index, (*query.Source).Dead, query.Request{Limit: 100_000, IsUnbounded: true}))
		})
		report(b, "codegraph", func(b *testing.B) map[string]float64 { return t.grade(codegraph(b, p)) })
		report(b, "rg", func(b *testing.B) map[string]float64 { return t.gradeWords(wordHits(b, p, t)) })
		report(b, "compiler", func(b *testing.B) map[string]float64 {
			began := time.Now()
			must(b, index.Complete(b.Context()))
			took := time.Since(began)
			for _, compiler := range ask(b, index, (*query.Source).Status, query.Request{}).Compilers {
				if compiler.Language == p.language && compiler.Compiled < compiler.Files {
					b.Fatal(compiler)
				}
			}
			figures := t.grade(ours(b, index))
			maps.Copy(figures, t.gradeDead(ask(b, index, (*query.Source).Dead, query.Request{Limit: 100_000, IsUnbounded: true})))
			figures["s"] = took.Seconds()
			return figures
		})
		report(b, "imported", func(b *testing.B) map[string]float64 {
			imported := open(b, p.path("code"), b.TempDir(), configured)
			result, err := imported.Import(b.Context(), p.path("index.scip"))
			must(b, err)
			figures := t.grade(ours(b, imported))
			figures["stale"] = float64(len(result.Stale))
			return figures
		})
	})
}

// find returns the compiler's definitions of a tool's symbol. A class stands for its constructors too.
func (t *truth) find(s symbol) (found []definition) {
	names := []string{s.name}
	if s.class == s.name {
		names = append(names, "constructor")
	}
	for line := s.first; line <= s.last; line++ {
		for _, name := range names {
			if d := (definition{place{s.path, line}, name}); t.symbols[d] != "" || name == "impl" && t.byLine[d.place] != nil && line == s.first {
				found = append(found, d)
			}
		}
	}
	return found
}

// siteOf returns the line that has the name of a call.
func (t *truth) siteOf(c call) (_ place, isJudged bool) {
	const longestChain = 12
	lines := t.files[c.from.path]
	for at := c.from; at.line > 0 && at.line <= min(c.from.line+longestChain, len(lines)); at.line++ {
		if t.named[definition{at, c.to.name}] || t.named[definition{at, c.to.class}] {
			return at, true
		} else if strings.Contains(lines[at.line-1], c.to.name) || !c.mayBeEarly {
			break
		}
	}
	return c.from, false
}

type tally struct{ right, wrong, unjudged, found, wanted int }

func (t tally) into(figures map[string]float64, name string) {
	figures[name], figures[name+"-unjudged"] = float64(t.wanted), float64(t.unjudged)
	figures[name+"-precision"], figures[name+"-recall"] = percent(t.right, t.right+t.wrong), percent(t.found, t.wanted)
}

func (t *truth) grade(c claims) map[string]float64 {
	figures := map[string]float64{}
	t.gradeCalls(c.calls).into(figures, "calls")
	t.gradeSupertypes(c.supertypes).into(figures, "impls")
	return figures
}

// gradeCalls does not judge a call that the compiler has no answer for. Nor does it judge
// one of a function that the compiler's build leaves out, if the tool has the right one too.
func (t *truth) gradeCalls(calls []call) (result tally) {
	isFound, isRightAt, isSeen := map[link]bool{}, map[definition]bool{}, map[call]bool{}
	var doubtful []call
	for _, c := range calls {
		site, isJudged := t.siteOf(c)
		if c.from = site; isSeen[c] {
			continue
		}
		isSeen[c] = true
		right := slices.DeleteFunc(t.find(c.to), func(d definition) bool { return !t.uses[link{site, d}] })
		for _, d := range right {
			isFound[link{site, d}], isRightAt[definition{site, c.to.name}] = true, true
		}
		switch {
		case len(right) > 0:
			result.right++
		case isJudged:
			doubtful = append(doubtful, c)
		default:
			result.unjudged++
		}
	}
	for _, c := range doubtful {
		if isRightAt[definition{c.from, c.to.name}] && len(t.find(c.to)) == 0 {
			result.unjudged++
		} else {
			result.wrong++
			explain("wrong call %v to %v: %s", c.from, c.to, t.text(c.from))
		}
	}
	for _, links := range t.calls {
		if result.wanted++; slices.ContainsFunc(links, func(l link) bool { return isFound[l] }) {
			result.found++
		} else {
			explain("missed call %v: %s", links[0], t.text(links[0].from))
		}
	}
	return result
}

func (t *truth) text(at place) string { return strings.TrimSpace(t.files[at.path][at.line-1]) }

func (t *truth) gradeSupertypes(pairs [][2]symbol) (result tally) {
	claimed := map[definition][]definition{}
	for _, pair := range pairs {
		if own, above := t.find(pair[0]), t.find(pair[1]); len(own) == 0 || len(above) == 0 {
			result.unjudged++
		} else if from, to := t.first(own[0]), t.first(above[0]); t.canInherit(from) && t.canInherit(to) && !slices.Contains(claimed[from], to) {
			claimed[from] = append(claimed[from], to)
		}
	}
	closeOver(claimed)
	for from, all := range claimed {
		for _, to := range all {
			if slices.Contains(t.supertypes[from], to) {
				result.right++
			} else {
				result.wrong++
				explain("wrong impl %v of %v: %s", from, to, t.text(from.place))
			}
		}
	}
	for from, all := range t.supertypes {
		for _, to := range all {
			if result.wanted++; slices.Contains(claimed[from], to) {
				result.found++
			} else {
				explain("missed impl %v of %v: %s", from, to, t.text(from.place))
			}
		}
	}
	return result
}

// gradeWords takes each line with a function's name for a call of it, and each with a supertype's for an implementation.
func (t *truth) gradeWords(hits map[string][]place) map[string]float64 {
	callers, heirs := map[definition][]place{}, map[definition][]place{}
	for _, links := range t.calls {
		callers[links[0].to] = append(callers[links[0].to], links[0].from)
	}
	for from, all := range t.supertypes {
		for _, to := range all {
			heirs[to] = append(heirs[to], from.place)
		}
	}
	figures := map[string]float64{}
	for name, wanted := range map[string]map[definition][]place{"calls": callers, "impls": heirs} {
		var result tally
		for to, places := range wanted {
			shown := slices.DeleteFunc(slices.Clone(hits[to.name]), func(at place) bool { return at == to.place })
			wrong := len(slices.DeleteFunc(slices.Clone(shown), func(at place) bool { return slices.Contains(places, at) }))
			result.wanted, result.right, result.wrong = result.wanted+len(places), result.right+len(shown)-wrong, result.wrong+wrong
		}
		result.found = result.right
		result.into(figures, name)
	}
	return figures
}

// gradeDead counts the listed symbols that the compiler knows no use of outside themselves.
func (t *truth) gradeDead(dead query.Definitions) map[string]float64 {
	users := map[definition][]place{}
	for use := range t.uses {
		users[use.to] = append(users[use.to], use.from)
	}
	figures := map[string]float64{"dead-unused": 0, "dead-used": 0, "dead-unjudged": 0}
	for _, s := range dead.Symbols {
		known := t.find(symbol{path: s.Path, name: s.Name, first: s.Line, last: s.EndLine})
		isOutside := func(at place) bool { return at.path != s.Path || at.line < s.Line || at.line > s.EndLine }
		switch {
		case len(known) == 0:
			figures["dead-unjudged"]++
		case slices.ContainsFunc(users[known[0]], isOutside) || s.Class.IsCallable() && len(t.supertypes[known[0]]) > 0:
			figures["dead-used"]++
			explain("not dead %v: %v", s, users[known[0]])
		default:
			figures["dead-unused"]++
		}
	}
	return figures
}
