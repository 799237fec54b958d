package tokens

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rolekit/internal/quote"
	"rolekit/internal/task"
)

// Each script has a perfect reader, which never takes a wrong match for a right one. That with rg also takes the cheaper of two ways.

// window is how many lines a ranged read takes.
const window = 20

// syntax is what a careful user of rg knows of a language. Each pattern takes a name.
type syntax struct{ fileType, function, kind, heir string }

func syntaxOf(language string) syntax {
	return map[string]syntax{
		"rust":       {"rust", `\bfn %s\b`, `^\s*(impl|(pub\S* )?trait)\b.*\b%s\b`, `\bimpl\b.*\b(%s)\b.* for |derive\(.*\b(%[1]s)\b`},
		"go":         {"go", `^(func (\(.*\) )?|\t)%s[(\[].*[^)]$|^func.* %[1]s\(`, `^func \(.*\b%s\)|^type %[1]s `, ""},
		"python":     {"py", `\bdef %s\b`, `^\s*class %s\b`, `^\s*class .*\(.*\b(%s)\b`},
		"typescript": {"ts", `(function\*?|const) %s\b|^  (\w+ )*%[1]s(<.*>)?(\(|<$| = )`, `(class|interface) %s\b`, `\b(extends|implements)\b.*\b(%s)\b`},
		"csharp":     {"csharp", `^\s*(public|private|protected|internal|Task\S*|ValueTask\S*|void) [^=(]*\b%s(<.*>)?\(`, `(class|interface|struct) %s\b`, `(class|interface|struct) .*:.*\b(%s)\b`},
	}[language]
}

// ranges are the lines to read of each file.
type ranges map[string][][2]int

// add joins a range to the one before, if they touch.
func (r ranges) add(file string, first, last int) {
	if i := len(r[file]) - 1; i >= 0 && first-1 <= r[file][i][1] && last >= r[file][i][1] {
		r[file][i][1] = last
	} else {
		r[file] = append(r[file], [2]int{first, last})
	}
}

type hit struct {
	task.Place
	text string
}

type searcher struct {
	*transcript
	project
	syntax
}

// search names each file once, as rg does on a terminal.
func (s searcher) search(pattern string, files ...string) (hits []hit) {
	scope, file := "-t "+s.fileType, ""
	if len(files) > 0 {
		scope = "-H " + quote.Shell(files...)
	}
	line := "rg -n --heading " + quote.Shell(pattern) + " " + scope
	printed, _ := s.shell(line + " --sort path </dev/null") // in an order that repeats
	for line := range strings.Lines(s.add(line, printed)) {
		number, text, _ := strings.Cut(line, ":")
		if n, err := strconv.Atoi(number); err == nil {
			hits = append(hits, hit{task.Place{Path: file, Line: n}, text})
		} else {
			file = strings.TrimSpace(line)
		}
	}
	return hits
}

func (t *transcript) readRange(p project, path string, first, last int) {
	t.run(p, fmt.Sprintf("sed -n %d,%dp %s", max(first, 1), last, path))
}

func (s searcher) cheapest(ways ...func(searcher)) {
	var best *transcript
	for _, way := range ways {
		attempt := searcher{&transcript{}, s.project, s.syntax}
		if way(attempt); best == nil || count(s.Bed, attempt.String()) < count(s.Bed, best.String()) {
			best = attempt.transcript
		}
	}
	s.texts = append(s.texts, best.texts...)
}

func ripgrep(p project) solver {
	return func(j job) *transcript {
		s := searcher{&transcript{}, p, syntaxOf(j.Language)}
		switch j.Kind {
		case task.Definition:
			s.definition(j)
		case task.Callers:
			s.callers(j, []task.Span{j.Subject}, j.Answer)
		case task.Impact:
			s.callers(j, []task.Span{j.Subject}, j.Answer[:j.Direct])
			s.callers(j, j.Answer[:j.Direct], j.Answer[j.Direct:])
		case task.Implementations:
			s.implementations(j)
		case task.Fault:
			if s.runFiltered(p, j) {
				s.readRange(p, j.file, j.Subject.First-window/2, j.Subject.First+window/2-1)
			}
		}
		return s.transcript
	}
}

// definition asks which type is in which file only if the name is in several.
func (s searcher) definition(j job) {
	hits := s.search(fmt.Sprintf(s.function, j.Subject.Name))
	if len(hits) > 1 && j.Owner != "" && j.Language != "go" {
		s.search(fmt.Sprintf(s.kind, j.Owner))
	}
	if i := slices.IndexFunc(hits, func(h hit) bool { return j.Subject.Holds(h.Place) }); i >= 0 {
		s.places = []task.Place{hits[i].Place}
		for first := hits[i].Line; first <= j.Subject.Last; first += window {
			s.readRange(s.project, j.Subject.Path, first, first+window-1)
		}
	}
}

