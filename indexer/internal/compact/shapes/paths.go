package shapes

import (
	"regexp"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// ByFile says each file of some `path:line` results once, above its lines.
func ByFile(in []string, out *lines.Text) bool {
	result := regexp.MustCompile(`^([^\s:]+:)\d+\b`)
	return underHeadings(func(line string) string {
		if parts := result.FindStringSubmatch(line); parts != nil {
			return parts[1]
		}
		return ""
	})(in, out)
}

// ByFolder says each folder of a list of paths once, above its names.
func ByFolder(in []string, out *lines.Text) bool {
	return underHeadings(func(line string) string {
		if strings.Contains(line, ":") || strings.HasSuffix(line, "/") {
			return ""
		}
		return line[:strings.LastIndexByte(line, '/')+1]
	})(in, out)
}

// underHeadings puts what neighbours start with on a line of its own, and the rest of each below it, one blank in.
func underHeadings(prefixOf func(line string) string) lines.Step {
	encode := func(in []string) (grouped []string) {
		heading := ""
		for i, line := range in {
			prefix := prefixOf(line)
			if prefix != heading {
				if heading = ""; prefix != "" && i+1 < len(in) && prefixOf(in[i+1]) == prefix {
					heading, grouped = prefix, append(grouped, prefix)
				}
			}
			if heading != "" {
				line = " " + line[len(heading):]
			}
			grouped = append(grouped, line)
		}
		return grouped
	}
	return lossless(encode, func(grouped []string) (plain []string) {
		heading := ""
		for i, line := range grouped {
			if rest, isBelow := strings.CutPrefix(line, " "); isBelow {
				plain = append(plain, heading+rest)
			} else if heading = line; i+1 == len(grouped) || !strings.HasPrefix(grouped[i+1], " ") {
				plain = append(plain, line)
			}
		}
		return plain
	})
}
