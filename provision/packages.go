package provision

import (
	"cmp"
	"slices"
	"strings"

	"rolekit/internal/sbom"
	"rolekit/provision/internal/debian"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// Packages lists all that the plan holds: what is pinned, what is compiled in, and what a base or a step had dpkg install.
func (p *Plan) Packages() []sbom.Package {
	root := p.allFiles(p.skeleton)
	system := debian.ReadSystem(root)
	installed := system.Packages()
	var packages []sbom.Package
	for _, part := range p.Parts {
		scheme, pins := schemeOf(part.Name, part.Source), part.pins
		if scheme == "builtin" {
			pins = []roles.Pin{{Name: roles.Tool{Source: part.Source}.Package(), Version: part.Version}}
		}
		for _, pin := range pins {
			found := sbom.Package{Tool: part.Name, Scheme: scheme, Name: pin.Name, Version: pin.Version, File: pin.File, SHA256: pin.SHA256, Licenses: []string{part.licenses[pin.Name]}}
			switch {
			case part.Name == baseName && sources.IsImage(pin):
				if found.Scheme, found.File = "oci", ""; p.role.Dockerfile().File == "" {
					found.Name = strings.TrimPrefix(part.Source, "docker://")
				}
			case scheme == "deb":
				found.Licenses = debian.Licenses(root, pin.Name)
				if i := slices.IndexFunc(installed, func(it debian.Installed) bool { return it.Name == pin.Name && it.Version == pin.Version }); i >= 0 {
					found.Architecture, found.Upstream = installed[i].Architecture, installed[i].Source
					installed = slices.Delete(installed, i, i+1)
				}
			}
			packages = append(packages, found)
		}
		for _, library := range part.linked {
			packages = append(packages, sbom.Package{Tool: part.Name, Scheme: library.Scheme, Name: library.Name, Version: library.Version, IsLinked: true})
		}
	}
	for _, it := range installed {
		packages = append(packages, sbom.Package{Tool: baseName, Scheme: "deb", Name: it.Name, Version: it.Version, Architecture: it.Architecture, Upstream: it.Source, Licenses: debian.Licenses(root, it.Name)})
	}
	for i, found := range packages {
		packages[i].Distribution = system.Release
		// A tool's name stands for the package that its source names, and not for that one's dependencies.
		declared := p.role.Licenses.Declared[found.Name]
		if tool := p.role.Tools[found.Tool]; !found.IsLinked && (found.Name == tool.Name || strings.HasPrefix(tool.Package()+"/", found.Name+"/")) {
			declared = cmp.Or(declared, p.role.Licenses.Declared[found.Tool])
		}
		if declared != "" {
			packages[i].Licenses = []string{declared}
		}
	}
	return packages
}
