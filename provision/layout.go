package provision

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"rolekit/internal/filetree"
	"rolekit/internal/quote"
	"rolekit/internal/suggest"
	"rolekit/provision/internal/debian"
	"rolekit/provision/internal/sources"
)

// layOut puts all ingredients in one file system, and notes which part each file belongs to.
func (p *planner) layOut(gathered ingredients) error {
	plan := p.plan
	plan.baseImage, plan.last = gathered.base.Image, filetree.Tree{}
	system := newFileSystem(gathered.base.Skeleton)
	var packages []debian.Package
	for _, item := range gathered.items {
		part, err := p.layPart(system, item, gathered.base)
		if err != nil {
			return p.blame(item.tool, err)
		}
		plan.Parts, packages = append(plan.Parts, part), append(packages, item.Debian...)
	}
	system.add(plan.last, debian.Database(gathered.base.System, packages, system.files))
	// Commands come second: a Debian tool's may be in any package, or be an alternative.
	for i, item := range gathered.items {
		if item.recorded != nil {
			continue
		}
		part := &plan.Parts[i]
		if err := p.layCommands(system, part, item); err != nil {
			return p.role.At("tools", item.tool.Name, "bin").Errorf("%s: %w", item.tool.Name, err)
		}
		item.Files = nil // a large image's lists are most of our memory
		system.add(part.files, filetree.Tree{path.Dir(plan.listingPath(part.Name)): filetree.Folder(0o755)})
		listing := filetree.Bytes(part.files.Listing(), 0o644)
		part.Listing, part.files[plan.listingPath(part.Name)] = listing.SHA256, listing
	}
	if plan.isImage() {
		if err := layGuidance(system, plan); err != nil {
			return err
		}
	}
	receipt, err := plan.receipt()
	system.add(plan.last, filetree.Tree{plan.inRoot(receiptName): receipt})
	return err
}

func (p *planner) layPart(system *fileSystem, item *ingredient, base sources.Base) (Part, error) {
	if item.recorded != nil {
		part := *item.recorded
		part.Check = item.tool.Check
		return part, nil
	}
	part := Part{
		Name: item.tool.Name, Source: item.tool.Source, Version: item.version, Pins: pinsDigest(p.role, item.tool, item.pins),
		Check: item.tool.Check, FromHost: item.fromHost != nil, files: make(filetree.Tree, len(item.Files)),
	}
	switch {
	case item.tool.Name == baseName:
		system.add(part.files, base.Seed)
		system.add(part.files, item.Files)
		return part, layAccount(system, part.files)
	case isDebian(item.tool):
		system.add(part.files, item.Files)
	default:
		system.addConfined(part.files, p.plan.inRoot("tools", item.tool.Name), item.Files)
	}
	return part, nil
}

// layCommands gives each name in the tool's `bin`, and no other, a place on PATH.
func (p *planner) layCommands(system *fileSystem, part *Part, item *ingredient) error {
	plan, links := p.plan, filetree.Tree{}
	for _, command := range item.tool.Bin {
		target := item.fromHost[command] // absolute, or relative to the folder of commands
		switch {
		case part.FromHost && target == "":
			continue
		case part.FromHost:
		case isDebian(item.tool):
			if target = findSystemCommand(system.files, command); target == "" {
				return noSuchCommand(command, item.Files)
			}
		default:
			name, err := findOwnCommand(item, command)
			if err != nil {
				return err
			}
			// Archives made on Windows, and npm's, leave it to the installer to make a command executable.
			program, _ := item.Files.Resolve(name)
			program = system.files.Locate(plan.inRoot("tools", item.tool.Name)) + "/" + program
			file := part.files[program]
			file.Mode = 0o755
			part.files[program], target = file, path.Join("../tools", item.tool.Name, name)
			if plan.isImage() {
				// A login shell resets PATH, but keeps this folder on it.
				links["usr/local/bin/"+command] = filetree.LinkTo(path.Join(plan.commandDir(), command))
			}
		}
		part.Commands, links[plan.inRoot("bin", command)] = append(part.Commands, command), filetree.LinkTo(target)
		if env := envOf(p.role, item.tool); len(env) > 0 && !plan.isImage() {
			if !path.IsAbs(target) {
				target = path.Join(plan.commandDir(), target)
			}
			links[plan.inRoot("bin", command)] = launcher(target, env)
		}
	}
	system.add(part.files, links)
	return nil
}

// launcher gives a command its variables in a home, where nothing else would.
func launcher(program string, env map[string]string) filetree.File {
	script := "#!/bin/sh\n"
	for _, name := range slices.Sorted(maps.Keys(env)) {
		script += "export " + name + "=" + quote.Shell(env[name]) + "\n"
	}
	return filetree.Bytes([]byte(script+"exec "+quote.Shell(program)+` "$@"`+"\n"), 0o755)
}

func findSystemCommand(files filetree.Tree, command string) string {
	for _, dir := range []string{"/usr/bin/", "/usr/sbin/", "/bin/", "/sbin/", "/usr/games/"} {
		if files.Follow(dir + command).IsExecutable() {
			return dir + command
		}
	}
	return ""
}

func findOwnCommand(item *ingredient, command string) (string, error) {
	if declared, ok := item.Commands[command]; ok {
		if _, inside := item.Files.Resolve(declared); inside && item.Files.Follow(declared).Kind == filetree.Regular {
			return declared, nil
		}
	}
	if found, ok := sources.FindCommand(item.Files, command); ok {
		return found, nil
	}
	return "", noSuchCommand(command, item.Files, slices.Collect(maps.Keys(item.Commands))...)
}

func noSuchCommand(command string, files filetree.Tree, declared ...string) error {
	const mostListed = 30
	names := declared
	for name, file := range files {
		if file.IsExecutable() && (path.Base(path.Dir(name)) == "bin" || len(files) < mostListed) {
			names = append(names, path.Base(name))
		}
	}
	hint := suggest.Hint(command, slices.Compact(slices.Sorted(slices.Values(names))))
	return fmt.Errorf("the package has no command %q to put in `bin`%.400s", command, hint)
}
