package sources

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"rolekit/internal/filetree"
	"rolekit/roles"
)

// FindCommand returns the path of the file that is most likely the named command:
// an executable before a plain file, one in bin/ before any other, then the least deep.
func FindCommand(files filetree.Tree, name string) (found string, ok bool) {
	bestRank := 0
	for candidate := range files {
		if path.Base(candidate) != name || files.Follow(candidate).Kind != filetree.Regular {
			continue
		}
		rank := strings.Count(candidate, "/")
		if path.Base(path.Dir(candidate)) != "bin" {
			rank += 1 << 10
		}
		if !files.Follow(candidate).IsExecutable() {
			rank += 1 << 20
		}
		if !ok || rank < bestRank || rank == bestRank && candidate < found {
			found, bestRank, ok = candidate, rank, true
		}
	}
	return found, ok
}

// newest returns the highest release that the tool allows, or says which there are.
func newest(tool roles.Tool, releases []string) (string, error) {
	if release, ok := tool.Newest(releases); ok {
		return release, nil
	}
	var known version.Collection
	for _, release := range releases {
		if parsed, err := version.NewVersion(release); err == nil && parsed.Prerelease() == "" {
			known = append(known, parsed)
		}
	}
	if len(known) == 0 {
		return "", fmt.Errorf("%s has no release; name an exact version", tool.Package())
	}
	latest := slices.MaxFunc(known, (*version.Version).Compare)
	return "", fmt.Errorf("no release of %s meets the version %q; the newest is %s", tool.Package(), tool.Version, latest.Original())
}

// comparisons spells a tool's constraint with plain operators, which conda and cargo both read.
func comparisons(tool roles.Tool) string {
	var plain []string
	for part := range strings.SplitSeq(strings.ReplaceAll(tool.Version, " ", ""), ",") {
		floor, pessimistic := strings.CutPrefix(part, "~>")
		parsed, err := version.NewVersion(floor)
		switch given := strings.Count(floor, "."); {
		case !pessimistic || err != nil:
			plain = append(plain, part)
		case given == 0:
			plain = append(plain, ">="+floor)
		default:
			ceiling := parsed.Segments()[:min(given, len(parsed.Segments()))]
			ceiling[len(ceiling)-1]++
			plain = append(plain, ">="+floor, "<"+strings.ReplaceAll(strings.Trim(fmt.Sprint(ceiling), "[]"), " ", "."))
		}
	}
	return strings.Join(plain, ",")
}
