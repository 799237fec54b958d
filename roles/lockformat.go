package roles

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rolekit/internal/quote"
)

// String returns the lock's file, with one line for each pin so that diffs stay readable.
func (l *Lock) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Written by `rolekit lock`. Commit it beside %s.\nschema = %d\n", manifestName, schema)
	if l.Base.Source != "" {
		l.Base.format(&out, "base")
	}
	for _, name := range slices.Sorted(maps.Keys(l.Tools)) {
		l.Tools[name].format(&out, "tools."+quote.TOMLKey(name))
	}
	return out.String()
}

func (e Entry) format(out *strings.Builder, table string) {
	fmt.Fprintf(out, "\n[%s]\n", table)
	for _, line := range assignments("source", e.Source, "version", e.Version, "suite", e.Suite) {
		fmt.Fprintln(out, line)
	}
	if len(e.Packages) > 0 {
		fmt.Fprintf(out, "packages = %s\n", quote.List(e.Packages))
	}
	for _, platform := range slices.Sorted(maps.Keys(e.Assets)) {
		fmt.Fprintf(out, "assets.%s = %s\n", quote.TOMLKey(platform), quote.String(e.Assets[platform]))
	}
	for _, platform := range slices.Sorted(maps.Keys(e.Files)) {
		fmt.Fprintf(out, "files.%s = [\n", quote.TOMLKey(string(platform)))
		for _, pin := range e.Files[platform] {
			fields := assignments("name", pin.Name, "version", pin.Version, "file", pin.File, "into", pin.Into, "sha256", pin.SHA256)
			fmt.Fprintf(out, "  { %s },\n", strings.Join(fields, ", "))
		}
		fmt.Fprintln(out, "]")
	}
}

// assignments formats pairs of key and value, leaving out the empty values.
func assignments(pairs ...string) []string {
	var lines []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			lines = append(lines, pair[0]+" = "+quote.String(pair[1]))
		}
	}
	return lines
}
