package tokens

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rolekit/internal/quote"
)

// cutOff is where Claude Code cuts a command's output.
const cutOff = 30_000

// run is a command in a project. before puts that in the state for it.
type run struct{ project, before, command string }

func passingRuns() []run {
	const cold = "cargo clean -q -p clap_builder"
	return []run{
		{"clap", "cargo clean -q", "cargo build"}, {"clap", cold, "cargo test --lib"}, {"clap", cold, "cargo nextest run --lib"},
		{"clap", cold, "cargo clippy"}, {"clap", cold, "cargo clippy -- -W clippy::missing_panics_doc -W clippy::redundant_closure_for_method_calls"},
		{"bbolt", "", "go test -count=1 ./internal/..."}, {"bbolt", "", "go test -count=1 -v ./internal/..."}, {"bbolt", "", "go test -count=1 -json ./internal/common"},
		{"jinja-tests", "", "pytest"}, {"jinja-tests", "", "pytest -q"}, {"jinja-tests", "", "pytest -v tests/test_filters.py"},
		{"zod", "", "vitest run"},
		{"rolekit", "", "git log -20"}, {"rolekit", "", "git log --stat -5"}, {"rolekit", "", "git show HEAD~8"},
		{"rolekit", "git reset -q fixed~3", "git status"}, {"rolekit", "", "git diff"},
	}
}

type outputs struct {
	// totals are tokens, by whose they are.
	totals map[string]float64
	shares []float64
}

// BenchmarkOutput captures what real commands print, and has `roleindex run` shorten those very bytes.
// rtk changes a command's flags, so it runs the command again.
func BenchmarkOutput(b *testing.B) {
	bed, o := newBed(b), outputs{totals: map[string]float64{}}
	for _, r := range passingRuns() {
		o.measure(b, open(bed, r.project), r, false)
	}
	for _, f := range faults() {
		p := open(bed, f.project)
		f.with(p, func(int) { o.measure(b, p, run{f.project, "touch " + f.file, f.command}, true) })
	}
	slices.Sort(o.shares)
	figures := map[string]float64{"runs": float64(len(o.shares)), "median-%-saved": o.shares[len(o.shares)/2]}
	for unit, total := range o.totals {
		figures[unit] = total
		if whose, part, isTokens := strings.Cut(unit, "-tokens"); isTokens && whose != "raw" {
			figures[whose+"-%-saved"+part] = 100 - 100*total/o.totals["raw-tokens"+part]
		}
	}
	report(b, "all", figures)
}

func (o *outputs) measure(b *testing.B, p project, r run, mustFail bool) {
	p.Run(r.before)
	raw, status := p.shell(r.command)
	var tests, messages, places []string
	if mustFail {
		tests, messages, places = facts(raw)
	}
	if (status != 0) != mustFail || mustFail && (len(messages) == 0 || len(places) == 0) {
		b.Fatalf("%s exits with %d, and has the errors %q at %q:\n%s", r.command, status, messages, places, raw)
	}
	short := replay(p, r.command, raw, status)
	if lost := missing(slices.Concat(tests, messages, places), withoutColours(short)); len(lost) > 0 {
		b.Errorf("%s lost %q:\n%s", r.command, lost, short)
	}
	explain("$ %s\n%s", r.command, short)
	texts, figures := map[string]string{"raw": raw, "ours": short}, map[string]float64{}
	if rtk := os.Getenv("RTK"); rtk != "" {
		p.Run(r.before)
		texts["rtk"], _ = p.shell("RTK_TELEMETRY_DISABLED=1 DO_NOT_TRACK=1 bwrap --dev-bind / / --unshare-net " + quote.Shell(rtk) + " " + r.command)
		explain("$ rtk %s\n%s", r.command, texts["rtk"])
		// It writes places in its own way, so those are not held against it.
		figures["rtk-facts-lost"] = float64(len(missing(slices.Concat(tests, messages), withoutColours(texts["rtk"]))))
	}
	figures["tests-and-messages"], figures["places"] = float64(len(tests)+len(messages)), float64(len(places))
	for whose, text := range texts {
		figures[whose+"-tokens"] = float64(count(p.Bed, text))
		o.totals[whose+"-tokens-cut-off"] += float64(count(p.Bed, text[:min(len(text), cutOff)]))
		o.totals[whose+"-tokens"+map[bool]string{true: "-failing", false: "-passing"}[mustFail]] += figures[whose+"-tokens"]
	}
	if figures["ours-tokens"] > figures["raw-tokens"] {
		b.Errorf("%s has grown:\n%s", r.command, short)
	}
	for unit, figure := range figures {
		o.totals[unit] += figure
	}
	o.shares = append(o.shares, 100-100*figures["ours-tokens"]/figures["raw-tokens"])
	report(b, fmt.Sprintf("%s:%.32s:exit-%d", r.project, strings.ReplaceAll(r.command, "/", "|"), status), figures)
}

// replay has a stand-in print some captured output under its command's name, and checks the way back to it.
func replay(p project, command, raw string, status int) string {
	p.Write("../replay/output", raw)
	standIn := "../replay/" + strings.Fields(command)[0]
	p.Write(standIn, fmt.Sprintf("#!/bin/sh\ncat ../replay/output; exit %d\n", status))
	short, shownStatus := p.shell(`PATH="$PWD/../replay:$PATH" roleindex run -- ` + command)
	recalled := short
	if way := regexp.MustCompile(`roleindex recall \w+\n$`).FindString(short); way != "" {
		recalled = p.Run(way).Stdout
	}
	if recalled != raw || shownStatus != status {
		p.Fatalf("%s does not come back as it was", command)
	}
	return short
}
