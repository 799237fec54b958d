package savings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"rolekit/internal/tokens"
)

// Report sums a ledger up. A saving is positive, and a cost negative.
type Report struct {
	Tokenizer     string `json:"tokenizer"`
	Conversations int    `json:"conversations"`
	Rows          []Row  `json:"rows"`
	// Net is in tokens, each counted once. Priced is in the price of a plain input token.
	Net     int         `json:"net_tokens"`
	Priced  float64     `json:"net_priced"`
	Holdout *Comparison `json:"holdout,omitempty"`
}

// Row is all events of one kind and name.
type Row struct {
	Kind     Kind    `json:"kind"`
	Name     string  `json:"name,omitempty"`
	Count    int     `json:"count"`
	Original int     `json:"original_tokens"`
	Shown    int     `json:"shown_tokens"`
	Priced   float64 `json:"priced"`
}

// Sum prices some events. roleindex's answers earn nothing: nobody knows what the agent would have read instead.
func Sum(events []Event) Report {
	conversations, rows := conversationsOf(events), map[string]Row{}
	report := Report{Tokenizer: tokens.Encoding, Conversations: len(conversations), Rows: []Row{}, Holdout: compare(conversations)}
	for _, c := range conversations {
		c.each(func(e Event, laterRequests int) {
			if e.Kind == Answer {
				return
			}
			key, priced := string(e.Kind)+" "+e.Name, Price(e.Original-e.Shown, laterRequests)
			row := rows[key]
			rows[key] = Row{e.Kind, e.Name, row.Count + 1, row.Original + e.Original, row.Shown + e.Shown, row.Priced + priced}
			report.Net, report.Priced = report.Net+e.Original-e.Shown, report.Priced+priced
		})
	}
	report.Rows = slices.AppendSeq(report.Rows, maps.Values(rows))
	slices.SortFunc(report.Rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.Priced, a.Priced), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return report
}

func (r Report) String() string {
	if r.Conversations == 0 {
		return "nothing is recorded yet\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tcount\toriginal\tshown\tsaved\tpriced")
	for _, row := range r.Rows {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%+d\t%+.0f\n", cmp.Or(row.Name, string(row.Kind)), row.Count, row.Original, row.Shown, row.Original-row.Shown, row.Priced)
	}
	fmt.Fprintf(table, "net\t\t\t\t%+d\t%+.0f\n", r.Net, r.Priced)
	_ = table.Flush()
	fmt.Fprintf(&text, "Conversations: %d. Tokens are %s's, priced at %v for a cache write and %v for each later read.\n", r.Conversations, r.Tokenizer, cacheWrite, cacheRead)
	if r.Holdout != nil {
		text.WriteString(r.Holdout.String())
	}
	return text.String()
}
