package bench

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"rolekit/e2e/testbed"
	"rolekit/internal/tokens"
)

// BenchmarkIndex is on Rust's library: a million lines.
func BenchmarkIndex(b *testing.B) {
	bed := bedWith(b, rustLibrary())
	bed.Run("go -C " + testbed.Checkout() + " build -o \"$PWD/floor\" ./bench/floor; cd code; git init -q; git add .; git -c user.name=a -c user.email=a commit -qm a")
	var floors, firsts, repeats []cost
	for range 5 {
		floors = append(floors, measure(bed, "rg --files -g '*.rs' code | ./floor"))
		bed.Run("rm -rf cache/roleindex")
		firsts = append(firsts, measure(bed, "roleindex index --root code"))
		repeats = append(repeats, measure(bed, "roleindex index --root code"))
	}
	floor, first, repeat := summarize(floors), summarize(firsts), summarize(repeats)
	b.Run("first", func(b *testing.B) {
		report(b, map[string]float64{
			"s": first.seconds, "peak-MB": first.megabytes, "floor-s": floor.seconds, "times-the-floor": first.seconds / floor.seconds,
			"unchanged-ms": 1000 * repeat.seconds, "unchanged-%": 100 * repeat.seconds / first.seconds,
		})
	})
	b.Run("codegraph", func(b *testing.B) {
		bed.Run("cp -r code peer; mkdir -p home")
		peer := measure(bed, fmt.Sprintf(`env -i HOME="$PWD/home" DO_NOT_TRACK=1 PATH=%s:"$PATH" bwrap --dev-bind / / --unshare-net codegraph init --yes peer`, testbed.Checkout(".tools/node_modules/.bin")))
		size, err := strconv.Atoi(strings.Fields(bed.Run("du -sb peer/.codegraph").Stdout)[0])
		bed.Must(err)
		report(b, map[string]float64{"s": peer.seconds, "peak-MB": peer.megabytes, "index-MB": float64(size) / 1e6, "times-ours": peer.seconds / first.seconds})
	})
	server := bed.Connect(bed.Command("roleindex", "serve", "code"))
	b.Run("queries", func(b *testing.B) { queries(b, bed, server) })
	b.Run("literals", func(b *testing.B) { literals(b, bed, server) })
	edits(b, bed, server, first)
	b.Run("memory", func(b *testing.B) {
		figures := map[string]float64{"peak-MB": resident(bed, server, "VmHWM")}
		server.Call("context", "task", "grow a vector's capacity")
		server.Call("graph", "show", "dead")
		server.Call("changes")
		figures["peak-with-whole-graph-MB"] = resident(bed, server, "VmHWM")
		report(b, figures)
	})
	b.Run("memory-after-indexing", func(b *testing.B) {
		bed.Must(server.Close())
		bed.Run("rm -r cache/roleindex")
		builder := bed.Connect(bed.Command("roleindex", "serve", "code"))
		builder.Call("lookup", "name", "Vec")
		time.Sleep(2 * time.Second)
		report(b, map[string]float64{"MB": resident(bed, builder, "VmRSS")})
	})
}

func resident(bed *testbed.Bed, server *testbed.Session, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Server.Process.Pid))
	bed.Must(err)
	kilobytes, err := strconv.ParseFloat(regexp.MustCompile(field + `:\s+(\d+)`).FindStringSubmatch(string(status))[1], 64)
	bed.Must(err)
	return kilobytes * 1024 / 1e6
}

// medianMilliseconds pauses between runs, as an agent does: nothing is hot in the processor's caches.
func medianMilliseconds(runs int, run func()) float64 {
	var costs []cost
	for range runs {
		time.Sleep(20 * time.Millisecond)
		start := time.Now()
		run()
		costs = append(costs, cost{seconds: time.Since(start).Seconds()})
	}
	return 1000 * summarize(costs).seconds
}

func countTokens(bed *testbed.Bed, text string) float64 {
	count, err := tokens.Count(text)
	bed.Must(err)
	return float64(count)
}

