package savings

import (
	"maps"
	"time"
)

// A token is written to the prompt cache once, and read from it in each later request. Both are in the price of a plain input token.
const (
	cacheWrite = 1.25
	cacheRead  = 0.1
)

// Price returns what some tokens cost that stay in the context for a number of later requests.
func Price(tokens, laterRequests int) float64 {
	return float64(tokens) * (cacheWrite + cacheRead*float64(laterRequests))
}

// pause ends a conversation that has no id.
const pause = time.Hour

type conversation struct {
	id        string
	isHeldOut bool
	lastAt    int64
	stretches []*stretch
}

// stretch is a part of a conversation with no compaction in it.
type stretch struct {
	standing map[Kind]int
	events   []Event
}

func (c *conversation) current() *stretch { return c.stretches[len(c.stretches)-1] }

// conversationsOf sorts events into conversations. A server is seldom told which one it serves,
// so what has no id goes with the latest conversation of its project.
func conversationsOf(events []Event) (all []*conversation) {
	byID, latest := map[string]*conversation{}, map[string]*conversation{}
	for _, e := range events {
		c, last := byID[e.Conversation], latest[e.Project]
		isRecent := last != nil && time.Duration(e.At-last.lastAt) < pause
		switch {
		case c != nil:
		case e.Kind != Schemas && isRecent && (e.Conversation == "" || last.id == ""):
			c = last
		default:
			c = &conversation{stretches: []*stretch{{standing: map[Kind]int{}}}}
			if all = append(all, c); last != nil && e.Conversation != "" && e.Kind != Schemas { // the server has outlived a conversation
				maps.Copy(c.current().standing, last.current().standing)
			}
		}
		if e.Conversation != "" {
			c.id, c.isHeldOut, byID[e.Conversation] = e.Conversation, e.IsHeldOut, c
		}
		c.lastAt, latest[e.Project] = e.At, c
		c.add(e)
	}
	return all
}

func (c *conversation) add(e Event) {
	if now := c.current(); e.Kind == Compaction || e.Kind == Schemas && len(now.events) > 0 {
		c.stretches = append(c.stretches, &stretch{standing: maps.Clone(now.standing)})
	}
	switch now := c.current(); e.Kind {
	case Compaction:
	case Schemas, Guidance, Memory:
		now.standing[e.Kind] = e.Shown
	default:
		now.events = append(now.events, e)
	}
}

func isCall(e Event) bool { return e.Kind == Command || e.Kind == Recall || e.Kind == Answer }

// each visits the events, the standing ones too, with the requests that came after each. A tool call is taken for one request.
func (c *conversation) each(visit func(e Event, laterRequests int)) {
	for _, s := range c.stretches {
		later := 0
		for i := len(s.events) - 1; i >= 0; i-- {
			if e := s.events[i]; e.Kind == Subagent { // it starts with the same standing tokens
				s.eachStanding(0, visit)
			} else if visit(e, later); isCall(e) {
				later++
			}
		}
		s.eachStanding(later, visit)
	}
}

func (s *stretch) eachStanding(laterRequests int, visit func(Event, int)) {
	for _, kind := range []Kind{Schemas, Guidance, Memory} {
		if count := s.standing[kind]; count > 0 {
			visit(Event{Kind: kind, Shown: count}, laterRequests)
		}
	}
}
