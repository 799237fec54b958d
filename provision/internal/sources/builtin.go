package sources

import (
	"context"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"rolekit/internal/beside"
	"rolekit/internal/command"
	"rolekit/internal/filetree"
	"rolekit/internal/models"
	"rolekit/internal/suggest"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

// builtinDirVariable names a folder with rolekit and roleindex for the image's platform.
const builtinDirVariable = "ROLEKIT_BUILTIN_DIR"

// builtin is "builtin:NAME": a program of this release.
type builtin struct{}

func (builtin) Resolve(context.Context, Request) (string, []roles.Pin, error) {
	return command.Version, nil, nil
}

func (builtin) Unpack(ctx context.Context, r Request, _ []roles.Pin) (Package, error) {
	name := r.Tool.Package()
	if name == RustLint {
		return rustLint(r.Tool), nil
	} else if name != "rolekit" && name != "roleindex" {
		return Package{}, fmt.Errorf("there is no builtin %q%s", name, suggest.Hint(name, []string{"roleindex", RustLint}))
	}
	self, err := beside.Self()
	if err != nil {
		return Package{}, err
	}
	cross := r.Platform.OS() + "-" + r.Platform.Arch()
	crossDir, installedDir := filepath.Join(filepath.Dir(self), cross), filepath.Join(filepath.Dir(self), "..", "lib", "rolekit", cross)
	onPath, _ := exec.LookPath(name)
	// The one beside us comes first: a cross build of the same platform may be older.
	candidates := []string{filepath.Join(filepath.Dir(self), name), filepath.Join(crossDir, name), filepath.Join(installedDir, name), onPath}
	if name == "rolekit" {
		candidates[0] = self
	}
	if dir := os.Getenv(builtinDirVariable); dir != "" {
		candidates = []string{filepath.Join(dir, name)}
	}
	for _, candidate := range candidates {
		if target, err := filepath.EvalSymlinks(candidate); candidate != "" && err == nil && platformOf(target) == r.Platform {
			file, err := r.Cache.Program(ctx, target)
			files, runner := filetree.Tree{name: file}, filepath.Join(filepath.Dir(target), models.Runner)
			if name == "roleindex" && r.HasModel && err == nil {
				if files[models.Runner], err = r.Cache.Program(ctx, runner); err != nil {
					err = fmt.Errorf("a role with a model needs %s beside roleindex: %w", models.Runner, err)
				}
			}
			return Package{Files: files, Licenses: map[string]string{name: command.License}, Linked: goModulesIn(files)}, err
		}
	}
	return Package{}, download.Unavailablef("found no %s for %s; run `make cross` in rolekit's checkout, or put it in %s, or name its folder in %s",
		name, r.Platform, crossDir, builtinDirVariable)
}

// platformOf takes a program that is not ELF to be for this machine, unless this is Linux.
func platformOf(program string) roles.Platform {
	file, err := elf.Open(program)
	if err != nil {
		if roles.Host().OS() == "linux" {
			return ""
		}
		return roles.Host()
	}
	defer file.Close()
	return map[elf.Machine]roles.Platform{elf.EM_X86_64: "linux/amd64", elf.EM_AARCH64: "linux/arm64"}[file.Machine]
}
