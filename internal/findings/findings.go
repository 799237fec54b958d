// Package findings writes what a check has found for CI: as GitHub's annotations, and as SARIF.
package findings

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rolekit/internal/command"
)

// List is the findings about one role.
type List struct {
	manifest string // stands for a place that is no file of the checkout, such as one in an image
	items    []finding
}

type finding struct {
	kind, file, message string
	line, column        int
}

// Of starts the list for a role's reference, with the mistakes of an error if there is one.
func Of(role string, failure error) *List {
	list := &List{manifest: filepath.Join(strings.TrimSuffix(role, "rolekit.toml"), "rolekit.toml")}
	if failure == nil {
		return list
	}
	for line := range strings.SplitSeq(failure.Error(), "\n") {
		where, message, _ := strings.Cut(line, ": ")
		if _, _, _, isPlace := place(where); isPlace {
			list.Add("invalid", where, message)
		} else if len(list.items) > 0 {
			list.items[len(list.items)-1].message += "\n" + line
		} else {
			list.Add("invalid", list.manifest, line)
		}
	}
	return list
}

// place reads FILE or FILE:LINE:COLUMN, if that is a file below the current folder.
func place(where string) (file string, line, column int, ok bool) {
	file, line, column = where, 1, 1
	if parts := strings.Split(where, ":"); len(parts) >= 3 {
		file = strings.Join(parts[:len(parts)-2], ":")
		line, _ = strconv.Atoi(parts[len(parts)-2])
		column, _ = strconv.Atoi(parts[len(parts)-1])
	}
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(file) {
		file, _ = filepath.Rel(here, file)
	}
	info, err := os.Lstat(file)
	return filepath.Clean(file), max(line, 1), max(column, 1), err == nil && !info.IsDir() && (filepath.IsLocal(file) || !filepath.IsAbs(where))
}

// Add notes a finding of a kind.
func (l *List) Add(kind, where, message string) {
	file, line, column, isPlace := place(where)
	if !isPlace {
		if file, line, column, _ = place(l.manifest); where != l.manifest {
			message = where + ": " + message
		}
	}
	l.items = append(l.items, finding{kind, file, message, line, column})
}

// Annotate writes GitHub's workflow commands.
func (l *List) Annotate(out io.Writer) {
	text := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer(":", "%3A", ",", "%2C")
	for _, item := range l.items {
		fmt.Fprintf(out, "::error file=%s,line=%d,col=%d,title=rolekit %s::%s\n", property.Replace(text.Replace(item.file)), item.line, item.column, item.kind, text.Replace(item.message))
	}
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"shortDescription"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line   int `json:"startLine"`
			Column int `json:"startColumn"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

type sarifResult struct {
	Rule      string          `json:"ruleId"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

// SARIF returns a log in version 2.1.0.
func (l *List) SARIF() []byte {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "rolekit", command.Version, []sarifRule{}
	for _, item := range l.items {
		if rule := (sarifRule{item.kind, sarifText{"rolekit verify: " + item.kind}}); !slices.Contains(driver.Rules, rule) {
			driver.Rules = append(driver.Rules, rule)
		}
		var at sarifLocation
		at.Physical.Artifact.URI, at.Physical.Region.Line, at.Physical.Region.Column = (&url.URL{Path: item.file}).String(), item.line, item.column
		run.Results = append(run.Results, sarifResult{item.kind, "error", sarifText{item.message}, []sarifLocation{at}})
	}
	content, _ := json.MarshalIndent(struct { // it holds only strings and numbers
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}, "", "  ")
	return append(content, '\n')
}
