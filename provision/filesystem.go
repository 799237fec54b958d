package provision

import (
	"maps"
	"path"

	"rolekit/internal/filetree"
)

// fileSystem is the files of all parts so far. Each part is laid out against
// it, so that no layer writes through a link or changes a folder of an earlier one.
type fileSystem struct {
	files filetree.Tree
}

func newFileSystem(base filetree.Tree) *fileSystem {
	system := &fileSystem{files: filetree.Tree{}}
	maps.Copy(system.files, base)
	return system
}

// add puts files in a part: where their folders' links lead, and with those folders.
func (s *fileSystem) add(part, files filetree.Tree) {
	var dir, located string // of the file before, which is nearly always the same
	for _, name := range files.Paths() {
		if parent := path.Dir(name); parent != dir {
			dir = parent
			located, _ = s.files.Resolve(dir)
			s.addFolder(part, located)
		}
		file := files[name]
		if dir != located {
			name = path.Join(located, path.Base(name))
		}
		switch present := s.files[name]; {
		case file.Kind == filetree.Dir && present.Kind == filetree.Symlink:
		case file.Kind == filetree.Dir && present.Kind == filetree.Dir && part[name].Kind == 0:
			part[name] = present
		default:
			part[name], s.files[name] = file, file
		}
	}
}

// addConfined puts a tool in a folder of its own. No other part reaches in there, so its files need not be kept here.
func (s *fileSystem) addConfined(part filetree.Tree, dir string, files filetree.Tree) {
	dir = s.files.Locate(dir)
	s.addFolder(part, dir)
	for name, file := range files {
		name = dir + "/" + name
		part[name] = file.Portable()
		for parent := path.Dir(name); part[parent].Kind == 0; parent = path.Dir(parent) {
			part[parent] = filetree.Folder(0o755)
		}
	}
}

func (s *fileSystem) addFolder(part filetree.Tree, dir string) {
	for ; dir != "." && part[dir].Kind != filetree.Dir; dir = path.Dir(dir) {
		if s.files[dir].Kind != filetree.Dir {
			s.files[dir] = filetree.Folder(0o755)
		}
		part[dir] = s.files[dir]
	}
}

// replace is add for a folder that must get this mode and owner even if it is there.
func (s *fileSystem) replace(part filetree.Tree, name string, folder filetree.File) {
	located, _ := s.files.Resolve(name)
	s.addFolder(part, path.Dir(located))
	part[located], s.files[located] = folder, folder
}
