package debian

import (
	"crypto/md5" //nolint:gosec // dpkg's own checksum for configuration files
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"rolekit/internal/filetree"
)

const (
	statusFile = "var/lib/dpkg/status"
	infoDir    = "var/lib/dpkg/info/"
)

// record adds what dpkg keeps about an installed package, which scanners and a later apt-get read.
func (p *Package) record(control filetree.Tree) error {
	fields := stanza(readText(control, "control"))
	name := fields.get("Package")
	if name == "" || strings.Contains(name+fields.get("Architecture"), "/") {
		return errors.New("it has no valid control file")
	}
	// The long description is dropped: the status file is in the layer that every edit pushes.
	status := "Package: " + name + "\nStatus: install ok installed\n" + string(fields.only(
		"Essential", "Protected", "Priority", "Section", "Installed-Size", "Maintainer", "Architecture", "Multi-Arch", "Source",
		"Version", "Replaces", "Provides", "Depends", "Pre-Depends", "Breaks", "Conflicts", "Description"))
	heading := "Conffiles:\n"
	for conffile := range strings.FieldsSeq(readText(control, "conffiles")) {
		if file := p.Files[strings.TrimPrefix(conffile, "/")]; file.Kind == filetree.Regular {
			content, err := file.Read()
			if err != nil {
				return err
			}
			status += fmt.Sprintf("%s %s %x\n", heading, conffile, md5.Sum(content)) //nolint:gosec // as above
			heading = ""
		}
	}
	p.status = stanza(status)

	if fields.get("Multi-Arch") == "same" {
		name += ":" + fields.get("Architecture")
	}
	list := "/.\n"
	if paths := p.Files.Paths(); len(paths) > 0 {
		list += "/" + strings.Join(paths, "\n/") + "\n"
	}
	p.Files[infoDir+name+".list"] = filetree.Bytes([]byte(list), 0o644)
	for script, file := range control {
		if script != "control" && file.Kind == filetree.Regular {
			p.Files[infoDir+name+"."+script] = file
		}
	}
	return nil
}

// alternative is a generic command, such as cc, that a package offers to stand behind.
type alternative struct {
	link, name, target string
	priority           int
}

// findAlternatives reads the plain `update-alternatives --install` calls of a maintainer script.
func findAlternatives(script string) []alternative {
	var found []alternative
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
		if !strings.Contains(line, "--install") {
			continue
		}
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "", ";", " ").Replace(line))
		i := slices.Index(words, "--install")
		if i < 1 || len(words) < i+5 || !slices.Contains(words[:i], "update-alternatives") || strings.HasPrefix(words[0], "#") {
			continue
		}
		link, name, target := words[i+1], words[i+2], words[i+3]
		priority, err := strconv.Atoi(words[i+4])
		if err == nil && path.IsAbs(link) && path.IsAbs(target) && !strings.ContainsAny(link+name+target, "$`") && !strings.Contains(name, "/") {
			found = append(found, alternative{path.Clean(link), name, target, priority})
		}
	}
	return found
}

// Database returns the files that describe all packages at once: dpkg's status and the alternatives.
// files is the system with the packages in it.
func Database(system System, packages []Package, files filetree.Tree) filetree.Tree {
	database := filetree.Tree{}
	if len(packages) == 0 {
		return database
	}
	status := map[string]string{}
	for _, fields := range system.status {
		status[fields.get("Package")+" "+fields.get("Architecture")] = string(fields)
	}
	offers := map[string][]alternative{}
	for _, unpacked := range packages {
		status[unpacked.status.get("Package")+" "+unpacked.status.get("Architecture")] = string(unpacked.status)
		for _, offer := range unpacked.alternatives {
			// A choice that the base has made stays.
			if files.Follow(offer.target).Kind == filetree.Regular && files["etc/alternatives/"+offer.name].Kind == 0 && !slices.Contains(offers[offer.name], offer) {
				offers[offer.name] = append(offers[offer.name], offer)
			}
		}
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(status)) {
		text.WriteString(status[name] + "\n")
	}
	database[statusFile] = filetree.Bytes([]byte(text.String()), 0o644)
	for name, candidates := range offers {
		best := slices.MaxFunc(candidates, func(a, b alternative) int { return a.priority - b.priority })
		record := "auto\n" + best.link + "\n\n"
		for _, offer := range candidates {
			record += fmt.Sprintf("%s\n%d\n", offer.target, offer.priority)
		}
		database[best.link[1:]] = filetree.LinkTo("/etc/alternatives/" + name)
		database["etc/alternatives/"+name] = filetree.LinkTo(best.target)
		database["var/lib/dpkg/alternatives/"+name] = filetree.Bytes([]byte(record+"\n"), 0o644)
	}
	return database
}
