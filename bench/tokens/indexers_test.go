package tokens

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rolekit/e2e/testbed"
	"rolekit/internal/quote"
	"rolekit/internal/task"
)

func placesIn(text, pattern string) (places []task.Place) {
	for _, parts := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		line, _ := strconv.Atoi(parts[2])
		places = append(places, task.Place{Path: parts[1], Line: line})
	}
	return places
}

// inAnswer is what the perfect reader makes of some candidates.
func inAnswer(j job, candidates []task.Place) []task.Place {
	return slices.DeleteFunc(candidates, func(p task.Place) bool {
		return !slices.ContainsFunc(j.Answer, func(s task.Span) bool { return s.Holds(p) })
	})
}

// roleindex is served as in the-architect, and goes by syntax alone. The calls that it says are possible are read, as rg's matches are.
func roleindex(p project) solver {
	server := p.Command("roleindex", "serve")
	server.Env = append(server.Env, "ROLEINDEX_SAVING_ENABLED=true", "ROLEINDEX_JOBS=symbols")
	session := p.Connect(server)
	return func(j job) *transcript {
		t, subject := &transcript{}, fmt.Sprintf("%s:%d", j.Subject.Path, j.Subject.First)
		var call func(tool string, pairs ...string) string
		call = func(tool string, pairs ...string) string {
			arguments := map[string]string{}
			for pair := range slices.Chunk(pairs, 2) {
				arguments[pair[0]] = pair[1]
			}
			result, _ := session.Try(tool, pairs...)
			answer := t.add("mcp__roleindex__"+tool+" "+string(testbed.JSON(arguments)), result.Stdout)
			if more := regexp.MustCompile(`more; cursor (\d+)\]`).FindStringSubmatch(answer); more != nil {
				answer += call(tool, append(pairs, "cursor", more[1])...)
			}
			return answer
		}
		var listed string
		switch j.Kind {
		case task.Definition:
			if listed = call("read", "name", j.Name()); strings.HasPrefix(listed, "ambiguous") && len(inAnswer(j, placesIn(listed, `(\S+):(\d+)`))) > 0 {
				listed = call("read", "name", subject)
			}
			if at := placesIn(listed, `^(\S+):(?:\d+-)?(\d+)\n`); len(at) > 0 { // its end, as its start may be an attribute
				t.places = at
			}
			return t
		case task.Callers:
			listed = call("callers", "name", subject)
		case task.Impact:
			listed = call("callers", "name", subject, "depth", "2")
		case task.Implementations:
			listed = call("graph", "show", "implementations", "name", subject)
		case task.Fault:
			if t.concludes(t.run(p, "roleindex run -- "+j.command), j) {
				call("read", "name", fmt.Sprintf("%s:%d-%d", j.file, j.Subject.First-window/2, j.Subject.First+window/2-1))
			}
			return t
		}
		take := func(listed string) (confirmed []task.Place) {
			claimed := placesIn(listed, `(?m)^ *([^\s\[]+):(\d+)`)
			t.places, t.hasExtra = append(t.places, inAnswer(j, slices.Clone(claimed))...), t.hasExtra || j.HasOthers(claimed)
			possible, reads := placesIn(regexp.MustCompile(`may also call it: .*`).FindString(listed), `(\S+):(\d+)`), ranges{}
			for _, at := range possible {
				reads.add(at.Path, at.Line-window+1, at.Line)
			}
			for _, file := range slices.Sorted(maps.Keys(reads)) {
				for _, lines := range reads[file] {
					call("read", "name", fmt.Sprintf("%s:%d-%d", file, max(lines[0], 1), lines[1]))
				}
			}
			confirmed = inAnswer(j, possible)
			t.places = append(t.places, confirmed...)
			return confirmed
		}
		known := placesIn(listed, `(?m)^(\S+):(\d+) \S+$`)
		confirmed := take(listed)
		for _, caller := range j.Answer[:j.Direct] { // a caller that only the reading has shown has callers too
			if slices.ContainsFunc(confirmed, caller.Holds) && !slices.ContainsFunc(known, caller.Holds) {
				take(call("callers", "name", fmt.Sprintf("%s:%d", caller.Path, caller.First)))
			}
		}
		return t
	}
}

// codegraph is asked on its command line, whose answers are narrower than that of its one MCP tool, and pays no standing tokens.
// It has no question for implementations or for callers to a depth, so those are picked from its impact.
func codegraph(p project) solver {
	const offline = `env -i HOME="$PWD/.." DO_NOT_TRACK=1 PATH="$PATH" bwrap --dev-bind / / --unshare-net `
	p.Run(offline + "codegraph init --yes .")
	return func(j job) *transcript {
		t := &transcript{}
		ask := func(words ...string) string {
			line := "codegraph " + quote.Shell(words...)
			printed, _ := p.shell(offline + line)
			return t.add(line, printed)
		}
		switch j.Kind {
		case task.Definition:
			t.places = inAnswer(j, withSlack(placesIn(ask("node", j.Name()), `\*\*Location:\*\* (\S+):(\d+)`)))
		case task.Callers:
			t.places = inAnswer(j, withSlack(placesIn(ask("callers", j.Name(), "-f", j.Subject.Path, "-l", "200"), `(?m)^  (\S+):(\d+)$`)))
		case task.Impact, task.Implementations:
			file := ""
			for line := range strings.Lines(ask("impact", j.Name(), "-f", j.Subject.Path, "-d", "2")) {
				if at := placesIn(line, `^  .*():(\d+)\n`); len(at) > 0 {
					t.places = append(t.places, inAnswer(j, withSlack([]task.Place{{Path: file, Line: at[0].Line}}))...)
					t.places = append(t.places, byName(j, line)...)
				} else {
					file = strings.TrimSpace(line)
				}
			}
		case task.Fault:
			if t.runFiltered(p, j) {
				t.readRange(p, j.file, j.Subject.First-window/2, j.Subject.First+window/2-1)
			}
		}
		return t
	}
}

// withSlack allows for a definition that starts at its attributes.
func withSlack(places []task.Place) (near []task.Place) {
	for _, p := range places {
		near = append(near, p, task.Place{Path: p.Path, Line: p.Line + 1}, task.Place{Path: p.Path, Line: p.Line + 2})
	}
	return near
}

// byName takes a type's name for its impl blocks, which codegraph has no nodes for.
func byName(j job, line string) (places []task.Place) {
	name := line[strings.LastIndexByte(line, ' ')+1 : strings.LastIndexByte(line, ':')]
	for _, block := range j.Answer {
		if block.Name == "impl for "+name {
			places = append(places, task.Place{Path: block.Path, Line: block.First})
		}
	}
	return places
}
