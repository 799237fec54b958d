package savings

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"rolekit/indexer/internal/settings"
)

func TestSavingsAreNetAndPricedByWhatFollows(t *testing.T) {
	report := Sum([]Event{
		{Kind: Schemas, Shown: 600}, {Kind: Guidance, Shown: 400}, // a server that is not told its conversation
		{Kind: Command, Conversation: "a", Original: 1100, Shown: 100},
		{Kind: Answer, Shown: 5000},
		{Kind: Recall, Conversation: "a", Shown: 1100},
		{Kind: Compaction, Conversation: "a"},
		{Kind: Command, Conversation: "a", Original: 20, Shown: 20},
	})
	const want = 1000*(1.25+0.2) - 1100*1.25 - 1000*(1.25+0.3) - 1000*(1.25+0.1)
	if report.Conversations != 1 || report.Net != -2100 || math.Abs(report.Priced-want) > 1e-6 || !strings.Contains(report.String(), "-2100  -2825") {
		t.Errorf("want %v:\n%s", want, report)
	}
}

func TestTheLedgerCountsOnceAndNoMoreThanAnAgentWouldSee(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	For("p", "a", settings.Saving{}).Record(Command, "x", []byte(strings.Repeat(" word", 100_000)), []byte("one two"))
	for range 2 {
		if events, err := Read(t.Context()); err != nil || len(events) != 1 || events[0].Original != SampleSize/5 || events[0].Shown != 2 {
			t.Fatal(err, events)
		}
	}
	if left := pendingIn(place()[0]); len(left) > 0 {
		t.Errorf("the text is still in %s", left)
	}
}

func TestTheHoldoutIsItsShareAndStable(t *testing.T) {
	heldOut := 0
	for i := range 2000 {
		is := func(project string) bool {
			return For(project, fmt.Sprint(i), settings.Saving{HoldoutPercent: 10}).IsHeldOut()
		}
		if is("a") != is("b") {
			t.Fatal(i)
		} else if is("a") {
			heldOut++
		}
	}
	if heldOut < 160 || heldOut > 240 {
		t.Error(heldOut)
	}
}

func TestTheIntervalHoldsTheTruthNineteenTimesInTwenty(t *testing.T) {
	random, hits := rand.New(rand.NewPCG(1, 1)), 0 //nolint:gosec // it is to repeat
	for range 2000 {
		var events []Event
		for i := range 30 {
			e := Event{Kind: Command, Conversation: fmt.Sprint(i), IsHeldOut: i < 6, Shown: 3000 + int(300*random.NormFloat64())}
			if e.IsHeldOut {
				e.Shown = 5000 + int(900*random.NormFloat64())
			}
			events = append(events, e)
		}
		if found := Sum(events).Holdout.Saving; found.Low <= 2000*1.25 && 2000*1.25 <= found.High {
			hits++
		}
	}
	if hits < 1870 || hits > 1930 {
		t.Errorf("%d of 2000", hits)
	}
}
