package recall

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

func newStore(t *testing.T, megabytes int) Store {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	return NewStore(megabytes)
}

func TestAnyBytesComeBackWholeAndInRanges(t *testing.T) {
	store := newStore(t, 1)
	seeded.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.SampledFrom([]byte("a\r\n\n\x00\xff")), 1, 200).Draw(t, "text")
		id, err := store.Save(text)
		var whole, parts bytes.Buffer
		if err != nil || store.Copy(&whole, id, Selection{}) != nil || store.Copy(&parts, id, Selection{first: 1, last: 1}) != nil {
			t.Fatal(err)
		}
		rest, _ := Select("2-", "")
		if _ = store.Copy(&parts, id, rest); !bytes.Equal(whole.Bytes(), text) || !bytes.Equal(parts.Bytes(), text) {
			t.Fatalf("%q and %q", &whole, &parts)
		}
	})
}

func TestTheStoreIsBoundedAndPrivate(t *testing.T) {
	store, text := newStore(t, 1), make([]byte, 280_000)
	var ids []string
	for range 5 {
		_, _ = rand.Read(text)
		id, err := store.Save(text)
		if ids = append(ids, id); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := store.Load(ids[1], 1); err == nil || !strings.Contains(err.Error(), "made room") {
		t.Errorf("an old one gives %v", err)
	}
	if _, err := store.Save(append(text, rand.Text()+string(text[1:])...)); err == nil {
		t.Error("over half the store was taken")
	}
	file := store.place.Find(ids[4])
	for name, want := range map[string]os.FileMode{file: 0o600, filepath.Dir(file): 0o700} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v %v", name, info, err)
		}
	}
	if err := os.Truncate(file, 1000); err != nil || store.Copy(&bytes.Buffer{}, ids[4], Selection{}) == nil {
		t.Error("a damaged one passes for whole")
	}
	if _, err := store.Load("../../ab", 1); err == nil || !strings.Contains(err.Error(), "not an id") {
		t.Error(err)
	}
}
