package summary

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"rolekit/internal/progress"
)

// WriteMarkdown writes the difference for a pull request.
func (d Difference) WriteMarkdown(out io.Writer) {
	if d.Same {
		fmt.Fprintln(out, "No tool, guidance or skill differs.")
		return
	}
	var sections []string
	if len(d.Tools) > 0 {
		sections = append(sections, d.toolTable())
	}
	if d.Guidance != "" {
		sections = append(sections, "### Guidance\n\n"+fenced(d.Guidance))
	}
	if d.Skills != "" {
		sections = append(sections, "### Skills\n\n"+fenced(d.Skills))
	}
	if len(d.Tokens) > 0 {
		sections = append(sections, d.tokenTable())
	}
	fmt.Fprint(out, strings.Join(sections, "\n"))
}

func (d Difference) toolTable() string {
	var table, packages strings.Builder
	table.WriteString("### Tools\n\n| Tool | Before | After | Unpacked size |\n|---|---|---|---|\n")
	count := 0
	for _, tool := range d.Tools {
		after := code(tool.After)
		if tool.Before == tool.After {
			after += ", other files"
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", code(tool.Name), code(tool.Before), after, sizeChange(tool.SizeBefore, tool.SizeAfter))
		for _, change := range tool.Packages {
			count++
			fmt.Fprintf(&packages, "| %s | %s | %s | %s |\n", code(tool.Name), code(change.Name), code(change.Before), code(change.After))
		}
	}
	if count > 0 {
		fmt.Fprintf(&table, "\n<details><summary>Packages that change: %d</summary>\n\n| Tool | Package | Before | After |\n|---|---|---|---|\n%s\n</details>\n", count, &packages)
	}
	return table.String()
}

func (d Difference) tokenTable() string {
	table, total := "### Standing tokens\n\n| | Before | After | Change |\n|---|--:|--:|--:|\n", TokenChange{Name: "**total**"}
	row := func(c TokenChange) {
		table += fmt.Sprintf("| %s | %d | %d | %+d |\n", c.Name, c.Before, c.After, c.After-c.Before)
	}
	for _, change := range d.Tokens {
		if total.Before, total.After = total.Before+change.Before, total.After+change.After; change.Before+change.After > 0 {
			row(change)
		}
	}
	if row(total); !slices.ContainsFunc(d.Tokens, func(c TokenChange) bool { return strings.HasPrefix(c.Name, "mcp ") }) {
		table += "\nNo MCP server's schemas are counted.\n"
	}
	return table
}

func sizeChange(before, after *int64) string {
	if before == nil || after == nil {
		return "not known"
	}
	sign := "+"
	if *after < *before {
		sign = "-"
	}
	return fmt.Sprintf("%s (%s%s)", progress.Size(*after), sign, progress.Size(max(*after-*before, *before-*after)))
}

// code keeps a version's ~, * and | from being read as Markdown.
func code(text string) string {
	if text == "" {
		return "none"
	}
	return "`" + strings.NewReplacer("|", `\|`, "`", "'", "\n", " ").Replace(text) + "`"
}

// fenced uses a longer fence than any in the text.
func fenced(diff string) string {
	fence := "```"
	for strings.Contains(diff, fence) {
		fence += "`"
	}
	return fence + "diff\n" + diff + fence + "\n"
}
