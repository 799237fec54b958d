// Package sbom writes a list of packages as an SPDX 2.3 document.
package sbom

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/package-url/packageurl-go"
	"github.com/spdx/tools-golang/spdx/v2/common"
	spdx "github.com/spdx/tools-golang/spdx/v2/v2_3"

	"rolekit/internal/command"
	"rolekit/internal/filetree"
	"rolekit/internal/license"
)

// MediaType is that of a Document.
const MediaType = "application/spdx+json"

const noAssertion = "NOASSERTION"

// Package is one that a Tool brings. It has no address, as the lock has none.
type Package struct {
	Tool, Scheme, Name, Version string
	File, SHA256                string
	Licenses                    []string // as the package states them
	// IsLinked says that it was compiled into the tool.
	IsLinked bool
	// These three are for Debian's packages. Upstream is the source package.
	Distribution, Architecture, Upstream string
}

// purl returns the name that scanners know the package by.
func (p Package) purl() string {
	kind := cmp.Or(map[string]string{"npm": "npm", "conda": "conda", "cargo": "cargo", "go": "golang", "deb": "deb", "github": "github", "oci": "oci"}[p.Scheme], "generic")
	namespace, name := path.Split(p.Name)
	version, qualifiers := p.Version, map[string]string{}
	switch p.Scheme {
	case "deb":
		namespace, qualifiers = "debian", map[string]string{"arch": p.Architecture, "distro": p.Distribution, "upstream": p.Upstream}
	case "conda":
		qualifiers = map[string]string{"channel": "conda-forge", "subdir": path.Dir(p.File)}
	case "oci":
		name, _, _ = strings.Cut(strings.ReplaceAll(strings.TrimPrefix(name, "oci:"), "@", ":"), ":")
		namespace, version = "", "sha256:"+p.SHA256
	}
	set := slices.DeleteFunc(packageurl.QualifiersFromMap(qualifiers), func(qualifier packageurl.Qualifier) bool { return qualifier.Value == "" })
	return packageurl.NewPackageURL(kind, strings.TrimSuffix(namespace, "/"), name, version, set, "").ToString()
}

func (p Package) spdx() *spdx.Package {
	described := &spdx.Package{
		PackageName: p.Name, PackageVersion: p.Version, PackageFileName: p.File,
		PackageSPDXIdentifier:     common.ElementID("Package-" + filetree.Digest([]byte(p.purl() + p.SHA256))[:16]),
		PackageDownloadLocation:   noAssertion,
		IsFilesAnalyzedTagPresent: true,
		PackageLicenseDeclared:    cmp.Or(license.Join(license.Normalize(p.Licenses)), noAssertion),
		PackageExternalReferences: []*spdx.PackageExternalReference{{Category: common.CategoryPackageManager, RefType: common.TypePackageManagerPURL, Locator: p.purl()}},
	}
	switch {
	case p.SHA256 == "":
	case p.Scheme == "go": // no file has this digest
		described.PackageFileName, described.PackageComment = "", "The module's go.sum hash, in hex: "+p.SHA256
	default:
		described.PackageChecksums = []common.Checksum{{Algorithm: common.SHA256, Value: p.SHA256}}
	}
	return described
}

// Document describes an image by its packages and nothing else, so that a guidance edit leaves its bytes alone.
func Document(name string, created time.Time, packages []Package) ([]byte, error) {
	image := &spdx.Package{PackageName: name, PackageSPDXIdentifier: "Image", PackageDownloadLocation: noAssertion, IsFilesAnalyzedTagPresent: true, PrimaryPackagePurpose: "CONTAINER"}
	document := spdx.Document{
		SPDXVersion: spdx.Version, DataLicense: spdx.DataLicense, SPDXIdentifier: "DOCUMENT", DocumentName: name,
		CreationInfo: &spdx.CreationInfo{Created: created.Format(time.RFC3339), Creators: []common.Creator{{CreatorType: "Tool", Creator: "rolekit-" + command.Version}}},
		Packages:     []*spdx.Package{image},
	}
	relate := func(from common.ElementID, kind string, to common.ElementID) {
		document.Relationships = append(document.Relationships, &spdx.Relationship{RefA: common.DocElementID{ElementRefID: from}, RefB: common.DocElementID{ElementRefID: to}, Relationship: kind})
	}
	relate(document.SPDXIdentifier, common.TypeRelationshipDescribe, image.PackageSPDXIdentifier)
	programs, seen := map[string]common.ElementID{}, map[common.ElementID]bool{}
	var names []string
	for _, item := range packages {
		described := item.spdx()
		id := described.PackageSPDXIdentifier
		if item.IsLinked {
			relate(programs[item.Tool], common.TypeRelationshipStaticLink, id)
		} else if programs[item.Tool] = id; !seen[id] {
			relate(image.PackageSPDXIdentifier, common.TypeRelationshipContains, id)
		}
		if !seen[id] {
			seen[id], document.Packages, names = true, append(document.Packages, described), append(names, license.Names(described.PackageLicenseDeclared)...)
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if stated, isOwn := strings.CutPrefix(id, license.RefPrefix); isOwn {
			document.OtherLicenses = append(document.OtherLicenses, &spdx.OtherLicense{LicenseIdentifier: id, LicenseName: stated, ExtractedText: "The package names this licence " + stated + "."})
		}
	}
	content, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	digest := filetree.Digest(content)
	document.DocumentNamespace = fmt.Sprintf("urn:uuid:%s-%s-8%s-8%s-%s", digest[:8], digest[8:12], digest[12:15], digest[15:18], digest[18:30]) // version 8: from a hash
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(document)
	return out.Bytes(), err
}

// IsOurs tells a Document from one that a scanner has attached to the same image.
func IsOurs(document []byte) bool { return bytes.Contains(document, []byte(`"Tool: rolekit-`)) }
