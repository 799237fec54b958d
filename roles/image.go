package roles

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

func (v *validator) image() {
	image := v.role.Image
	scheme, rest, _ := strings.Cut(image.Base, ":")
	isLocal := (scheme == "oci" || scheme == "dockerfile") && rest != ""
	known := image.Base == "scratch" || scheme == "debian" && isWord(rest, "") || isLocal || scheme == "docker" && len(rest) > len("//") && strings.HasPrefix(rest, "//")
	v.require(known, []string{"image", "base"}, `unknown base %q; write "debian:RELEASE", "docker://REF", "oci:DIR", "dockerfile:FILE" or "scratch"`, image.Base)
	if origin := v.role.owner("image", "base").origin; isLocal && v.role.At("image", "base").File != baseFlag {
		v.require(origin.holds(v.role.BasePath()), []string{"image", "base"}, "%s is outside the repository %s", rest, origin.url)
	}
	v.require(image.Base != "scratch" || len(image.Packages) == 0, []string{"image", "packages"}, "Debian packages need a Debian base, not scratch")
	for _, name := range image.Packages {
		v.require(isWord(name, "+-."), []string{"image", "packages"}, "%q is not a Debian package's name", name)
	}
	v.require(slices.Contains([]string{"", "gzip", "zstd"}, image.Compression), []string{"image", "compression"}, `unknown compression %q; write "gzip" or "zstd"`, image.Compression)
	v.env(image.Args, "image", "args")
}

func (v *validator) steps() {
	for _, step := range v.role.SortedSteps() {
		key := func(name string) []string { return []string{"steps", step.Name, name} }
		v.require(isWord(step.Name, "-_"), key(""), "the step name %q must be letters, digits, '-' and '_'", step.Name)
		v.require(strings.TrimSpace(step.Run) != "", key("run"), "[steps.%s] runs nothing; add `run = \"COMMAND\"`", step.Name)
		v.require(slices.Contains([]string{"", "root", "agent"}, step.User), key("user"), `a step runs as "root" or "agent", not %q`, step.User)
		for _, name := range step.Tools {
			v.knownTool(name, "the step "+step.Name, key("tools")...)
		}
		v.env(step.Env, key("env")...)
		for _, name := range step.Secrets {
			v.secretName(name, key("secrets"))
		}
	}
}

// baseFlag is the position of a base that the manifest does not name.
const baseFlag = "--base"

// WithBase returns the role on another base. A relative path is taken from the current folder.
func (r *Role) WithBase(base string) (*Role, error) {
	if scheme, path, _ := strings.Cut(base, ":"); scheme == "oci" || scheme == "dockerfile" {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		base = scheme + ":" + absolute
	}
	changed := *r
	changed.Image.Base, changed.positions = base, maps.Clone(r.positions)
	var flag place
	flag.File = baseFlag
	changed.positions[foldKey("image", "base")] = flag
	if err := changed.validate(); err != nil {
		return &changed, err
	}
	return &changed, changed.readDockerfile()
}

func (r *Role) readDockerfile() error {
	if r.dockerfile = (Prose{}); !strings.HasPrefix(r.Image.Base, "dockerfile:") {
		return nil
	}
	text, err := folder{}.read(r.BasePath(), maxManifestSize)
	if errors.Is(err, fs.ErrNotExist) {
		return r.At("image", "base").Errorf("%s does not exist; a relative path starts at the manifest's folder", r.BasePath())
	}
	r.dockerfile = Prose{File: r.BasePath(), Text: string(text)}
	return err
}
