package tokens

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const answerForm = " Change nothing. End with one line: ANSWER: then each place as path:line, and the names of any failing tests."

// BenchmarkLive hands each task to the user's own agent: $AGENT is a shell line that takes the prompt as its last argument.
// It runs as the user has set it up, so a comparison is one run with the role installed and one without.
func BenchmarkLive(b *testing.B) {
	if os.Getenv("AGENT") == "" {
		b.Skip("AGENT names no command")
	}
	total := score{}
	eachJob(newBed(b), func(p project) func(job) {
		return func(j job) {
			cmd := exec.CommandContext(b.Context(), "bash", "-c", os.Getenv("AGENT")+` "$1"`, "agent", j.Prompt+answerForm)
			cmd.Dir, cmd.Env = p.Dir, append(os.Environ(), "PYTHONPATH=src:"+p.Path("../python"))
			printed, err := cmd.Output()
			explain("== %s\n%s%v", j.Prompt, printed, err)
			row := usageIn(string(printed))
			answer := string(printed)[max(strings.LastIndex(string(printed), "ANSWER:"), 0):]
			if row["tasks"], row["right"] = 1, 0; j.IsAnsweredBy(placesIn(answer, `([\w./-]+\.\w+):(\d+)`)) && len(missing(j.failing, answer)) == 0 {
				row["right"] = 1
			}
			for unit, figure := range row {
				total[unit] += figure
			}
			report(b, fmt.Sprintf("%s:%s:%s", j.Project, j.Kind, j.Name()), row)
		}
	})
	report(b, "all", total)
}

// usageIn takes the counts of tokens from the last JSON line that has a usage, as Claude Code and Codex print one.
func usageIn(printed string) score {
	counts := score{}
	for _, line := range regexp.MustCompile(`(?m)^\{.*"usage".*$`).FindAllString(printed, -1) {
		var result struct{ Usage map[string]json.RawMessage }
		_ = json.Unmarshal([]byte(line), &result)
		for unit, written := range result.Usage {
			if figure, err := json.Number(written).Float64(); err == nil {
				counts[unit] = figure
			}
		}
	}
	return counts
}
