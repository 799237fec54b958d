package recall

import (
	"os"
	"strings"
)

// A recalled text is never shortened again. It may have gone through any program on its way,
// so a recall leaves a mark for each run that it is inside of.
const runsVariable = "ROLEINDEX_RUNS"

// Inside returns the variable that tells a command which runs it is part of.
func Inside(run string) string {
	return runsVariable + "=" + strings.TrimSpace(os.Getenv(runsVariable)+" "+run)
}

// Mark tells the runs around this process that their output holds a recalled text.
func (s Store) Mark() {
	for run := range strings.FieldsSeq(os.Getenv(runsVariable)) {
		if isID(run) {
			_ = s.place.Write(run+".recalled", 0, nil) // where this fails, so does keeping an original, and nothing is shortened
		}
	}
}

// WasMarked reports whether anything was recalled inside a run, and forgets it.
func (s Store) WasMarked(run string) bool {
	mark := s.place.Find(run + ".recalled")
	_ = os.Remove(mark)
	return mark != ""
}
