package bench

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"rolekit/roles"
)

const build = "exec rolekit build role --without fff,codedb -o image"

// plainBuild unpacks the same downloads on all cores, drops the same files, and compresses what is left.
// It checks no digest and writes no manifest.
const plainBuild = `mkdir plain; cp $(command -v rolekit roleindex) plain/
xargs -P "$(nproc)" -L 1 sh -c 'file=cache/rolekit/sha256/$1; case $0 in
	*.deb) bsdtar -xOf $file "data.tar*" | bsdtar -xPf - -C plain --exclude "usr/src/rustc-*/compiler" --exclude "./usr/src/rustc-*/src" \
		--exclude "usr/share/doc" --exclude "usr/share/man" --exclude "usr/share/locale" --exclude "usr/share/info";;
	*.conda) mkdir plain/$$; bsdtar -xOf $file "pkg-*" | bsdtar -xf - -C plain/$$;;
	*) mkdir plain/$$; bsdtar -xf $file -C plain/$$ --exclude package/sg;;
esac' <downloads
tar -cf - plain | pigz -%d >plain.tar.gz`

func BenchmarkBuild(b *testing.B) {
	bed := newBed(b)
	bed.Run("rolekit init role --from the-architect; " + build)
	lock, err := roles.ReadLockFile(bed.Path("role/rolekit.lock"))
	bed.Must(err)
	platform := roles.Host()
	pins := lock.Base.Files[platform]
	for name, entry := range lock.Tools {
		if name != "fff" && name != "codedb" {
			pins = append(pins, entry.Files[platform]...)
		}
	}
	var downloads []string
	for _, pin := range pins {
		if line := pin.File + " " + pin.SHA256; !slices.Contains(downloads, line) {
			downloads = append(downloads, line)
		}
	}
	bed.Write("downloads", strings.Join(downloads, "\n"))

	var first, again, fastest, usual []cost
	for round := range 3 {
		bed.Run("rm -r image cache/rolekit/packs-* cache/rolekit/layers-*")
		first = append(first, measure(bed, build+" --offline"))
		for edit := range 3 {
			bed.Write("role/guidance.md", fmt.Sprintf("Rule %d.%d", round, edit))
			again = append(again, measure(bed, build+" --offline"))
		}
		for level, costs := range map[int]*[]cost{1: &fastest, 6: &usual} {
			*costs = append(*costs, measure(bed, fmt.Sprintf(plainBuild, level)))
			info, err := os.Stat(bed.Path("plain.tar.gz"))
			bed.Must(err)
			b.ReportMetric(float64(info.Size())/1e6, fmt.Sprintf("plain-pigz%d-MB", level))
			bed.Run("rm -r plain plain.tar.gz")
		}
	}
	seconds := summarize(first).seconds
	b.ReportMetric(seconds, "first-s")
	b.ReportMetric(summarize(first).megabytes, "first-peak-MB")
	b.ReportMetric(summarize(again).seconds, "rebuild-s")
	b.ReportMetric(100*summarize(again).seconds/seconds, "rebuild-%")
	b.ReportMetric(summarize(fastest).seconds, "plain-pigz1-s")
	b.ReportMetric(summarize(usual).seconds, "plain-pigz6-s")
	b.ReportMetric(seconds/summarize(fastest).seconds, "first/plain-pigz1")
	b.ReportMetric(seconds/summarize(usual).seconds, "first/plain-pigz6")
	b.ReportMetric(measure(bed, "exec rolekit verify role --image image").megabytes, "verify-peak-MB")
}

// Memory must not follow an image's bytes. It does follow the number of its files.
func BenchmarkPeakMemory(b *testing.B) {
	for name, fill := range map[string]string{
		"4GB-in-one-file": "head -c 4000000000 /dev/urandom >data",
		"200000-files":    "mkdir -p usr/share/some-library/src; seq 200000 | split -l 1 -a 6 - usr/share/some-library/src/module_",
	} {
		b.Run(name, func(b *testing.B) {
			bed := newBed(b)
			bed.Role("image.base = 'scratch'\ntools.big = { source = 'path:big.tar', bin = [] }")
			bed.Run("mkdir big; (cd big; " + fill + "); tar -cf role/big.tar big; rm -r big")
			b.ReportMetric(measure(bed, "exec rolekit build role -o image").megabytes, "build-peak-MB")
			b.ReportMetric(measure(bed, "exec rolekit verify role --image image").megabytes, "verify-peak-MB")
		})
	}
}
