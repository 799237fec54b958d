package provision

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"rolekit/guidance"
	"rolekit/internal/filetree"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/baseimage"
	"rolekit/roles"
)

// The user of every image, and the folders that are theirs.
const (
	agentID    = 1000
	agentHome  = "home/agent"
	workDir    = "workspace"
	passwdFile = "etc/passwd"
	groupFile  = "etc/group"
)

// Layer is files that are packed together. Layers with one Key have the same files.
type Layer struct {
	Name, Key string
	Files     filetree.Tree
}

// Image is what an image is packed from.
type Image struct {
	Base   *baseimage.Image // nil if the first layer is the base
	Layers []Layer
	Config v1.Config
	Role   *roles.Role // with the base that it is built on
}

// Image returns the plan as layers: one for each part, then the guidance and the receipt.
func (p *Plan) Image() Image {
	image := Image{Base: p.baseImage, Config: p.imageConfig(), Role: cmp.Or(p.role, &roles.Role{Name: p.Role, Description: p.Description})}
	for _, part := range p.Parts {
		image.Layers = append(image.Layers, Layer{part.Name, part.Name + " " + part.Listing, part.files})
	}
	if len(p.last) > 0 { // a step runs on a plan that has not got so far
		image.Layers = append(image.Layers, Layer{"role", filetree.Digest(p.last.Listing()), p.last})
	}
	return image
}

func (p *Plan) imageConfig() v1.Config {
	config := v1.Config{}
	if p.baseImage != nil {
		config = *p.baseImage.Config.Config.DeepCopy()
	}
	env := map[string]string{"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"}
	maps.Copy(env, parseEnv(config.Env))
	if !slices.Contains(strings.Split(env["PATH"], ":"), p.commandDir()) {
		env["PATH"] = p.commandDir() + ":" + env["PATH"]
	}
	env["HOME"] = "/" + agentHome // a uid with no account would get /
	maps.Copy(env, p.Env)
	config.Env = formatEnv(env)
	entrypoint := []string{path.Join(p.commandDir(), "rolekit"), "entrypoint", "--"}
	if !slices.Equal(config.Entrypoint[:min(len(config.Entrypoint), len(entrypoint))], entrypoint) {
		if config.Cmd == nil && config.Entrypoint == nil {
			config.Cmd = []string{"bash"}
		}
		config.Entrypoint = append(entrypoint, config.Entrypoint...)
	}
	// By number, so that Kubernetes can tell that it is not root.
	config.User, config.WorkingDir = fmt.Sprintf("%d:%[1]d", agentID), "/"+workDir
	return config
}

func parseEnv(variables []string) map[string]string {
	env := map[string]string{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	return env
}

func formatEnv(env map[string]string) (variables []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variables = append(variables, name+"="+env[name])
	}
	return variables
}

// agentsFolder is open to every uid, since an image may run under the host's.
func agentsFolder() filetree.File {
	folder := filetree.Folder(0o777)
	folder.UID, folder.GID = agentID, agentID
	return folder
}

func layAccount(system *fileSystem, part filetree.Tree) error {
	for name, lines := range map[string][2]string{
		passwdFile: {"root:*:0:0:root:/root:/bin/sh\n", fmt.Sprintf("agent:*:%d:%[1]d:agent:/%s:/bin/bash\n", agentID, agentHome)},
		groupFile:  {"root:*:0:\n", fmt.Sprintf("agent:*:%d:\n", agentID)},
	} {
		content, err := system.files.Follow(name).Read()
		if err != nil {
			return err
		}
		system.add(part, filetree.Tree{name: filetree.Bytes([]byte(withAccount(string(content), lines[0], lines[1])), 0o644)})
	}
	if system.files["tmp"].Kind == 0 {
		system.replace(part, "tmp", filetree.Folder(0o1777))
	}
	system.replace(part, agentHome, agentsFolder())
	system.replace(part, workDir, agentsFolder())
	return nil
}

// withAccount puts the agent's line right after root's, so that it wins over a base's own user 1000.
func withAccount(file, root, agent string) string {
	var others []string
	for line := range strings.Lines(file) {
		switch name, _, _ := strings.Cut(line, ":"); {
		case name == "root":
			root = strings.TrimSuffix(line, "\n") + "\n"
		case name == "agent" && strings.Contains(line, fmt.Sprintf(":%d:", agentID)):
			agent = strings.TrimSuffix(line, "\n") + "\n"
		case name != "agent":
			others = append(others, line)
		}
	}
	return root + agent + strings.Join(others, "")
}

func imageGuidancePaths(names []string) (paths []string) {
	for _, name := range names {
		if file := agents.All()[name](agents.Home{Dir: agentHome}).Guidance; file != "" {
			paths = append(paths, file)
		}
	}
	return paths
}

// layGuidance writes a real file at each runtime's path, keeping any text that the base has there.
func layGuidance(system *fileSystem, plan *Plan) error {
	for _, name := range imageGuidancePaths(plan.Agents) {
		content, err := system.files[system.files.Locate(name)].Read()
		if err != nil {
			return err
		}
		present, err := guidance.Split("the base's /"+name, content)
		if err != nil {
			return err
		}
		layInHome(system, plan.last, name, filetree.Bytes(present.With(plan.Guidance.Text), 0o644))
	}
	return nil
}

// layInHome gives the agent a file, and the folders above it.
func layInHome(system *fileSystem, part filetree.Tree, name string, file filetree.File) {
	for dir := path.Dir(name); dir != path.Dir(agentHome); dir = path.Dir(dir) {
		system.replace(part, dir, agentsFolder())
	}
	file.UID, file.GID = agentID, agentID
	system.add(part, filetree.Tree{name: file})
}
