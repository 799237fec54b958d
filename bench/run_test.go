package bench

import (
	"testing"

	"rolekit/e2e/testbed"
)

// BenchmarkRun times a command alone and under `roleindex run` by turns, with a full store.
func BenchmarkRun(b *testing.B) {
	bed := newBed(b)
	bed.Write("cargo", "#!/bin/sh\necho 'running 500 tests'; seq -f 'test module::case_%g ... ok' 500; sleep 1\n")
	bed.Run("for i in $(seq 1000); do roleindex run seq 200; done; roleindex savings; echo '{}' | CLAUDE_ENV_FILE=preamble roleindex hook saving.start")
	b.Run("one-second", func(b *testing.B) {
		lines, costs := map[string]string{"plain": "./cargo test", "run": "roleindex run -- ./cargo test", "shim": bed.Read("preamble") + "./cargo test"}, map[string][]cost{}
		for range 21 {
			for name, line := range lines {
				costs[name] = append(costs[name], measure(bed, line))
			}
		}
		figures, plain := map[string]float64{}, summarize(costs["plain"]).seconds
		for _, name := range []string{"run", "shim"} {
			bed.Expect(0, bed.Command("bash", "-c", lines[name])).Says("more lines]")
			added := summarize(costs[name]).seconds - plain
			figures[name+"-added-ms"], figures[name+"-added-%"] = 1000*added, 100*added/plain
		}
		report(b, figures)
	})
	for name, source := range map[string]string{
		"log":    "seq -f '12:00:00 INFO request %.0f served from the cache in 3 ms' 30000000",
		"errors": "seq -f '12:00:00 ERROR request %.0f was not served by the cache' 30000000",
		"random": "base64 /dev/urandom",
		"binary": "cat /dev/zero",
	} {
		b.Run("gigabyte-"+name, func(b *testing.B) { gigabyte(b, bed, source) })
	}
}

// gigabyte also checks that all of it is either shown or can be recalled.
func gigabyte(b *testing.B, bed *testbed.Bed, source string) {
	bed.Run(source + " | head -c 1000000000 >input")
	bed.Write("job", "#!/bin/sh\ncat input\n")
	plain, ours := measure(bed, "cat input | cat >shown"), measure(bed, "roleindex run -- ./job >shown")
	bed.Run(`cmp -s input shown || $(tail -n 1 shown | grep -o 'roleindex recall.*') | cmp - input`)
	report(b, map[string]float64{"s": ours.seconds, "peak-MB": ours.megabytes, "pipe-s": plain.seconds})
}
