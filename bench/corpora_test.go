package bench

import (
	"fmt"
	"testing"

	"rolekit/e2e/testbed"
)

// corpus is real code, and a shell line that puts it in the current folder.
type corpus struct{ name, fetch string }

func rustLibrary() corpus {
	return corpus{"rust-library", `micromamba create -qy -p ../fetched/rust --override-channels -c conda-forge --no-deps rust-src=1.96.0
		cp -r ../fetched/rust/lib/rustlib/src/rust/library/. .`}
}

func corpora() []corpus {
	fromNpm := func(name, spec string) corpus {
		return corpus{name, `tar -xzf "../fetched/$(npm pack -s --pack-destination ../fetched ` + spec + `)" --strip-components 1 package/src package/package.json`}
	}
	return []corpus{
		rustLibrary(),
		{"tokio", `cargo init -q --vcs none --lib ../fetched/user; (cd ../fetched/user; cargo add -q tokio@=1.55.0; cargo vendor -q); cp -r ../fetched/user/vendor/tokio/. .`},
		fromNpm("trpc-server", "@trpc/server@11.25.2"),
		fromNpm("rxjs", "rxjs@7.8.2"),
		{"go-src", `cp -r "$(go env GOROOT)/src/." .; chmod -R u+w .`},
		{"django", `pip download -q --no-deps -d ../fetched django==5.2.20; bsdtar -xf ../fetched/*.whl`},
		{"pythonnet", `pip download -q --no-deps --no-binary pythonnet -d ../fetched pythonnet==3.0.5; tar -xzf ../fetched/*.tar.gz --strip-components 1`},
	}
}

// bedWith has a corpus in "code".
func bedWith(b *testing.B, c corpus) *testbed.Bed {
	bed := newBed(b)
	bed.Run("mkdir code fetched; cd code; " + c.fetch)
	return bed
}

type health struct {
	Files, Lines, Symbols, Edges, Calls, Unresolved int
	Bytes                                           int `json:"index_bytes"`
}

// At ten times its size a corpus is ten copies side by side, so that every name is defined ten times over.
func BenchmarkCorpora(b *testing.B) {
	for _, c := range corpora() {
		b.Run(c.name, func(b *testing.B) {
			bed := bedWith(b, c)
			bed.Run("mkdir tenfold; for copy in 0 1 2 3 4 5 6 7 8 9; do cp -rl code tenfold/$copy; done")
			for i, dir := range []string{"code", "tenfold"} {
				b.Run(fmt.Sprint(1+9*i, "x"), func(b *testing.B) {
					first := measure(bed, "roleindex index --root "+dir)
					found := testbed.Decode[health](bed.Run("roleindex health --json --root " + dir))
					report(b, map[string]float64{
						"files": float64(found.Files), "lines": float64(found.Lines), "symbols": float64(found.Symbols), "edges": float64(found.Edges),
						"%-calls-resolved": 100 * float64(found.Calls) / float64(found.Calls+found.Unresolved),
						"s":                first.seconds, "peak-MB": first.megabytes, "index-MB": float64(found.Bytes) / 1e6,
					})
				})
			}
		})
	}
}
