package roles

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"rolekit/internal/filetree"
	"rolekit/internal/textfile"
)

// Limits on one skill, or one entry of [files].
const (
	maxCopySize  = 64 << 20
	maxCopyFiles = 10_000
)

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

// Skill is a folder of instructions. An agent always sees its name and description, and loads the rest when it needs it.
type Skill struct {
	Name, Description string
	Text              Prose
	Files             filetree.Tree
}

// SortedSkills returns the skills by name.
func (r *Role) SortedSkills() []Skill { return r.skills }

// PlainFiles returns the content of [files] by its paths, each of which starts with "~/" or "/".
func (r *Role) PlainFiles() filetree.Tree { return r.files }

func (r *Role) readSkills() error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(r.Skills)) {
		skill, err := r.readSkill(name)
		r.skills, problems = append(r.skills, skill), append(problems, err)
	}
	return errors.Join(problems...)
}

func (r *Role) readSkill(name string) (skill Skill, err error) {
	at, owner := r.At("skills", name), r.owner("skills", name)
	if !isWord(name, "-") || name != strings.ToLower(name) || len(name) > 64 || slices.Contains([]string{"rolekit-lsp", "role-guidance"}, name) {
		return skill, at.Errorf("the skill name %q must be up to 64 small letters, digits and '-', and none of rolekit's own", name)
	}
	if skill.Files, err = owner.copy(r.Skills[name]); err != nil {
		return skill, at.Errorf("%w", err)
	}
	delete(skill.Files, ".rolekit") // the marker of an installed skill that was copied back
	file := filepath.Join(r.Skills[name], SkillFile)
	if skill.Files[SkillFile].Kind == 0 {
		return skill, at.Errorf("%s does not exist; a skill is a folder with that file", owner.show(file))
	}
	text, err := owner.read(file, maxManifestSize)
	if err != nil {
		return skill, err
	}
	// Written clean: behind a byte order mark, some runtimes see no front matter.
	skill.Text, skill.Files[SkillFile] = Prose{File: owner.show(file), Text: string(text)}, filetree.Bytes(text, 0o644)
	var header struct{ Name, Description string }
	matter, _, isClosed := strings.Cut(strings.TrimPrefix(skill.Text.Text, "---"), "\n---")
	top := textfile.Position{File: skill.Text.File, Line: 1, Column: 1}
	switch err := yaml.Unmarshal([]byte(matter), &header); {
	case !isClosed || !strings.HasPrefix(skill.Text.Text, "---") || err == nil && header.Description == "":
		return skill, top.Errorf("a skill starts with `name:` and `description:` between two lines of ---")
	case err != nil:
		return skill, top.Errorf("the front matter: %w; put a value with a colon in quotes", err)
	case header.Name != name:
		return skill, top.Errorf("the skill calls itself %q, and the manifest %q; runtimes skip it unless both agree", header.Name, name)
	}
	skill.Name, skill.Description = name, header.Description
	return skill, nil
}

func (r *Role) readFiles() error {
	var problems []error
	r.files = filetree.Tree{}
	for _, target := range slices.Sorted(maps.Keys(r.Files)) {
		below, isRooted := strings.CutPrefix(strings.TrimPrefix(target, "~"), "/")
		files, err := r.owner("files", target).copy(r.Files[target])
		if !isRooted || !filepath.IsLocal(below) || path.Clean(below) == "." {
			err = fmt.Errorf("%q must be a path below ~/ or /", target)
		}
		if err != nil {
			problems = append(problems, r.At("files", target).Errorf("%w", err))
		}
		r.files.Graft(target, files)
	}
	return errors.Join(problems...)
}

// copy reads a file, as ".", or the files below a folder. No link takes it out of the role's folder.
func (f folder) copy(name string) (filetree.Tree, error) {
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%q is outside the role's folder; move it in", name)
	}
	root, err := os.OpenRoot(f.path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files, size := filetree.Tree{}, int64(0)
	err = fs.WalkDir(root.FS(), path.Clean(name), func(entry string, kind fs.DirEntry, err error) error {
		if err == nil && kind.IsDir() && kind.Name() == ".git" {
			return fs.SkipDir
		} else if err != nil || kind.IsDir() || kind.Name() == ".DS_Store" {
			return err
		}
		info, err := root.Stat(entry)
		if err != nil {
			return err
		} else if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", f.show(entry))
		}
		if size += info.Size(); size > maxCopySize || len(files) == maxCopyFiles {
			return fmt.Errorf("%s is over the limit of %d MiB or %d files; make it a tool with a path: source", f.show(name), maxCopySize>>20, maxCopyFiles)
		}
		content, err := root.ReadFile(entry)
		below, _ := filepath.Rel(name, entry)
		files[below] = filetree.Bytes(content, uint32(info.Mode().Perm())).Portable()
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s does not exist; a relative path starts at the manifest's folder", f.show(name))
	}
	return files, err
}
