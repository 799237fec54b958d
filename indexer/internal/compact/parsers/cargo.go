package parsers

import (
	"regexp"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// cargo drops the progress of a build, and puts each of rustc's diagnostics in a few lines.
func cargo(in []string, out *lines.Text) (isRecognised bool) {
	progress := regexp.MustCompile(`^ +((Compiling|Checking|Documenting|Downloaded|Fresh|Dirty|Adding) [\w-]+ v\d|Downloading crates|Updating \S+ index|Locking \d+ package|Blocking waiting)`)
	d := diagnostics{
		out: out, isExplained: map[string]bool{},
		heading: regexp.MustCompile(`^(error|warning)(\[\w+\])?: `), gutter: regexp.MustCompile(`^ *(\d*) +([|+~-])(?: (.*))?$`),
	}
	for i := 0; i < len(in); i++ {
		switch line := in[i]; {
		case progress.MatchString(line):
			isRecognised = isRecognised || holds(line, "Compiling", "Checking")
			out.Skip(1)
		case d.heading.MatchString(line) && strings.HasPrefix(strings.TrimSpace(at(in, i+1)), "--> "):
			end := i + 2
			for end < len(in) && in[end] != "" && !d.heading.MatchString(in[end]) {
				end++
			}
			d.add(line, strings.TrimSpace(in[i+1])[len("--> "):], in[i+2:end])
			i, isRecognised = end-1, true
		case startsWith(line, "For more information about", "Some errors have detailed explanations", "warning: build failed, waiting"),
			strings.HasPrefix(line, "warning: `") && strings.HasSuffix(line, " duplicate)"):
			out.Skip(1)
		case strings.HasPrefix(line, "warning: `"):
			count, _, _ := strings.Cut(line, " (run `cargo ")
			out.Keep(count)
		case strings.HasPrefix(line, "    Finished ") && strings.Contains(line, "target(s)"):
			isRecognised = true
			out.Keep("Finished" + line[strings.Index(line, "target(s)")+len("target(s)"):])
		default:
			out.Keep(line)
		}
	}
	if isRecognised && !slices.ContainsFunc(in, isTestCount) { // libtest goes by the empty lines
		out.Apply(withoutBlanks)
	}
	return isRecognised
}

func withoutBlanks(in []string, out *lines.Text) bool {
	for _, line := range in {
		out.Pass(line)
	}
	return true
}

type diagnostics struct {
	out             *lines.Text
	heading, gutter *regexp.Regexp
	isExplained     map[string]bool
}

// add keeps an error's labels and notes. Of a warning it keeps the advice, and that only the first time.
func (d diagnostics) add(heading, place string, body []string) {
	isError := strings.HasPrefix(heading, "error")
	emit := d.out.Keep
	if isError {
		d.out.Pin(place + ": " + heading)
	} else {
		emit(place + ": " + heading)
	}
	if d.isExplained[heading] && !isError {
		d.out.Skip(len(body))
		return
	}
	d.isExplained[heading] = true
	showsSource := isError
	for i, line := range body {
		trimmed, parts := strings.TrimSpace(line), d.gutter.FindStringSubmatch(line)
		switch {
		case parts != nil && parts[1] != "": // a line of source
			if isLabelled := d.isMarks(at(body, i+1)); parts[2] == "+" || parts[2] == "~" || parts[2] == "|" && showsSource && isLabelled {
				emit(" " + parts[1] + parts[2] + " " + strings.TrimLeft(parts[3], " |/"))
			} else {
				d.out.Skip(1)
			}
		case parts != nil:
			d.label(strings.TrimLeft(parts[3], " |^-_+~/"), isError)
		case trimmed == "..." || startsWith(trimmed, "= note: `#[", "= note: `-", "= help: to override", "= note: this error originates", "= note: this warning originates"):
			d.out.Skip(1)
		case strings.HasPrefix(trimmed, "= help: for further information") && strings.Contains(line, "#"):
			emit(" clippy::" + line[strings.LastIndexByte(line, '#')+1:])
		case startsWith(line, "help: ", "note: "):
			showsSource = strings.HasPrefix(line, "help: ")
			emit(" " + line)
		case startsWith(trimmed, "--> /rustc/", "::: /rustc/"):
			d.out.Skip(1)
		default:
			emit(" " + strings.TrimPrefix(trimmed, "= "))
		}
	}
}

// isMarks knows the line that underlines the source above it.
func (d diagnostics) isMarks(line string) bool {
	parts := d.gutter.FindStringSubmatch(line)
	return parts != nil && parts[1] == "" && strings.ContainsAny(parts[3], "^-+~")
}

func (d diagnostics) label(text string, isError bool) {
	switch {
	case text == "":
		d.out.Skip(1)
	case isError:
		d.out.Pin(" ^ " + text)
	default:
		d.out.Keep(" ^ " + text)
	}
}
