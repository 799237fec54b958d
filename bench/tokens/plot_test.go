package tokens

import (
	"fmt"
	"strings"

	"rolekit/internal/task"
)

// plot draws the mean tokens of each kind of task. Its last group has the standing tokens too.
func plot(scores map[string]score) string {
	const width, left, barHeight, groupHeight, top, longestBar = 720, 170, 12, 50, 56, 400
	solvers := []struct{ key, label, colour string }{{"rg", "rg and ranged reads", "#8c959f"}, {"codegraph", "codegraph", "#d4a72c"}, {"ours", "roleindex", "#0969da"}}
	kinds := []string{task.Definition, task.Callers, task.Implementations, task.Impact, task.Fault, "all"}
	mean := func(kind, solver string) float64 {
		return max(scores[kind][solver+"-tokens"], scores[kind][solver+"-net-tokens"]) / scores[kind]["tasks"]
	}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n", width, top+groupHeight*len(kinds))
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	svg.WriteString(`<text x="12" y="20" font-size="14" font-weight="bold">Tokens for one task, and how many tasks were answered right (scripted)</text>` + "\n")
	largest := 0.0
	for i, s := range solvers {
		fmt.Fprintf(&svg, `<rect x="%d" y="31" width="10" height="10" fill="%s"/><text x="%d" y="40">%s</text>`+"\n", left+160*i, s.colour, left+160*i+15, s.label)
		for _, kind := range kinds {
			largest = max(largest, mean(kind, s.key))
		}
	}
	for row, kind := range kinds {
		y, label := top+row*groupHeight, kind
		if kind == "all" {
			label = "all, with standing tokens"
		}
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left-8, y+24, label)
		for i, s := range solvers {
			length, barTop := longestBar*mean(kind, s.key)/largest, y+i*(barHeight+2)
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%.0f" height="%d" fill="%s"/><text x="%.0f" y="%d" font-size="11">%.0f, %.0f of %.0f right</text>`+"\n",
				left, barTop, length, barHeight, s.colour, left+length+6, barTop+10, mean(kind, s.key), scores[kind][s.key+"-right"], scores[kind]["tasks"])
		}
	}
	return svg.String() + "</svg>\n"
}
