// Package frecency knows which files were used often and lately. It only orders answers, so its trouble is nobody's error.
package frecency

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	fileName = "visits.v1"
	halfLife = 3 * 24 * time.Hour
	// maxSize bounds the file. Past it, the older half goes.
	maxSize = 128 << 10
)

// Log is a line for each visit, which all the processes of a workspace append to.
type Log struct {
	path   string
	size   int64
	scores map[string]float64
}

// In returns the log in a folder. For "" it returns one that remembers nothing.
func In(dir string) *Log {
	if dir == "" {
		return &Log{}
	}
	return &Log{path: filepath.Join(dir, fileName)}
}

// Visit notes that a file was read or edited.
func (l *Log) Visit(name string) {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	fmt.Fprintf(file, "%d %q\n", time.Now().Unix(), name)
	if info, err := file.Stat(); err == nil && info.Size() > maxSize {
		content, _ := os.ReadFile(l.path)
		_, newer, _ := bytes.Cut(content[len(content)/2:], []byte{'\n'})
		_ = os.WriteFile(l.path, newer, 0o600)
	}
}

// Scores returns the visits of each file, each counting for less as it ages.
func (l *Log) Scores() map[string]float64 {
	if info, err := os.Stat(l.path); err == nil && info.Size() != l.size {
		content, _ := os.ReadFile(l.path)
		l.size, l.scores = info.Size(), map[string]float64{}
		for line := range strings.SplitSeq(string(content), "\n") {
			when, quoted, _ := strings.Cut(line, " ")
			seconds, _ := strconv.ParseInt(when, 10, 64)
			if name, err := strconv.Unquote(quoted); err == nil {
				l.scores[name] += math.Exp2(-max(time.Since(time.Unix(seconds, 0)).Hours(), 0) / halfLife.Hours())
			}
		}
	}
	return l.scores
}
