package shapes

import (
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// Table takes the padding out of aligned columns, and puts a tab between them. An empty cell keeps its place.
func Table(in []string, out *lines.Text) bool {
	const fewestRows, fewestColumns = 4, 3
	cuts := columnStarts(in)
	if len(in) < fewestRows || len(cuts) < fewestColumns {
		return false
	}
	for _, line := range in {
		var cells []string
		for i, start := range cuts {
			end := len(line)
			if i+1 < len(cuts) {
				end = min(cuts[i+1], end)
			}
			cells = append(cells, strings.TrimSpace(line[min(start, end):end]))
		}
		row := strings.TrimRight(strings.Join(cells, "\t"), "\t")
		if strings.Contains(line, "\t") || !slices.Equal(strings.Fields(row), strings.Fields(line)) {
			return false
		}
		out.Keep(row)
	}
	return size(out.Lines) < size(in)
}

// columnStarts returns where a word of the first line follows a stretch that is blank in every line, or nil if none is padded.
func columnStarts(in []string) []int {
	header := in[0]
	isFilled := make([]bool, len(header))
	for _, line := range in {
		for i := range min(len(line), len(header)) {
			isFilled[i] = isFilled[i] || line[i] != ' '
		}
	}
	cuts := []int{0}
	for i := 1; i < len(header); i++ {
		if last := cuts[len(cuts)-1]; isFilled[i] && !isFilled[i-1] && strings.TrimSpace(header[last:i]) != "" {
			cuts = append(cuts, i)
		}
	}
	if !strings.Contains(strings.TrimSpace(header), "  ") {
		return nil
	}
	return cuts
}
