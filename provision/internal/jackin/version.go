package jackin

import (
	"cmp"
	"strconv"
	"strings"
)

const (
	versionPrefix = "v1alpha"
	// newestVersion is the last manifest whose keys are known here.
	newestVersion = 6
)

// number returns the N of v1alphaN, or zero for what is no version. A manifest with none is as old as the first.
func (m manifest) number() int {
	digits, isAlpha := strings.CutPrefix(cmp.Or(m.Version, versionPrefix+"1"), versionPrefix)
	if number, err := strconv.Atoi(digits); isAlpha && err == nil {
		return number
	} else if m.Version == "v1" || strings.HasPrefix(m.Version, "v1beta") {
		return newestVersion + 1
	}
	return 0
}

// neededVersion returns the oldest version that has all the manifest's features.
func (m manifest) neededVersion() int {
	hasProviders := m.Claude != nil && len(m.Claude.Providers) > 0 || m.Codex != nil && len(m.Codex.Providers) > 0 || m.Opencode != nil && len(m.Opencode.Providers) > 0
	switch {
	case m.Docker != nil:
		return 6
	case hasProviders:
		return 5
	case m.Kimi != nil:
		return 4
	case m.Opencode != nil:
		return 3
	}
	return 1
}
