package lines

import "strings"

// IsTrouble reports whether a line has a word that programs use for an error or a failure.
// A word inside a name or a path, as in thiserror or src/error.rs, is none. It errs towards yes,
// and is written out because a regular expression is too slow for a gigabyte.
func IsTrouble[Line string | []byte](line Line) bool {
	var previous Line
	for start := 0; start < len(line); start++ {
		if line[start] == 0xe2 && start+3 <= len(line) && isCross(string(line[start:start+3])) {
			return true
		}
		if !isLetter(line[start]) && line[start] != '_' {
			continue
		}
		end := start
		for end < len(line) && (isLetter(line[end]) || isDigit(line[end]) || line[end] == '_' || joins(line, end)) {
			end++
		}
		if isTroubleWord(previous, line[start:end]) {
			return true
		}
		previous, start = line[start:end], end-1
	}
	return false
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

func joins[Line string | []byte](line Line, i int) bool {
	return strings.IndexByte("./-'", line[i]) >= 0 && i+1 < len(line) && isLetter(line[i+1])
}

func isCross(mark string) bool {
	return mark == "✗" || mark == "✘" || mark == "✖" || mark == "✕" || mark == "❌"
}

func isTroubleWord[Line string | []byte](previous, word Line) bool {
	if size := len(word); size > 5 && string(word[size-5:]) == "Error" || size > 9 && string(word[size-9:]) == "Exception" {
		return true
	}
	var buffer [12]byte
	if len(word) > len(buffer) {
		return false
	}
	for i := range len(word) {
		buffer[i] = word[i] | 0x20
	}
	switch string(buffer[:len(word)]) {
	case "err", "error", "errors", "fail", "fails", "failed", "failing", "failure", "failures", "fatal", "critical", "panic", "panicked",
		"exception", "traceback", "assertion", "abort", "aborted", "killed", "crashed", "segmentation", "segfault",
		"denied", "refused", "rejected", "conflict", "cannot", "can't", "couldn't", "unable", "undefined", "invalid", "timed":
		return true
	case "ok", "found":
		return string(previous) == "not" || string(previous) == "Not"
	case "such":
		return string(previous) == "no" || string(previous) == "No"
	case "not":
		return string(previous) == "could" || string(previous) == "Could"
	}
	return false
}

// IsPlace reports whether a line starts as compilers and tracebacks name a place: path:1:2, path(1,2), or File "path".
func IsPlace[Line string | []byte](line Line) bool {
	i := 0
	for i < len(line) && (line[i] == ' ' || line[i] == '-' || line[i] == '>') {
		i++
	}
	if i+6 < len(line) && string(line[i:i+6]) == `File "` {
		return true
	}
	hasExtension := false
	for ; i < len(line) && line[i] != ':' && line[i] != '(' && line[i] != ' '; i++ {
		hasExtension = hasExtension || line[i] == '.' && joins(line, i)
	}
	if !hasExtension || i == len(line) || line[i] == ' ' {
		return false
	}
	end := i + 1
	for end < len(line) && isDigit(line[end]) {
		end++
	}
	return end > i+1 && end+1 < len(line) && (line[end] == ':' || line[end] == ',') && isDigit(line[end+1])
}
