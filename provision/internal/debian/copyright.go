package debian

import (
	"path"
	"slices"
	"strings"

	"rolekit/internal/filetree"
)

// CopyrightGlob matches the files in which packages state their licences.
const CopyrightGlob = "usr/share/doc/*/copyright"

// Licenses returns what a package's copyright file says: the licence of each group of its sources.
// A file in prose says nothing that a program can rely on.
func Licenses(files filetree.Tree, name string) (licenses []string) {
	text := readText(files, path.Join("usr/share/doc", name, "copyright"))
	_ = eachStanza(strings.NewReader(text), func(fields stanza) { // an overlong line ends the list
		license, _, _ := strings.Cut(fields.get("License"), "\n")
		sources := strings.Fields(fields.get("Files"))
		// Debian's own build scripts are not installed.
		isInstalled := slices.ContainsFunc(sources, func(glob string) bool { return !strings.HasPrefix(glob, "debian/") })
		if license = strings.TrimSpace(license); isInstalled && license != "" && !slices.Contains(licenses, license) {
			licenses = append(licenses, license)
		}
	})
	return licenses
}

// Installed is a package in dpkg's database.
type Installed struct {
	Name, Version, Architecture string
	// Source is what Debian's security tracker knows it by.
	Source string
}

// Packages returns those that an image came with.
func (s System) Packages() (packages []Installed) {
	for _, fields := range s.status {
		if strings.HasSuffix(fields.get("Status"), " installed") {
			source := strings.NewReplacer(" (", "@", ")", "").Replace(fields.get("Source"))
			packages = append(packages, Installed{fields.get("Package"), fields.get("Version"), fields.get("Architecture"), source})
		}
	}
	return packages
}
