package accuracy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rolekit/internal/filetree"
	"rolekit/internal/task"
)

const (
	tasksOfAKind  = 4
	largestAnswer = 40
)

// BenchmarkTasks writes the questions of `make tokens`, with the compilers' answers. They are drawn by a hash of the subject's place.
func BenchmarkTasks(b *testing.B) {
	var all []task.Task
	for _, p := range projects() {
		if p.use == "reported" && os.Getenv("ACCURACY_DIR") != "" {
			all = append(all, newOutline(readTruth(b, p), p).tasks()...)
		}
	}
	if len(all) == 0 {
		b.Fatal("run this through `make tokens`")
	}
	content, err := json.MarshalIndent(all, "", " ")
	must(b, err)
	must(b, os.WriteFile(filepath.Join(os.Getenv("ACCURACY_DIR"), "tasks.json"), content, 0o644))
}

// outline adds to the truth where each function ends, which the layout of the code shows.
type outline struct {
	*truth
	project
	functions []definition
	inFile    map[string][]definition
	sites     map[definition][]place
	heirs     map[definition][]definition
	names     map[string]int // with and without their owners
	spans     map[definition]task.Span
}

func newOutline(t *truth, p project) *outline {
	o := &outline{
		truth: t, project: p, inFile: map[string][]definition{}, sites: map[definition][]place{}, heirs: map[definition][]definition{},
		names: map[string]int{}, spans: map[definition]task.Span{},
	}
	for _, d := range drawn(slices.Collect(maps.Keys(t.symbols))) {
		if symbol := t.symbols[d]; t.isFunction[symbol] && !strings.HasSuffix(symbol, "#") && !strings.HasSuffix(symbol, "!") {
			o.functions, o.inFile[d.path] = append(o.functions, d), append(o.inFile[d.path], d)
			o.names[d.name]++
			o.names[o.owner(d)+"."+d.name]++
		}
	}
	for _, links := range t.calls {
		for _, l := range links {
			o.sites[l.to] = append(o.sites[l.to], l.from)
		}
	}
	for heir, bases := range t.supertypes {
		for _, base := range bases {
			o.heirs[base] = append(o.heirs[base], heir)
		}
	}
	return o
}

func drawn(definitions []definition) []definition {
	lots := map[definition]string{}
	for _, d := range definitions {
		lots[d] = filetree.Digest(fmt.Append(nil, d))
	}
	slices.SortFunc(definitions, func(a, b definition) int { return cmp.Compare(lots[a], lots[b]) })
	return definitions
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func (o *outline) span(d definition) task.Span {
	if known, ok := o.spans[d]; ok {
		return known
	}
	lines, last := o.files[d.path], d.line
	header, continues := strings.TrimSpace(lines[d.line-1]), regexp.MustCompile(`^([){>\]#]|where\b|\}.*(\{|=>)$)`)
	endsInBrace := o.language == "go" && strings.HasPrefix(header, "func ") && !strings.HasSuffix(header, "}") // labels and raw strings start in any column
	for ; last < len(lines); last++ {
		line := strings.TrimSpace(lines[last])
		if isOut := line != "" && indentation(lines[last]) <= indentation(lines[d.line-1]) && !continues.MatchString(line); !isOut || endsInBrace && line != "}" {
			continue
		}
		if line[0] == '}' && indentation(lines[last]) == indentation(lines[d.line-1]) {
			last++
		}
		break
	}
	for last > d.line && strings.TrimSpace(lines[last-1]) == "" {
		last--
	}
	name := d.name
	if parts := regexp.MustCompile(` for &?(?:\w+::)*(\w+)`).FindStringSubmatch(header); name == "impl" && parts != nil {
		name = "impl for " + parts[1]
	}
	o.spans[d] = task.Span{Name: name, Path: d.path, First: d.line, Last: last}
	return o.spans[d]
}

func (o *outline) owner(d definition) string {
	lines := o.files[d.path]
	if receiver := regexp.MustCompile(`^func \((?:\w+ )?\*?(\w+)`).FindStringSubmatch(lines[d.line-1]); receiver != nil {
		return receiver[1]
	}
	heading := regexp.MustCompile(`^\s*impl\b.* for &?(?:\w+::)*(\w+)|^\s*impl(?:<.*?>)? (\w+)|^[\w\s()]*\b(?:class|struct|interface|trait) (\w+)|^type (\w+) interface`)
	other := regexp.MustCompile(`^[\w\s()]*\b(mod|def|fn|function|namespace) `)
	for i := d.line - 2; i >= 0 && indentation(lines[d.line-1]) > 0; i-- {
		if indentation(lines[i]) >= indentation(lines[d.line-1]) {
			continue
		} else if parts := heading.FindStringSubmatch(lines[i]); parts != nil {
			return cmp.Or(parts[1:]...)
		} else if other.MatchString(lines[i]) {
			break
		}
	}
	return ""
}

// callers returns the innermost function around each call, or nothing if one is outside any.
func (o *outline) callers(of ...definition) (found []definition) {
	for _, target := range of {
		for _, site := range o.sites[target] {
			var around definition
			for _, d := range o.inFile[site.path] {
				if d.line > around.line && o.span(d).Holds(task.Place{Path: site.path, Line: site.line}) {
					around = d
				}
			}
			if around.line == 0 {
				return nil
			}
			if !slices.Contains(found, around) {
				found = append(found, around)
			}
		}
	}
	return found
}

func (o *outline) tasks() (all []task.Task) {
	counts := map[string]int{}
	add := func(kind, question string, subject definition, answer []definition, direct int) bool {
		if counts[kind] == tasksOfAKind || len(answer) == 0 || len(answer) > largestAnswer {
			return false
		}
		t := task.Task{Project: o.name, Language: o.language, Kind: kind, Subject: o.span(subject), Owner: o.owner(subject), Direct: direct}
		for _, d := range append([]definition{subject}, answer[:direct]...) {
			if o.names[d.name] > 1 {
				t.Shared = append(t.Shared, d.name)
			}
		}
		for _, d := range answer {
			t.Answer = append(t.Answer, o.span(d))
		}
		t.Prompt = fmt.Sprintf(question, t.Name(), fmt.Sprintf("%s:%d", subject.path, subject.line))
		all, counts[kind] = append(all, t), counts[kind]+1
		return true
	}
	for _, d := range o.functions {
		// A name must say which function is meant, and a constructor is not called by its name.
		if len(o.sites[d]) == 0 || o.names[o.owner(d)+"."+d.name] > 1 || d.name == o.owner(d) || d.name == "constructor" || strings.HasPrefix(d.name, "__") {
			continue
		}
		direct := o.callers(d)
		indirect := slices.DeleteFunc(o.callers(direct...), func(caller definition) bool { return slices.Contains(direct, caller) })
		_ = len(indirect) > 0 && add(task.Impact, "If `%s` (%s) changes, which functions call it, and which call those?", d, slices.Concat(direct, indirect), len(direct)) ||
			add(task.Callers, "Which functions call `%s` (%s)?", d, direct, 0) ||
			add(task.Definition, "Where is `%[1]s` defined? Read its code.", d, []definition{d}, 0)
	}
	for _, d := range drawn(slices.Collect(maps.Keys(o.heirs))) {
		if strings.HasSuffix(o.symbols[d], "#") {
			add(task.Implementations, "Which types implement or extend `%s` (%s), at any remove?", d, drawn(o.heirs[d]), 0)
		}
	}
	return all
}
