package bench

import (
	"encoding/json"
	"fmt"
	"testing"

	"rolekit/e2e/testbed"
)

// milliseconds times commands with hyperfine, in one offline sandbox whose own start is not counted.
func milliseconds(bed *testbed.Bed, commands ...string) (medians []float64) {
	args := append([]string{"hyperfine", "--shell=none", "--style=none", "--warmup=3", "--min-runs=40", "--export-json=timings.json"}, commands...)
	bed.Run("sync")
	bed.Expect(0, bed.Agent(bed.Dir, args...))
	for _, result := range testbed.Decode[struct{ Results []struct{ Median float64 } }](bed.Run("cat timings.json")).Results {
		medians = append(medians, result.Median*1000)
	}
	return medians
}

func registerCommand() string { return testbed.Checkout("bin/rolekit") + " register" }

// The folder is not trusted, so claude starts no server: this is the fastest that it answers.
func BenchmarkRegisterWithNothingToDo(b *testing.B) {
	bed := newBed(b)
	bed.InstallArchitect()
	ms := milliseconds(bed, registerCommand(), registerCommand()+" --agent claude", "claude mcp get roleindex", "claude mcp get fff", "claude mcp get codedb")
	claude := ms[2] + ms[3] + ms[4]
	b.ReportMetric(ms[0], "9-agents-ms")
	b.ReportMetric(ms[1], "1-agent-ms")
	b.ReportMetric(claude, "claude-3-gets-ms")
	b.ReportMetric(claude/ms[0], "9-agents-times-faster")
	b.ReportMetric(claude/ms[1], "1-agent-times-faster")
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