// callers reads up from each call to the start of its function, or lists the functions of the files with calls.
// Where several functions share the name, it looks above the other matches too.
func (s searcher) callers(j job, of, answer []task.Span) {
	var names []string
	for _, function := range of {
		names = append(names, function.Name)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	defines := regexp.MustCompile(fmt.Sprintf(s.function, "("+strings.Join(names, "|")+")"))
	reads := ranges{}
	for _, h := range s.search(strings.ReplaceAll(`\b(`+strings.Join(names, "|")+`)(::)?(<.*>)?\(`, `\b(#`, `(#`)) {
		i := slices.IndexFunc(answer, func(function task.Span) bool { return function.Holds(h.Place) })
		isShared := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(j.Shared, name) && strings.Contains(h.text, name) })
		first := h.Line - window + 1
		if i >= 0 {
			s.places, first = append(s.places, h.Place), h.Line-(h.Line-answer[i].First+window)/window*window+1
		} else if !isShared || defines.MatchString(strings.TrimRight(h.text, "\r\n")) {
			continue
		}
		reads.add(h.Path, first, h.Line)
	}
	for _, file := range slices.Sorted(maps.Keys(reads)) {
		s.cheapest(func(s searcher) { s.search(fmt.Sprintf(s.function, `#?\w+`), file) }, func(s searcher) {
			for _, lines := range reads[file] {
				s.readRange(s.project, file, lines[0], lines[1])
			}
		})
	}
}

// implementations follows the heirs level by level. Go names none, so there it looks for the interface's rarest method.
func (s searcher) implementations(j job) {
	if j.Language == "go" {
		s.goImplementations(j)
		return
	}
	for names := []string{j.Subject.Name}; len(names) > 0; {
		hits := s.search(fmt.Sprintf(s.heir, strings.Join(names, "|")))
		names = nil
		for _, heir := range j.Answer {
			if !slices.ContainsFunc(s.places, heir.Holds) && slices.ContainsFunc(hits, func(h hit) bool { return heir.Holds(h.Place) }) {
				if s.places = append(s.places, task.Place{Path: heir.Path, Line: heir.First}); j.Language != "rust" {
					names = append(names, heir.Name)
				}
			}
		}
	}
}

func (s searcher) goImplementations(j job) {
	s.readRange(s.project, j.Subject.Path, j.Subject.First, j.Subject.First+(j.Subject.Last-j.Subject.First+window)/window*window-1)
	var ways []func(searcher)
	for _, method := range regexp.MustCompile(`(?m)^\t(\w+)\(`).FindAllStringSubmatch(strings.Join(strings.Split(s.Read(j.Subject.Path), "\n")[j.Subject.First:j.Subject.Last], "\n"), -1) {
		ways = append(ways, func(s searcher) { s.search(`^func \(.*\) ` + method[1] + `\(`) })
	}
	if len(ways) > 0 {
		s.cheapest(ways...)
	}
	// A type also has the methods of one that it embeds.
	var receivers []string
	for _, parts := range regexp.MustCompile(`func \((?:\w+ )?\*?(\w+)\)`).FindAllStringSubmatch(s.String(), -1) {
		receivers = append(receivers, parts[1])
	}
	hits := s.search(`^(type |\t\*?(\w+\.)?)(` + strings.Join(append(receivers, j.Subject.Name), "|") + `)( struct|$)`)
	for _, heir := range j.Answer {
		if slices.Contains(receivers, heir.Name) || slices.ContainsFunc(hits, func(h hit) bool { return heir.Holds(h.Place) }) {
			s.places = append(s.places, task.Place{Path: heir.Path, Line: heir.First})
		}
	}
}

// pointsAt reports whether some output names the line of a fault.
func pointsAt(printed string, j job) bool {
	name := j.file[strings.LastIndexByte(j.file, '/')+1:]
	return regexp.MustCompile(fmt.Sprintf(`%s[:(]%d\b`, regexp.QuoteMeta(name), j.Subject.First)).MatchString(withoutColours(printed))
}

// runFiltered takes the cheapest view of a failing command that has the answer: its end, its errors, or all of it.
func (t *transcript) runFiltered(p project, j job) (isFound bool) {
	whole, _ := p.shell(j.command)
	p.Write("../output", whole)
	best := &transcript{}
	best.add(j.command, whole)
	for _, filter := range []string{"tail -40", "rg -A5 'error|Error|FAIL|panic'"} {
		printed, _ := p.shell(filter + " <../output")
		attempt := &transcript{}
		attempt.add(j.command+" 2>&1 | "+filter, printed)
		if pointsAt(printed, j) && len(missing(j.failing, withoutColours(printed))) == 0 && count(p.Bed, attempt.String()) < count(p.Bed, best.String()) {
			best = attempt
		}
	}
	t.texts = append(t.texts, best.texts...)
	return t.concludes(best.String(), j)
}

func (t *transcript) concludes(printed string, j job) bool {
	if pointsAt(printed, j) {
		t.places = []task.Place{{Path: j.file, Line: j.Subject.First}}
	}
	return t.places != nil
}
