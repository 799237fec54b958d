package jackin

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/dockerfile"
	"rolekit/internal/quote"
	"rolekit/internal/shellscript"
	"rolekit/roles"
)

const asToolOrStep = "make it a tool, or else one of [steps]"

func (a *adoption) instruction(instruction dockerfile.Instruction) {
	switch instruction.Name {
	case "ARG", "USER", "SHELL", "WORKDIR": // these only shape the lines that follow
	case "ENV":
		for _, word := range instruction.Words {
			if name, value, _ := strings.Cut(word, "="); strings.Contains(value, "${") {
				a.leave(instruction.At, "ENV "+word, "write its whole value in [env]")
			} else {
				a.set("env", name, value)
			}
		}
	case "RUN":
		commands, err := shellscript.Commands(instruction.Script, instruction.Variables)
		if err != nil || slices.ContainsFunc(commands, func(c shellscript.Command) bool { return !c.IsPlain }) && !slices.ContainsFunc(commands, func(c shellscript.Command) bool { return c.Is("apt-get") }) {
			a.leave(instruction.At, instruction.Original, asToolOrStep)
			return
		}
		for _, command := range commands {
			if !isHousekeeping(command) && !a.install(command) {
				a.leave(instruction.At, "RUN "+quote.Shell(command.Words...), asToolOrStep)
			}
		}
	case "COPY":
		if !a.copy(instruction) {
			a.leave(instruction.At, instruction.Original, "add it to [files] or [skills]")
		}
	default:
		a.leave(instruction.At, instruction.Original, "a role has nothing like it; keep it with a dockerfile: base")
	}
}

// isHousekeeping picks what only serves a Dockerfile's own layers.
func isHousekeeping(command shellscript.Command) bool {
	isCache := func(name string) bool { return strings.HasPrefix(name, "/var/") || strings.HasPrefix(name, "/tmp/") }
	return command.Is("set") || command.Is("rm") && !slices.ContainsFunc(command.Operands(), func(name string) bool { return !isCache(name) }) ||
		slices.ContainsFunc([]string{"update", "clean", "autoremove"}, func(verb string) bool { return command.Is("apt-get", verb) || command.Is("apt", verb) })
}

// install carries a command over if it installs packages by name, with no flag that would be lost.
func (a *adoption) install(command shellscript.Command) bool {
	var version string
	if i := slices.Index(command.Words, "--version"); i >= 0 && i+1 < len(command.Words) {
		version, command.Words = command.Words[i+1], slices.Delete(slices.Clone(command.Words), i, i+2)
	}
	harmless := []string{"-y", "--yes", "-q", "-qq", "--no-install-recommends", "--locked", "--force", "-g", "--global", "--ignore-scripts"}
	if slices.ContainsFunc(command.Words, func(word string) bool {
		return strings.HasPrefix(word, "-") && !slices.Contains(harmless, word) || strings.ContainsFunc(word, isOdd) || strings.HasPrefix(word, ".") || strings.Contains(word, "://")
	}) || len(command.Operands()) < 2 {
		return false
	}
	names, isGlobal := command.Operands()[1:], slices.Contains(command.Words, "-g") || slices.Contains(command.Words, "--global")
	switch {
	case command.Is("apt-get", "install") || command.Is("apt", "install"):
		a.packages = append(a.packages, names...)
	case command.Is("cargo", "install"), command.Is("go", "install"), isGlobal && (command.Is("npm", "install") || command.Is("npm", "i")):
		for _, name := range names {
			a.addTool(command.Program(), name, version)
		}
	default:
		return false
	}
	return true
}

// isOdd picks what no package's name or version holds.
func isOdd(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`$=*,"\`, r) }

func (a *adoption) addTool(scheme, spec, version string) {
	if i := strings.LastIndexByte(spec, '@'); i > 0 {
		spec, version = spec[:i], spec[i+1:]
	}
	tool := roles.Tool{Source: scheme + ":" + spec, Version: strings.TrimPrefix(version, "v")}
	if _, isExact := tool.ExactVersion(); !isExact { // a tag or a range of the ecosystem's own; the lock pins the newest
		tool.Version = ""
	} else if strings.Count(tool.Version, ".") < 2 {
		tool.Version = "~> " + tool.Version + ".0"
	}
	name := path.Base(spec)
	if name == "cli" || strings.Trim(name, "v0123456789") == "" {
		name = strings.TrimPrefix(path.Base(path.Dir(spec)), "@")
	}
	a.tools[strings.ReplaceAll(name, ".", "-")] = tool
}

// copy carries over one file or folder of the repository: as the guidance, a skill or a plain file.
func (a *adoption) copy(instruction dockerfile.Instruction) bool {
	if a.canCopy == nil || len(instruction.Words) != 2 || slices.ContainsFunc(instruction.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--from") }) {
		return false
	}
	source, target := path.Clean(instruction.Words[0]), instruction.Words[1]
	info, err := os.Stat(a.path(source))
	if err != nil || source == "." || !filepath.IsLocal(source) || !path.IsAbs(target) || strings.Contains(target, "$") {
		return false
	}
	if !info.IsDir() && strings.HasSuffix(target, "/") {
		target += path.Base(source)
	}
	if below, isInHome := strings.CutPrefix(path.Clean(target), "/home/agent/"); isInHome {
		target = "~/" + below
	}
	_, noSkill := os.Stat(a.path(path.Join(source, roles.SkillFile)))
	switch name := path.Base(target); {
	case (name == "CLAUDE.md" || name == "AGENTS.md") && !a.canCopy(target) && (a.guidance == "" || a.guidance == source):
		a.guidance = source
	case noSkill == nil && path.Base(path.Dir(path.Clean(target))) == "skills":
		a.set("skills", name, source)
	case a.canCopy(target):
		a.set("files", path.Clean(target), source)
	default:
		return false
	}
	return true
}
