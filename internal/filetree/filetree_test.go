package filetree

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

// The kernel is the judge: no link of a tree that Confine accepts may lead out of its folder.
func TestConfinedLinksStayInside(t *testing.T) {
	parent, _ := filepath.EvalSymlinks(t.TempDir())
	dir, accepted := filepath.Join(parent, "tree"), 0
	seeded.Check(t, func(rt *rapid.T) {
		tree := Tree{"d": Folder(0o755)}
		for _, name := range []string{"d/a", "b", "c"} {
			parts := rapid.SliceOfN(rapid.SampledFrom([]string{"..", ".", "d", "a", "b", "d/a"}), 1, 3).Draw(rt, name)
			tree[name] = LinkTo(strings.Join(parts, "/"))
		}
		if tree.Confine() != nil {
			return
		}
		accepted++
		if err := errors.Join(os.RemoveAll(dir), tree.WriteDir(t.Context(), dir)); err != nil {
			rt.Fatal(err)
		}
		for name := range tree {
			if target, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil && !strings.HasPrefix(target, dir) {
				rt.Fatalf("%s leads to %s", name, target)
			}
		}
	})
	if accepted == 0 || (Tree{"d/up": LinkTo(".."), "out": LinkTo("d/up/..")}).Confine() == nil || (Tree{"l": LinkTo("."), "l/f": Bytes(nil, 0)}).Confine() == nil {
		t.Errorf("accepted %d trees, or a known escape", accepted)
	}
}

func TestListingHoldsAnyName(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		name := "x" + strings.ReplaceAll(string(rapid.SliceOf(rapid.Byte()).Draw(t, "name")), "/", "")
		tree := Tree{name: LinkTo(rapid.String().Draw(t, "link")), "f": {Kind: Regular, Mode: 0o4755, GID: 42, Size: 1, SHA256: Digest(nil)}}
		if parsed, err := ParseListing(tree.Listing()); err != nil || !reflect.DeepEqual(parsed, tree) {
			t.Fatalf("%v, %v", parsed, err)
		}
	})
}

func TestLayersWhiteOut(t *testing.T) {
	file, tree := Bytes([]byte("x"), 0o644), Tree{}
	for _, layer := range []Tree{
		{"a/1": file, "b/1": file, "c/1": file, "usr/lib": Folder(0o755), "lib": LinkTo("usr/lib")},
		{".wh.a": file, "b/+new": file, "b/.wh..wh..opq": file, "lib/so": file},
	} {
		var stream bytes.Buffer
		keep := func(_ string, file File, _ io.Reader) (File, error) { return file, nil }
		if err := errors.Join(layer.WriteTar(&stream, time.Unix(0, 0)), tree.ApplyLayer(&stream, keep)); err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{"b/+new", "c/1", "lib", "usr/lib", "usr/lib/so"}; !slices.Equal(tree.Paths(), want) {
		t.Error(tree.Paths())
	}
}

func TestPackNoticesDamage(t *testing.T) {
	file, _ := os.Create(filepath.Join(t.TempDir(), "pack"))
	defer file.Close()
	pack := NewPack(file)
	if err := errors.Join(pack.Add("a", File{Kind: Regular}, strings.NewReader("content")), pack.Add("b", File{Kind: HardLink, Link: "a"}, nil), pack.Finish()); err != nil {
		t.Fatal(err)
	}
	tree, _ := OpenPack(file.Name())
	if content, err := tree["b"].Read(); string(content) != "content" {
		t.Fatalf("%q, %v", content, err)
	}
	_, _ = file.WriteAt([]byte("C"), 0)
	if _, err := tree["a"].Read(); !errors.As(err, &DamagedError{}) {
		t.Errorf("changed content gave %v", err)
	}
	_, _ = file.WriteAt([]byte("7"), 26)
	if _, err := OpenPack(file.Name()); !errors.As(err, &DamagedError{}) {
		t.Errorf("a changed listing gave %v", err)
	}
}

// A step is laid over a plan as a tree, and over a container as a tar stream.
func TestOverlayAgreesWithApplyLayer(t *testing.T) {
	seeded.Check(t, func(rt *rapid.T) {
		draw := func(label string, names ...string) Tree {
			tree := Tree{}
			for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 0, 5).Draw(rt, label) {
				if tree[name] = Bytes([]byte(label), 0o644); name == "d" || name == "d/e" {
					tree[name] = Folder(0o755)
				}
			}
			return tree
		}
		overlaid := draw("below", "a", "d", "d/a", "d/-b", "d/e", "d/e/a")
		applied, layer := maps.Clone(overlaid), draw("above", "a", ".wh.a", ".wh.d", "d/-b", "d/.wh..wh..opq", "d/.wh.e", "d/e/a")
		var stream bytes.Buffer
		overlaid.Overlay(layer)
		err := errors.Join(layer.WriteTar(&stream, time.Unix(0, 0)), applied.ApplyLayer(&stream, func(_ string, file File, content io.Reader) (_ File, err error) {
			file.SHA256, _, err = Copy(io.Discard, content)
			return file, err
		}))
		if listing := overlaid.Listing(); err != nil || !bytes.Equal(listing, applied.Listing()) || bytes.Contains(listing, []byte(".wh.")) {
			rt.Fatalf("%v\n%s\n%s", err, listing, applied.Listing())
		}
	})
}
