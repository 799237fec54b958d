package bench

import (
	"encoding/json"
	"fmt"
	"testing"

	"rolekit/e2e/testbed"
)

// milliseconds times commands with hyperfine, in an offline sandbox whose own start is not counted.
// They take turns, so that a busy moment on the machine falls on all of them.
func milliseconds(bed *testbed.Bed, commands ...string) (medians []float64) {
	args := append([]string{"hyperfine", "--shell=none", "--style=none", "--warmup=2", "--runs=7", "--export-json=timings.json"}, commands...)
	bed.Run("sync")
	costs := make([][]cost, len(commands))
	for range 9 {
		bed.Expect(0, bed.Agent(bed.Dir, args...))
		for i, result := range testbed.Decode[struct{ Results []struct{ Median float64 } }](bed.Run("cat timings.json")).Results {
			costs[i] = append(costs[i], cost{seconds: result.Median})
		}
	}
	for _, rounds := range costs {
		medians = append(medians, summarize(rounds).seconds*1000)
	}
	return medians
}

func registerCommand() string { return testbed.Checkout("bin/rolekit") + " register" }

// In a folder that the user has trusted, `claude mcp get` also starts the server. Elsewhere it only reads its config.
func BenchmarkRegisterWithNothingToDo(b *testing.B) {
	for _, trusted := range []bool{true, false} {
		b.Run(fmt.Sprint("trusted=", trusted), func(b *testing.B) {
			bed := newBed(b)
			bed.Write("home/.claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": %v}}}`, bed.Dir, trusted))
			bed.InstallArchitect()
			ms := milliseconds(bed, registerCommand(), registerCommand()+" --agent claude", "claude mcp get roleindex", "claude mcp get fff", "claude mcp get codedb")
			claude := ms[2] + ms[3] + ms[4]
			b.ReportMetric(ms[0], "9-agents-ms")
			b.ReportMetric(ms[1], "1-agent-ms")
			b.ReportMetric(claude, "claude-3-gets-ms")
			b.ReportMetric(claude/ms[0], "9-agents-times-faster")
			b.ReportMetric(claude/ms[1], "1-agent-times-faster")
		})
	}
}

func BenchmarkRegisterOnTenMegabytes(b *testing.B) {
	bed := newBed(b)
	type prompt struct {
		Display string         `json:"display"`
		Pasted  map[string]int `json:"pastedContents"`
		Time    int            `json:"timestamp"`
	}
	projects := map[string][]prompt{}
	for i := range 53_000 {
		name := fmt.Sprint("/home/user/project-", i%500)
		projects[name] = append(projects[name], prompt{fmt.Sprintf("Fix the \"flaky\" test %d in src/lib.rs,\nthen run clippy and tell me what changed.", i), map[string]int{}, 1e12 + i})
	}
	config, _ := json.MarshalIndent(map[string]any{"projects": projects}, "", "  ")
	bed.Write("home/.claude.json", string(config))
	bed.InstallArchitect()
	ms := milliseconds(bed, registerCommand(), "jq empty home/.claude.json")
	b.ReportMetric(float64(len(config))/1e6, "config-MB")
	b.ReportMetric(ms[0], "register-ms")
	b.ReportMetric(ms[1], "jq-ms")
	b.ReportMetric(ms[1]/ms[0], "times-faster")
}
