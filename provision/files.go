package provision

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/guidance"
	"rolekit/internal/filetree"
	"rolekit/internal/tokens"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/registrar"
	"rolekit/roles"
)

// filesPart holds a role's skills, filters and plain files. register copies them from its folder among the tools.
const (
	filesPart    = "role.files"
	skillsDir    = "skills"
	homeFilesDir = "home"
)

// layFiles adds the skills and the plain files. An image has them in its home too, for a launcher that skips the entrypoint.
func (p *planner) layFiles(system *fileSystem) (err error) {
	plan, part := p.plan, Part{Name: filesPart, Source: "files", files: filetree.Tree{}}
	if plan.Skills, err = skillCosts(p.role); err != nil {
		return err
	}
	for _, skill := range guidance.Skills(p.role) {
		layer := part.files
		if _, isOwn := p.role.Skills[skill.Name]; !isOwn {
			layer = plan.last // it is guidance, and changes as often
		}
		p.laySkill(system, layer, skill)
	}
	files := p.role.PlainFiles()
	for _, target := range files.Paths() {
		switch name, isInHome := strings.CutPrefix(target, "~/"); {
		case isInHome:
			plan.HomeFiles = append(plan.HomeFiles, name)
			system.addConfined(part.files, plan.inRoot("tools", filesPart, homeFilesDir), filetree.Tree{name: files[target]})
			if p.ownsSystem() {
				layInHome(system, part.files, path.Join(agentHome, name), files[target])
			}
		case !plan.isImage():
			p.session.Progress.Warnf("%s is outside the home, so it goes only in an image", target)
		case system.files.Follow(target).Kind == filetree.Dir:
			return p.role.At("files", target).Errorf("%s is a folder of the image; name the file in it", target)
		default:
			system.add(part.files, filetree.Tree{target[1:]: files[target]})
		}
	}
	if plan.Saving != nil && plan.Saving.HasFilters {
		system.addConfined(part.files, plan.inRoot("tools", filesPart, filtersDir), p.role.Filters())
	}
	if len(part.files) > 0 {
		plan.addPart(system, part)
	}
	return nil
}

func (p *planner) laySkill(system *fileSystem, layer filetree.Tree, skill roles.Skill) {
	system.addConfined(layer, p.plan.inRoot("tools", filesPart, skillsDir, skill.Name), skill.Files)
	if !p.ownsSystem() {
		return
	}
	files := registrar.WithMarker(skill.Files)
	for _, agent := range p.role.Agents {
		for _, name := range files.Paths() {
			layInHome(system, layer, path.Join(agents.All()[agent](agents.Home{Dir: agentHome}).Skills, skill.Name, name), files[name])
		}
	}
}

// skillCosts returns the tokens of each skill that are there in every session.
func skillCosts(role *roles.Role) (costs map[string]int, err error) {
	costs = map[string]int{}
	for _, skill := range guidance.Skills(role) {
		if costs[skill.Name], err = tokens.Count(skill.Name + ": " + skill.Description); err != nil {
			return nil, err
		}
	}
	return costs, nil
}

func (p *Plan) skillTokens() (total int) {
	for _, count := range p.Skills {
		total += count
	}
	return total
}

// installedFiles reads a folder of the installed filesPart.
func (p *Plan) installedFiles(dir ...string) (filetree.Tree, error) {
	files, err := filetree.Scan(filepath.Join(p.root, "tools", filesPart, filepath.Join(dir...)))
	if err != nil {
		return nil, fmt.Errorf("%w; install the role again", err)
	}
	maps.DeleteFunc(files, func(_ string, file filetree.File) bool { return file.Kind != filetree.Regular })
	for name, file := range files {
		files[name] = file.Portable()
	}
	return files, nil
}

func isBelow(target, dir string) bool {
	return dir != "" && strings.HasPrefix(target+"/", path.Clean(dir)+"/")
}

// isManaged reports whether rolekit merges into or writes a path, which starts with ~/ or /.
func isManaged(target string) bool {
	taken := []string{"/" + imageRoot, "/" + agentHome, "/" + workDir, "~/" + homeRoot, "~/.local/state/rolekit"}
	for _, runtime := range agents.All() {
		layout := runtime(agents.Home{Dir: "~"})
		taken = append(taken, layout.Guidance, layout.Skills)
		for _, config := range layout.Configs {
			taken = append(taken, config.Paths...)
		}
	}
	return slices.ContainsFunc(taken, func(dir string) bool { return isBelow(target, dir) })
}

func checkFiles(role *roles.Role) error {
	var problems []error
	targets := slices.DeleteFunc(role.PlainFiles().Paths(), func(target string) bool { return !isManaged(target) })
	for _, written := range slices.Sorted(maps.Keys(role.Files)) {
		if i := slices.IndexFunc(targets, func(target string) bool { return isBelow(target, written) }); i >= 0 {
			problems = append(problems, role.At("files", written).Errorf("rolekit manages %s, so it cannot be a plain file; write the home as ~/, and use [guidance], [skills], [hooks] or a tool's mcp for an agent's own files", targets[i]))
		}
	}
	return errors.Join(problems...)
}
