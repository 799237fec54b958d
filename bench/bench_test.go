// Package bench measures rolekit beside its peers, each pair in one run. Run it with `make bench`.
package bench

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"rolekit/e2e/testbed"
)

func newBed(b *testing.B) *testbed.Bed {
	bed := testbed.New(b)
	bed.Must(testbed.Prepare())
	b.ReportMetric(0, "ns/op") // the figures are the named ones
	return bed
}

// cost is what one run of a command took.
type cost struct{ seconds, megabytes float64 }

func measure(bed *testbed.Bed, line string) cost {
	bed.Run("sync") // so that no run pays for the writes of the one before
	cmd, start := bed.Command("bash", "-eo", "pipefail", "-c", line), time.Now()
	bed.Expect(0, cmd)
	return cost{time.Since(start).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

// summarize returns the median time and the highest peak.
func summarize(costs []cost) cost {
	var seconds, megabytes []float64
	for _, c := range costs {
		seconds, megabytes = append(seconds, c.seconds), append(megabytes, c.megabytes)
	}
	slices.Sort(seconds)
	return cost{seconds[len(seconds)/2], slices.Max(megabytes)}
}

func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}
