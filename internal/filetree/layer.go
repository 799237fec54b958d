package filetree

import (
	"fmt"
	"io"
	"maps"
	"path"
	"strings"
)

// A layer deletes a file with an entry of this prefix, and a folder's content with one of this name.
const whiteout, opaque = ".wh.", ".wh..wh..opq"

// Store is given a regular file's content, and returns the file with what it kept of that.
type Store func(name string, file File, content io.Reader) (File, error)

// WalkLayer is WalkTar for an image's layer, whose names may start at the root.
func WalkLayer(layer io.Reader, visit Visit) error {
	return walkTar(layer, func(name string) (string, error) { return CleanName(strings.TrimLeft(name, "/")) }, visit)
}

// ApplyLayer changes the tree as a container runtime would for one image layer.
func (t Tree) ApplyLayer(layer io.Reader, store Store) error {
	added := map[string]bool{}
	return WalkLayer(layer, func(name string, file File, content io.Reader) (err error) {
		switch name = t.Locate(name); {
		case t.whiteOut(name, added):
			return nil
		case file.Kind == HardLink:
			if file = t[t.Locate(file.Link)]; file.Kind == 0 {
				return fmt.Errorf("the hard link %q leads to no file", name)
			}
		case file.Kind == Regular:
			file, err = store(name, file, content)
		}
		t.put(name, file, added)
		return err
	})
}

// Overlay is ApplyLayer for a layer that is a tree already, with its folders' links followed.
func (t Tree) Overlay(layer Tree) {
	added := map[string]bool{}
	for _, name := range layer.Paths() {
		if !t.whiteOut(name, added) {
			t.put(name, layer[name], added)
		}
	}
}

// whiteOut deletes what an entry stands for, if it is a whiteout. What its own layer has added stays.
func (t Tree) whiteOut(name string, added map[string]bool) (isWhiteout bool) {
	dir, base := path.Dir(name), path.Base(name)
	gone, isWhiteout := strings.CutPrefix(base, whiteout)
	if base == opaque {
		t.removeBelow(dir, added)
	} else if isWhiteout {
		gone = path.Join(dir, gone)
		if kind := t[gone].Kind; kind == Dir || kind == 0 {
			t.removeBelow(gone, added)
		}
		delete(t, gone)
	}
	return isWhiteout
}

func (t Tree) put(name string, file File, added map[string]bool) {
	if t[name].Kind == Dir && file.Kind != Dir {
		t.removeBelow(name, added)
	}
	t[name], added[name] = file, true
}

func (t Tree) removeBelow(dir string, added map[string]bool) {
	prefix := dir + "/"
	maps.DeleteFunc(t, func(name string, _ File) bool { return (dir == "." || strings.HasPrefix(name, prefix)) && !added[name] })
}
