package parsers

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"rolekit/indexer/internal/compact/lines"
)

// gitStatus drops the advice, and gives each change its letter.
func gitStatus(in []string, out *lines.Text) bool {
	if !slices.ContainsFunc(in, func(line string) bool { return startsWith(line, "On branch ", "HEAD detached ", "interactive rebase ") }) {
		return false
	}
	letters := map[string]string{"modified": "M", "new file": "A", "deleted": "D", "renamed": "R", "copied": "C", "typechange": "T"}
	headings := map[string]string{"Changes to be committed:": "Staged:", "Changes not staged for commit:": "Not staged:", "Untracked files:": "Untracked:"}
	section := ""
	for _, line := range in {
		change, name, _ := strings.Cut(strings.TrimPrefix(line, "\t"), ":  ")
		switch isEntry := strings.HasPrefix(line, "\t"); {
		case startsWith(line, `  (use "git add`, `  (use "git restore`, `  (use "git rm`, `  (use "git push`, `  (use "git pull`, "no changes added to commit", "nothing added to commit"):
			out.Skip(1)
		case isEntry && section == "Unmerged paths:":
			out.Pin(change + ": " + strings.TrimLeft(name, " "))
		case isEntry && section != "Untracked files:" && letters[change] != "":
			out.Keep(letters[change] + " " + strings.TrimLeft(name, " "))
		case isEntry:
			out.Keep(line[1:])
		case headings[line] != "":
			section = line
			out.Pin(headings[line])
		case line == "Unmerged paths:":
			section = line
			out.Pin(line)
		default:
			out.Pass(line)
		}
	}
	return true
}

// gitLog puts each commit on one line. The rest of a message stays where there are few commits.
func gitLog(in []string, out *lines.Text) bool {
	const fewCommits = 3
	heading, commits := regexp.MustCompile(`^commit [0-9a-f]{40,64}( |$)`), 0
	isCommit := func(i int) bool { return heading.MatchString(in[i]) && startsWith(at(in, i+1), "Author: ", "Merge: ") }
	for i := range in {
		if isCommit(i) {
			commits++
		}
	}
	author := ""
	for i := 0; i < len(in); i++ {
		if !isCommit(i) {
			out.Keep(in[i]) // empty ones too: they may be a diff's
			continue
		}
		hash, refs, _ := strings.Cut(in[i][len("commit "):], " ")
		words := []string{hash[:10], refs}
		for i++; at(in, i) != ""; i++ {
			key, value, _ := strings.Cut(in[i], ":")
			if value = strings.TrimSpace(value); key == "Author" {
				name, _, _ := strings.Cut(value, " <")
				if value = ""; name != author {
					author, value = name, "<"+name+">"
				}
			} else if date, err := time.Parse("Mon Jan 2 15:04:05 2006 -0700", value); err == nil && key == "Date" {
				value = date.Format(time.DateOnly)
			} else if key != "Date" {
				value = in[i]
			}
			words = append(words, value)
		}
		var message []string
		for ; strings.HasPrefix(at(in, i+1), "    "); i++ {
			message = append(message, in[i+1][4:])
		}
		out.Keep(strings.Join(slices.DeleteFunc(append(words, at(message, 0)), func(word string) bool { return word == "" }), " "))
		for _, line := range message[min(1, len(message)):] {
			if commits > fewCommits {
				out.Skip(1)
			} else {
				out.Pass(" " + line)
			}
		}
		if at(in, i+1) == "" {
			i++
		}
	}
	return commits > 0
}
