package roles

import (
	"fmt"
	"strings"

	"github.com/hashicorp/go-version"
)

// parseConstraint returns nil for a version that is exact or left open.
func parseConstraint(text string) (version.Constraints, error) {
	if text == "" || isExact(text) {
		return nil, nil
	}
	constraints, err := version.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf(`the version %q is neither exact nor a constraint; write "1.2.3", "~> 1.2" or ">= 1.2, < 2", or leave it out for the newest`, text)
	}
	return constraints, nil
}

func isExact(text string) bool {
	return isWord(text, ".+-~:_") && strings.ContainsAny(text, digits) && !strings.HasSuffix(text, ".x")
}

// ExactVersion returns the tool's version, unless that is a constraint or left open.
func (t Tool) ExactVersion() (string, bool) { return t.Version, isExact(t.Version) }

// Allows reports whether a release meets the tool's version.
func (t Tool) Allows(release string) bool {
	upstream := release
	if t.Scheme() == "deb" {
		upstream = debianUpstream(release)
	}
	if exact, ok := t.ExactVersion(); ok {
		return release == exact || strings.TrimPrefix(upstream, "v") == strings.TrimPrefix(exact, "v")
	}
	constraints, err := parseConstraint(t.Version)
	if err != nil || constraints == nil {
		return err == nil
	}
	parsed, err := version.NewVersion(upstream)
	return err == nil && constraints.Check(parsed)
}

// Newest returns the highest release that the tool allows. An open version takes no prerelease.
func (t Tool) Newest(releases []string) (newest string, found bool) {
	var best *version.Version
	for _, release := range releases {
		if !t.Allows(release) {
			continue
		}
		if _, exact := t.ExactVersion(); exact {
			return release, true
		}
		parsed, err := version.NewVersion(release)
		if err == nil && (t.Version != "" || parsed.Prerelease() == "") && (best == nil || parsed.GreaterThan(best)) {
			best, newest = parsed, release
		}
	}
	return newest, best != nil
}

// debianUpstream turns "1:2.47.3+dfsg1-1~bpo13+1" into "2.47.3".
func debianUpstream(release string) string {
	if _, rest, hasEpoch := strings.Cut(release, ":"); hasEpoch {
		release = rest
	}
	if i := strings.IndexAny(release, "+-~"); i > 0 {
		return release[:i]
	}
	return release
}
