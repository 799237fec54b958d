package provision

import (
	"context"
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
func (p *planner) layOut(ctx context.Context, gathered ingredients) error {
	plan := p.plan
	plan.baseImage, plan.skeleton, plan.last = gathered.base.Image, gathered.base.Skeleton, filetree.Tree{}
	plan.recordBuiltBase()
	system, above := newFileSystem(gathered.base.Skeleton), gathered.items
	var err error
	if len(p.role.Steps) > 0 && p.ownsSystem() {
		if above, err = p.laySteps(ctx, system, gathered); err != nil {
			return err
		}
	} else if len(p.role.Steps) > 0 && !plan.isImage() {
		p.session.Progress.Warnf("the role's steps run only in an image, and are left out")
	}
	if err := p.layTools(system, gathered.base, above, plan.last); err != nil {
		return err
	}
	if err := p.layFiles(system); err != nil {
		return err
	}
	if p.ownsSystem() {
		if err := layGuidance(system, plan); err != nil {
			return err
		}
	}
	receipt, err := plan.receipt()
	system.add(plan.last, filetree.Tree{plan.inRoot(receiptName): receipt})
	return err
}

// layTools adds a part for each item. What describes all Debian packages at once goes into database.
func (p *planner) layTools(system *fileSystem, base sources.Base, items []*ingredient, database filetree.Tree) error {
	parts := make([]Part, len(items))
	var packages []debian.Package
	for i, item := range items {
		var err error
		if parts[i], err = p.layPart(system, item, base); err != nil {
			return p.blame(item.tool, err)
		}
		packages = append(packages, item.Debian...)
	}
	system.add(database, debian.Database(base.System, packages, system.files))
	// Commands come second: a Debian tool's may be in any package, or be an alternative.
	for i, item := range items {
		if item.recorded != nil {
			p.plan.Parts = append(p.plan.Parts, parts[i])
			continue
		}
		if err := p.layCommands(system, &parts[i], item); err != nil {
			return p.role.At("tools", item.tool.Name, "bin").Errorf("%s: %w", item.tool.Name, err)
		}
		item.Files = nil // a large image's lists are most of our memory
		p.plan.addPart(system, parts[i])
	}
	return nil
}

// addPart closes a part with the list of its files.
func (p *Plan) addPart(system *fileSystem, part Part) {
	system.add(part.files, filetree.Tree{path.Dir(p.listingPath(part.Name)): filetree.Folder(0o755)})
	listing := filetree.Bytes(part.files.Listing(), 0o644)
	part.Listing, part.files[p.listingPath(part.Name)] = listing.SHA256, listing
	p.Parts = append(p.Parts, part)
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
		pins: item.contents(), licenses: item.Licenses, linked: item.Linked,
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
		if env := p.envFor(item.tool); len(env) > 0 && !plan.isImage() {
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
