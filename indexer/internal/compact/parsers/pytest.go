package parsers

import (
	"regexp"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// pytest keeps of each failure its name, its places, the failing lines and the explanation.
func pytest(in []string, out *lines.Text) bool {
	totals := regexp.MustCompile(`^(=+ )?(\d+ (passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)(, )?|no tests ran)+ in \d+\.\d+s`)
	if !slices.ContainsFunc(in, totals.MatchString) {
		return false
	}
	r := pytestReader{
		out: out, endings: map[string]string{}, isWarned: map[string]bool{}, hasFailures: slices.ContainsFunc(in, isExplanation),
		progress: regexp.MustCompile(`^(\S+\.\w+ )?[.sxXFE]+ *(\[ *\d+%\])?$`), verbose: regexp.MustCompile(`^\S+::.* (PASSED|SKIPPED|XFAIL)\b.*\[ *\d+%\]$`),
		place: regexp.MustCompile(`^\S+:\d+:( |$)`), argument: regexp.MustCompile(`^\w+ += `),
	}
	section := ""
	for i := 0; i < len(in); i++ {
		line := in[i]
		switch title, isTitle := ruled(line, "="); {
		case totals.MatchString(line):
			section = "after"
			out.Pin(strings.Trim(line, "= "))
		case isTitle:
			if section = title; slices.Contains([]string{"test session starts", "FAILURES", "ERRORS", "warnings summary", "short test summary info"}, title) {
				out.Skip(1)
			} else {
				out.Keep("== " + title)
			}
		case section == "FAILURES" || section == "ERRORS":
			end := i + 1
			for end < len(in) && !isPytestHeading(in[end]) && !totals.MatchString(in[end]) {
				end++
			}
			r.addFailure(in[i:end])
			i = end - 1
		default:
			r.add(section, line)
		}
	}
	return true
}

// ruled returns the title in a line such as "=== title ===".
func ruled(line, rule string) (string, bool) {
	title := strings.Trim(line, rule)
	return strings.TrimSpace(title), len(title) < len(line)-1 && strings.HasPrefix(title, " ") && strings.HasSuffix(title, " ") && strings.Trim(title, rule+" ") != ""
}

func isExplanation(line string) bool { return strings.HasPrefix(line, "E ") }

func isPytestHeading(line string) bool {
	_, isSection := ruled(line, "=")
	_, isTest := ruled(line, "_")
	return isSection || isTest
}

type pytestReader struct {
	out                                *lines.Text
	progress, verbose, place, argument *regexp.Regexp
	// endings give the first test that failed in each way.
	endings     map[string]string
	isWarned    map[string]bool
	hasFailures bool
}

func (r *pytestReader) add(section, line string) {
	switch isRunning := section == "" || section == "test session starts"; {
	case isRunning && (r.verbose.MatchString(line) || r.progress.MatchString(line) ||
		startsWith(line, "platform ", "cachedir: ", "rootdir: ", "configfile: ", "testpaths: ", "plugins: ", "collected ", "collecting ... collected")):
		r.out.Skip(1)
	case section == "warnings summary":
		if strings.Contains(line, "Warning: ") && !r.isWarned[line] {
			r.isWarned[line] = true
			r.out.Keep(strings.TrimSpace(line))
		} else {
			r.out.Skip(1)
		}
	case section == "short test summary info" && startsWith(line, "FAILED ", "ERROR "):
		if cut := strings.Index(line, " - "); cut > 0 && r.hasFailures && strings.Count(line[:cut], "[") == strings.Count(line[:cut], "]") {
			line = line[:cut] // the message is above, uncut
		}
		r.out.Pin(line)
	default:
		r.out.Pass(line)
	}
}

func (r *pytestReader) addFailure(block []string) {
	name, hasName := ruled(block[0], "_")
	if hasName {
		r.out.Pin("-- " + name)
		block = block[1:]
	}
	// With no explanation, as for a doctest, what looks like source may be the message.
	body, isCaptured, isExplained := &lines.Text{}, false, slices.ContainsFunc(block, isExplanation)
	for i, line := range block {
		title, isTitle := ruled(line, "-")
		switch {
		case isTitle:
			isCaptured = true
			body.Keep(title + ":")
		case isCaptured:
			body.Pass(line)
		case !isExplained && line != "":
			body.Pin(line)
		case isExplanation(line) && strings.TrimSpace(line) != "E":
			body.Pin("E " + strings.TrimSpace(line[1:]))
		case r.place.MatchString(line):
			body.Pin(strings.TrimSpace(line))
		case strings.HasPrefix(line, ">   "):
			body.Keep("> " + strings.TrimSpace(line[1:]))
		case strings.HasPrefix(line, "    ") && r.place.MatchString(at(block, i-1)):
			body.Keep("> " + strings.TrimSpace(line))
		case strings.HasPrefix(line, "    "), strings.Trim(line, "_ E") == "", r.argument.MatchString(line):
			body.Skip(1)
		default:
			body.Keep(line)
		}
	}
	r.shareEnding(name, body)
	r.out.Append(body)
}

// shareEnding cuts the longest ending that an earlier failure has too, and names that one instead.
func (r *pytestReader) shareEnding(name string, body *lines.Text) {
	const shortest, latestStart = 3, 6
	all := body.Lines
	for start := range min(len(all)-shortest, latestStart) + 1 {
		ending := strings.Join(all[start:], "\n")
		if first, isKnown := r.endings[ending]; isKnown {
			body.Lines = all[:start:start]
			body.Skip(len(all) - start)
			body.Pin("the rest as in " + first)
			return
		}
		r.endings[ending] = name
	}
}
