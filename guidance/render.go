// Package guidance renders a role's routes and prose into the one file that every agent reads.
package guidance

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"rolekit/internal/tokens"
	"rolekit/roles"
)

// Document is rendered guidance.
type Document struct {
	Text   string `json:"text"`
	SHA256 string `json:"sha256"`
	Tokens int    `json:"tokens"`
}

// Render writes the guidance for the installed tools. It names no other tool.
func Render(role *roles.Role, installed func(tool string) bool) (Document, error) {
	return render(role, installed, savingSections(role, installed))
}

// AuthorsTokens counts the guidance without rolekit's own words on saving tokens, which an author cannot shorten.
func AuthorsTokens(role *roles.Role, installed func(tool string) bool) (int, error) {
	document, err := render(role, installed, nil)
	return document.Tokens, err
}

func render(role *roles.Role, installed func(tool string) bool, saving []string) (Document, error) {
	sections := []string{"# Role: " + role.Name}
	var routes, notes []string
	for _, job := range role.SortedJobs() {
		if tool, ok := role.Owner(job, installed); ok {
			routes = append(routes, fmt.Sprintf("- %s: %s", question(role, job), usage(tool, job)))
		}
	}
	for _, tool := range role.SortedTools() {
		if installed(tool.Name) {
			notes = append(notes, tool.Notes...)
		}
	}
	if len(routes) > 0 {
		sections = append(sections, "Each job has one tool. Use that one first.", strings.Join(routes, "\n"))
	}
	if len(notes) > 0 {
		sections = append(sections, strings.Join(notes, "\n"))
	}
	sections = append(sections, saving...)
	if _, isSkill := asSkill(role); isSkill {
		sections = append(sections, "The role's working rules are in the skill `"+skillName+"`. Load it before you change anything.")
	} else {
		sections = append(sections, ownRules(role)...)
	}
	body := strings.Join(sections, "\n\n")
	if strings.Contains(body, markerStem) {
		return Document{}, role.At("guidance").Errorf("the guidance holds %q, which marks rolekit's block in a user's file; remove it", markerStem)
	}
	text := beginMarker + "\n" + body + "\n" + endMarker + "\n"
	count, err := tokens.Count(text)
	return Document{Text: text, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(text))), Tokens: count}, err
}

// ownRules returns the text of each guidance file that has any.
func ownRules(role *roles.Role) (texts []string) {
	for _, prose := range role.Prose() {
		if text := strings.TrimSpace(withoutComments(prose.Text)); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// question describes a job: as its author does, as rolekit does, or by its name.
func question(role *roles.Role, job string) string {
	for _, described := range []map[string]string{role.Jobs, {
		"files":        "Files, paths and literal text",
		"text":         "Logs, comments, config keys",
		"symbols":      "Symbols, outlines, callers",
		"task-context": "Context for a task, file dependencies",
		"syntax":       "Syntax shapes and rewrites",
		"types":        "Types, definitions, references",
		"verify":       "Verify",
	}} {
		if text := described[job]; text != "" {
			return text
		}
	}
	return job
}

func usage(tool roles.Tool, job string) string {
	switch {
	case tool.Use[job] != "":
		return strings.TrimSpace(tool.Use[job])
	case tool.MCP != nil:
		return "the " + tool.Name + " MCP tools"
	case len(tool.Bin) > 0 && tool.Bin[0] != tool.Name:
		return tool.Name + " (`" + tool.Bin[0] + "`)"
	}
	return "`" + tool.Name + "`"
}

// withoutComments drops the HTML comments that have lines to themselves, outside
// code fences. They are notes to the author, and would cost tokens in every session.
func withoutComments(markdown string) string {
	var kept, comment strings.Builder
	fenced := false
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(line)
		if comment.Len() == 0 && (fenced || !strings.HasPrefix(trimmed, "<!--")) {
			fenced = fenced != (strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"))
			kept.WriteString(line)
			continue
		}
		comment.WriteString(line)
		if _, after, closed := strings.Cut(trimmed, "-->"); closed {
			if after != "" {
				kept.WriteString(comment.String())
			}
			comment.Reset()
		}
	}
	return kept.String() + comment.String()
}
