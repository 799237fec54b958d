package parsers

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

func isTestCount(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "running ") && (strings.HasSuffix(line, " tests") || line == "running 1 test") || strings.HasPrefix(line, "Nextest run ID ")
}

func isSuite(line string) bool {
	return startsWith(line, "     Running ", "   Doc-tests ")
}

// libtest keeps the failures of cargo test and nextest, and counts what passed.
func libtest(in []string, out *lines.Text) bool {
	if !slices.ContainsFunc(in, func(line string) bool { return isTestCount(line) || isSuite(line) && strings.Contains(line, "/deps/") }) {
		return false
	}
	r := testReader{
		out: out, isNamed: map[string]bool{},
		isNextest: slices.ContainsFunc(in, func(line string) bool { return strings.HasPrefix(line, " Nextest run ID ") }),
		result:    regexp.MustCompile(`^test (.+) \.\.\. (ignored.*|FAILED)$`),
		verdict:   regexp.MustCompile(`^(?:TRY \d+ )?([A-Z][A-Z+-]+) \[[^\]]*\] (?:\([ \d/─]+\) )?(.*)$`),
		passed:    regexp.MustCompile(`^test result: ok\. (\d+) passed; 0 failed; (\d+) ignored; 0 measured; (\d+) filtered`),
		dots:      regexp.MustCompile(`^[.i]+( \d+/\d+)?$`), frame: regexp.MustCompile(`^\d+: +\S`),
	}
	for i := 0; i < len(in); i++ {
		if line := strings.TrimSpace(in[i]); r.isInTrace && r.frame.MatchString(line) {
			i += r.addFrame(line, strings.TrimSpace(at(in, i+1)))
		} else if r.isNextest {
			r.add(strings.TrimPrefix(in[i], "    "), line)
		} else {
			r.add(in[i], line)
		}
	}
	if r.nameSuite(); r.suites > 0 {
		out.Keep(fmt.Sprintf("%d suites ok: %d passed; %d ignored; %d filtered out", r.suites, r.counts[0], r.counts[1], r.counts[2]))
	}
	return true
}

type testReader struct {
	out                                  *lines.Text
	result, verdict, passed, dots, frame *regexp.Regexp
	isNextest, isInPanic, isInTrace      bool
	isNamed                              map[string]bool
	// suite is the one that runs. It is named only if it does not pass.
	suite  string
	suites int
	counts [3]int
}

func (r *testReader) nameSuite() {
	if r.suite != "" {
		name, _, _ := strings.Cut(strings.TrimSpace(r.suite), " (")
		r.out.Dropped--
		r.out.Pin(name)
	}
	r.suite = ""
}

func (r *testReader) add(line, trimmed string) {
	if trimmed == "" || startsWith(trimmed, "note: run with `RUST_BACKTRACE", "note: Some details are omitted", "stack backtrace:") {
		// A message may hold an empty line, so only the next heading ends it.
		r.isInTrace = trimmed == "stack backtrace:"
		r.isInPanic = r.isInPanic && trimmed == ""
		r.out.Skip(1)
		return
	}
	wasInPanic := r.isInPanic
	r.isInPanic = false
	switch {
	case isSuite(line):
		r.suite = line
		r.out.Skip(1)
	case r.addResult(trimmed):
	case isTestCount(line), r.dots.MatchString(line), trimmed == "failures:", r.isNamed[trimmed], strings.Trim(trimmed, "─") == "",
		r.isNextest && startsWith(trimmed, "stdout ───", "stderr ───", "output ───", "test result: FAILED", "Starting "):
		r.out.Skip(1)
	case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
		r.nameSuite()
		r.out.Pin("-- " + line[len("---- "):len(line)-len(" stdout ----")])
	case strings.HasPrefix(trimmed, "thread '") && strings.Contains(line, " panicked at "):
		r.isInPanic = true
		thread, place, _ := strings.Cut(trimmed, " panicked at ")
		if name := strings.Split(thread, "'")[1]; !r.isNamed[name] { // or else it is the test's own
			place += " in thread " + name
		}
		r.out.Pin("panicked at " + place)
	case strings.HasPrefix(trimmed, "test result: FAILED"):
		r.out.Pin(strings.Replace(trimmed, " 0 measured;", "", 1))
	case wasInPanic:
		r.isInPanic = true
		r.out.Pin(line)
	default:
		r.out.Keep(line)
	}
}

// addResult takes a line that says how a test or a whole suite went.
func (r *testReader) addResult(line string) bool {
	if strings.HasPrefix(line, "test ") && strings.HasSuffix(line, " ... ok") { // nearly every line, so spared the patterns
		r.out.Skip(1)
	} else if parts := r.passed.FindStringSubmatch(line); parts != nil {
		for i, number := range parts[1:] {
			count, _ := strconv.Atoi(number)
			r.counts[i] += count
		}
		r.suites, r.suite = r.suites+1, ""
		r.out.Skip(1)
	} else if parts := r.result.FindStringSubmatch(line); parts != nil {
		if r.isNamed[parts[1]] = parts[2] == "FAILED"; parts[2] != "FAILED" || r.isNextest {
			r.out.Skip(1)
		} else {
			r.nameSuite()
			r.out.Pin("FAILED " + parts[1])
		}
	} else if parts := r.verdict.FindStringSubmatch(line); parts != nil && r.isNextest {
		if slices.Contains([]string{"PASS", "SKIP", "START"}, parts[1]) {
			r.out.Skip(1)
		} else {
			once(r.out, parts[1]+" "+parts[2])
		}
	} else {
		return false
	}
	return true
}

// addFrame keeps those of a backtrace that are not the standard library's, and returns how many more lines it took.
func (r *testReader) addFrame(frame, next string) int {
	place, hasPlace := strings.CutPrefix(next, "at ")
	_, function, _ := strings.Cut(frame, ": ")
	switch {
	case !hasPlace:
		r.out.Keep(frame)
		return 0
	case holds(place, "/rustc/", "/rustlib/", "/usr/src/rustc-") || strings.HasSuffix(function, "{{closure}}"):
		r.out.Skip(2)
	default:
		r.out.Keep(" " + place + " " + function)
	}
	return 1
}
