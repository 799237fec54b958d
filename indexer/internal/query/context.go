package query

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
	"rolekit/internal/tokens"
)

const (
	defaultBudget  = 2000
	smallestBudget = 50
	// seeds are the best matches, which pass some of their score to their neighbours in the graph.
	seeds = 8
	// candidates bounds the symbols that are considered.
	candidates = 60
)

// Context answers the question of that name.
type Context struct {
	// Excerpts are the source of the best symbols, and Related the next best.
	Excerpts []Excerpt `json:"excerpts"`
	Related  []Symbol  `json:"related"`
	// Tokens is the size of the answer as text.
	Tokens int `json:"tokens"`
	Budget int `json:"budget"`
	// More counts the candidates that there was no room for.
	More int `json:"more"`
	// Hint says why meaning had less say than it could.
	Hint string `json:"hint,omitempty"`
}

func (c Context) String() string {
	text := strings.Join(each(c.Excerpts, Excerpt.String), "")
	for _, symbol := range c.Related {
		text += symbol.String() + "\n"
	}
	if c.More > 0 {
		text += aside(fmt.Sprintf("%d more with a larger budget", c.More))
	}
	return cmp.Or(text, "no code matches that\n") + aside(c.Hint)
}

// Context packs the code that matters most to a task into a budget of tokens.
func (s *Source) Context(request Request) (Context, error) {
	if strings.TrimSpace(request.Subject) == "" {
		return Context{}, errors.New("describe the task in a few words")
	}
	if request.Budget != 0 && request.Budget < smallestBudget {
		return Context{}, fmt.Errorf("a budget of %d tokens is too small; give at least %d", request.Budget, smallestBudget)
	}
	f := s.relevant(request)
	nodes, err := s.narrow(f.ranked(), request)
	if err != nil {
		return Context{}, err
	}
	return s.pack(nodes[:min(len(nodes), candidates)], min(cmp.Or(request.Budget, defaultBudget), s.Settings.MaxOutputTokens), f.note)
}

// relevant scores symbols by the task's words, by the names and paths in it, and by being next to those that score best.
func (s *Source) relevant(request Request) fusion {
	f, written := s.fuse(request), strings.Fields(request.Subject)
	for _, word := range written[:min(len(written), 8*mostTerms)] {
		isQuoted := strings.Contains(word, "`")
		if word = strings.Trim(word, "`'\",.;:!?()"); s.Languages.For(word) != nil {
			if file, err := s.sourceNamed(word); err == nil {
				f.add(0.5, slices.DeleteFunc(s.nodesIn(file), isDetail))
			}
		} else if named, _ := s.find(word); word != "" && len(named) > 0 {
			weight := 0.5 // it may be a word that some symbol happens to have
			if isQuoted || strings.ContainsAny(word, "_.:") || word != strings.ToLower(word) && word != written[0] {
				weight = 3
			}
			f.add(weight/math.Sqrt(float64(len(named))), named[:min(len(named), seeds)])
		}
	}
	best := f.ranked()
	gains := map[graph.Key]float64{}
	for _, seed := range best[:min(len(best), seeds)] {
		uses := each(slices.DeleteFunc(s.edgesFrom(seed), isUnresolved), targetOf)
		for _, neighbours := range [][]graph.Key{uses, each(s.edgesTo(seed.Key, graph.Calls, graph.Overrides), sourceOf)} {
			slices.Sort(neighbours)
			// One of many neighbours says less than one of few.
			if neighbours = slices.Compact(neighbours); len(neighbours) <= candidates {
				for _, key := range neighbours {
					gains[key] += 0.4 * f.score(seed) / math.Sqrt(float64(len(neighbours)))
				}
			}
		}
	}
	for key, gain := range gains {
		f.scores[key] += gain
	}
	return f
}

// pack gives three quarters of the budget to whole sources, and the rest to signatures.
func (s *Source) pack(nodes []store.Node, budget int, hint string) (Context, error) {
	const footer = 12 // tokens
	answer, left := Context{Excerpts: []Excerpt{}, Related: []Symbol{}, Budget: budget}, budget-footer
	counter := tokens.NewCounter()
	fits := func(text fmt.Stringer, room int) bool {
		cost, err := counter.Count(text.String() + "\n")
		if err == nil && cost <= room {
			left -= cost
		}
		return err == nil && cost <= room
	}
	overlaps := func(node store.Node) bool {
		return slices.ContainsFunc(answer.Excerpts, func(e Excerpt) bool {
			return e.Path == s.file(node.File).Path && e.Line <= node.EndLine && node.Line <= e.EndLine
		})
	}
	if hint != "" && fits(remark(hint), budget/20) {
		answer.Hint = hint
	}
	var rest []store.Node
	for i, node := range nodes {
		room := min(left-budget/4, budget/2)
		if isWorthReading := i < candidates/3 && node.EndLine > node.Line && node.EndLine-node.Line < room/2; isWorthReading && !overlaps(node) {
			lines, _ := s.sourceOf(node)
			if source := excerpts(lines); len(source) > 0 && fits(source[0], room) {
				answer.Excerpts = append(answer.Excerpts, source[0])
				continue
			}
		}
		// The very best are named at least, before any lesser source takes their room.
		if i < seeds/2 && !overlaps(node) && fits(s.symbol(node), left) {
			answer.Related = append(answer.Related, s.symbol(node))
		} else {
			rest = append(rest, node)
		}
	}
	for _, node := range rest {
		if !node.Class.HasMembers() && overlaps(node) {
			continue
		}
		if symbol := s.symbol(node); answer.More == 0 && fits(symbol, left) {
			answer.Related = append(answer.Related, symbol)
		} else {
			answer.More++
		}
	}
	var err error
	answer.Tokens, err = counter.Count(answer.String())
	return answer, err
}

type remark string

func (r remark) String() string { return aside(string(r)) }
