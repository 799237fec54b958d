package roles

import (
	"fmt"
	"path"

	"rolekit/internal/filetree"
)

// Input is something that a role is read from.
type Input struct{ Name, SHA256 string }

// Inputs lists what the role is made of besides its pins' content. The names hold no path of this machine's.
func (r *Role) Inputs() ([]Input, error) {
	var inputs []Input
	add := func(name string, content []byte) { inputs = append(inputs, Input{name, filetree.Digest(content)}) }
	for role := r; role != nil; role = role.parent {
		text, err := role.folder.read(manifestName, maxManifestSize)
		if err != nil {
			return nil, err
		}
		add(path.Join(role.Name, manifestName), text)
	}
	lock, err := r.ReadLock()
	if err != nil {
		return nil, err
	}
	add(path.Join(r.Name, lockName), []byte(lock.String()))
	for i, prose := range r.prose {
		add(fmt.Sprint("guidance ", i+1), []byte(prose.Text))
	}
	if r.dockerfile.File != "" {
		add("Dockerfile", []byte(r.dockerfile.Text))
	}
	for _, skill := range r.skills {
		add("skill "+skill.Name, skill.Files.Listing())
	}
	if len(r.files) > 0 {
		add("files", r.files.Listing())
	}
	if len(r.filters) > 0 {
		add("filters", r.filters.Listing())
	}
	return inputs, nil
}