// queries reports the means over functions that have from a few to hundreds of callers.
func queries(b *testing.B, bed *testbed.Bed, server *testbed.Session) {
	names := []string{"handle_alloc_error", "Vec::push", "String::from_utf8_lossy", "BTreeMap::split_off", "Layout::from_size_align", "Path::strip_prefix", "core::mem::replace"}
	figures := map[string]float64{}
	for _, name := range names {
		add := func(unit string, figure float64) { figures[unit] += figure / float64(len(names)) }
		file, _, _ := strings.Cut(server.Call("lookup", "name", name).Says("!no such").Stdout, ":")
		var answer string
		add("rg-ms", medianMilliseconds(11, func() {
			answer = bed.Expect(0, bed.Command("rg", "-nw", name[strings.LastIndexByte(name, ':')+1:], "code")).Stdout
		}))
		add("rg-tokens", countTokens(bed, answer))
		for tool, argument := range map[string][]string{"lookup": {"name", name}, "outline": {"file", file}, "callers": {"name", name}} {
			add(tool+"-ms", medianMilliseconds(11, func() { answer = server.Call(tool, argument...).Says("!ambiguous").Stdout }))
			add(tool+"-tokens", countTokens(bed, answer))
		}
		add("file-tokens", countTokens(bed, bed.Read("code/"+file)))
	}
	for _, tool := range []string{"lookup", "outline", "callers"} {
		figures[tool+"-times-faster"] = figures["rg-ms"] / figures[tool+"-ms"]
	}
	report(b, figures)
}

func literals(b *testing.B, bed *testbed.Bed, server *testbed.Session) {
	texts := []string{"capacity overflow", "attempt to join into collection", "RUST_MIN_STACK", "fn split_at_spare_mut", "memory allocation of"}
	places := func(output string) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`(?m)^[^:\n]+:\d+`).FindAllString(strings.ReplaceAll(output, "code/", ""), -1)))
	}
	var ours, theirs float64
	for _, text := range texts {
		var got, want string
		theirs += medianMilliseconds(11, func() { want = bed.Expect(0, bed.Command("rg", "-nF", text, "code")).Stdout })
		ours += medianMilliseconds(11, func() { got = server.Call("search", "query", text, "in", "text").Stdout })
		if !slices.Equal(places(got), places(want)) {
			b.Fatalf("rg found\n%s\nand roleindex\n%s", want, got)
		}
	}
	report(b, map[string]float64{"ms": ours / float64(len(texts)), "rg-ms": theirs / float64(len(texts)), "times-faster": theirs / ours})
}

// edits times a write and the answer that shows it. Each adds a function with a call, in files from a usual size to the largest that much else uses.
func edits(b *testing.B, bed *testbed.Bed, server *testbed.Session, first cost) {
	for i, file := range []string{"std/src/sync/barrier.rs", "std/src/io/cursor.rs", "std/src/path.rs", "alloc/src/vec/mod.rs", "core/src/option.rs"} {
		b.Run("edit/"+file, func(b *testing.B) {
			original, round := bed.Read("code/"+file), 0
			edit := func() {
				round++
				bed.Write("code/"+file, fmt.Sprintf("%s\nfn probe%d() {}\npub fn added_%d() { probe%[2]d() }\n", original, i, round))
				server.Call("callers", "name", fmt.Sprint("probe", i)).Says(fmt.Sprintf("added_%d\n", round))
			}
			once, again := medianMilliseconds(1, edit), medianMilliseconds(11, edit)
			report(b, map[string]float64{
				"lines": float64(strings.Count(original, "\n")), "once-ms": once, "once-%": once / 10 / first.seconds, "again-ms": again, "again-%": again / 10 / first.seconds,
			})
		})
	}
	// Every file that calls it has to be resolved again.
	b.Run("edit/rename-Option-unwrap", func(b *testing.B) {
		const file = "code/core/src/option.rs"
		ms := medianMilliseconds(1, func() {
			bed.Write(file, strings.Replace(bed.Read(file), "fn unwrap(", "fn unwrapped(", 1))
			server.Call("lookup", "name", "Option::unwrapped").Says("option.rs")
		})
		report(b, map[string]float64{"ms": ms, "%": ms / 10 / first.seconds})
	})
}
