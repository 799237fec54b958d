package parsers

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// Where all tests pass and log no more than fewLogLines, those stay: whoever added them is looking for them.
const fewLogLines = 20

// goTestJSON turns the events of -json back into text, one package after another.
func goTestJSON(in []string, out *lines.Text) (isRecognised bool) {
	var order []string
	texts := map[string][]byte{}
	for _, line := range in {
		var event struct{ Action, Package, Output string }
		if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
			event.Package, event.Output = "", line+"\n"
		} else if isRecognised = true; event.Output == "" {
			out.Skip(1)
			continue
		}
		if texts[event.Package] == nil {
			order = append(order, event.Package)
		}
		texts[event.Package] = append(texts[event.Package], event.Output...)
	}
	for _, name := range order {
		out.Keep(lines.Split(string(texts[name])).Lines...)
	}
	return isRecognised
}

// goTest keeps what failing tests say, and counts the packages that pass.
func goTest(in []string, out *lines.Text) bool {
	ending := regexp.MustCompile(`^(ok  |FAIL|\?   )\t\S+(\t| \[)`)
	if !slices.ContainsFunc(in, ending.MatchString) {
		return false
	}
	p := goPackages{
		out: out, event: regexp.MustCompile(`^=== (RUN|CONT|NAME|PAUSE) +(\S*)$`),
		result: regexp.MustCompile(`^ *--- (PASS|SKIP|FAIL): (\S+) \(`), log: regexp.MustCompile(`^ +\S+\.go:\d+: `),
		place: regexp.MustCompile(`^\t(.+\.\w+:\d+)( \+0x[0-9a-f]+.*)?$`),
	}
	p.dropsLogs = slices.Contains(in, "FAIL") || len(slices.DeleteFunc(slices.Clone(in), func(line string) bool { return !p.log.MatchString(line) })) > fewLogLines
	start := 0
	for i, line := range in {
		if ending.MatchString(line) || i == len(in)-1 {
			p.add(in[start : i+1])
			start = i + 1
		}
	}
	if len(p.passed) > 3 {
		out.Skip(len(p.passed))
		p.passed = []string{fmt.Sprintf("ok %d packages", len(p.passed))}
	}
	if out.Keep(p.passed...); p.passes+p.skips > 0 {
		out.Keep(fmt.Sprintf("%d tests passed, %d skipped", p.passes, p.skips))
	}
	return true
}

type goPackages struct {
	out                       *lines.Text
	event, result, log, place *regexp.Regexp
	passed                    []string
	passes, skips             int
	dropsLogs                 bool
}

// owners returns the test that logged each line, and how each test ended.
func (p *goPackages) owners(in []string) (owners []string, verdicts map[string]string) {
	owners, verdicts = make([]string, len(in)), map[string]string{}
	current := ""
	for i, line := range in {
		if parts := p.event.FindStringSubmatch(line); parts != nil {
			current = parts[2]
		} else if parts := p.result.FindStringSubmatch(line); parts != nil {
			if current = parts[2]; verdicts[current] != "FAIL" { // with -count, one failure counts
				verdicts[current] = parts[1]
			}
		} else if p.log.MatchString(line) || i > 0 && owners[i-1] != "" && strings.HasPrefix(line, "        ") {
			owners[i] = current
		}
	}
	return owners, verdicts
}

func (p *goPackages) add(in []string) {
	owners, verdicts := p.owners(in)
	hasPassed := func(test string) bool { return verdicts[test] == "PASS" || verdicts[test] == "SKIP" }
	named := ""
	for i := 0; i < len(in); i++ {
		line, result := in[i], p.result.FindStringSubmatch(in[i])
		switch event := p.event.FindStringSubmatch(line); {
		case event != nil && event[1] == "RUN" && verdicts[event[2]] == "" && strings.HasPrefix(event[2], "Test"):
			p.out.Pin("unfinished: " + event[2])
		case result != nil && result[1] == "FAIL":
			named = result[2]
			once(p.out, "--- FAIL: "+named)
		case result != nil:
			p.count(result[1])
		case event != nil, line == "PASS", line == "FAIL", strings.HasPrefix(line, "?   \t"), hasPassed(owners[i]) && p.dropsLogs:
			p.out.Skip(1)
		case verdicts[owners[i]] == "FAIL":
			if named != owners[i] { // -v says what went wrong before it says where
				named = owners[i]
				p.out.Pin("--- FAIL: " + named)
			}
			p.out.Pin(" " + strings.TrimLeft(line, " "))
		case strings.HasPrefix(line, "ok  \t") && !holds(line, "coverage:", "[no tests to run]"):
			p.passed = append(p.passed, line)
		case strings.HasSuffix(line, ")") && p.place.MatchString(at(in, i+1)), strings.HasPrefix(line, "created by ") && p.place.MatchString(at(in, i+1)):
			i++
			p.addFrame(line, p.place.FindStringSubmatch(in[i])[1])
		default:
			p.out.Pass(line)
		}
	}
}

func (p *goPackages) count(verdict string) {
	if p.out.Skip(1); verdict == "PASS" {
		p.passes++
	} else {
		p.skips++
	}
}

// addFrame puts one of a stack on a line, without its arguments and its package's path. It drops those of the runtime.
func (p *goPackages) addFrame(function, place string) {
	if startsWith(strings.TrimPrefix(function, "created by "), "testing.", "runtime.", "panic(") {
		p.out.Skip(2)
		return
	}
	if arguments := strings.LastIndexByte(function, '('); arguments > 0 && strings.HasSuffix(function, ")") {
		function = function[strings.LastIndexByte(function[:arguments], '/')+1 : arguments]
	}
	p.out.Pin(" " + place + " " + function)
}
