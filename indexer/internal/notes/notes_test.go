package notes

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
	"rolekit/internal/tokens"
)

func newBook(t *testing.T) Book {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	book, err := Of(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return book
}

func TestPrivateSpans(t *testing.T) {
	for text, want := range map[string]string{
		"a <private>b</private> c": "a  c", "a<PRIVATE reason>b\n<private>c</private>d</Private>e": "ae", "a <private>never closed": "a ", "Vec<Privateer> a</private>b": "Vec<Privateer> ab",
	} {
		if got := withoutPrivate(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestNotesAreStoredAsWrittenAndBriefedWithinTheBudget(t *testing.T) {
	book := newBook(t)
	seeded.Check(t, func(rt *rapid.T) {
		_ = os.Remove(book.file)
		for _, text := range rapid.SliceOfNDistinct(rapid.StringMatching(`x[a-z é語"\\<&\r\n\t]{0,80}`), 1, 3, rapid.ID).Draw(rt, "notes") {
			_, err := book.Save(t.Context(), text)
			if newest, _ := book.Search("", 1); err != nil || newest.Notes[0].Text != text {
				rt.Fatal(err, newest)
			}
		}
		budget := rapid.IntRange(0, 120).Draw(rt, "budget")
		text, err := book.Briefing(budget)
		if count, _ := tokens.Count(text); err != nil || count > budget || budget > 20 && text == "" {
			rt.Fatal(err, text)
		}
	})
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	book := newBook(t)
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() { _, _ = book.Save(t.Context(), fmt.Sprint("note ", i)) })
	}
	writers.Wait()
	if found, err := book.Search("", 5); err != nil || found.More != 15 || found.Notes[0].ID != 20 {
		t.Error(err, found)
	}
}

func TestAFileThatCannotBeReadIsNotWrittenOver(t *testing.T) {
	book := newBook(t)
	_, _ = book.Save(t.Context(), "first")
	for content, want := range map[string]string{"{\n\"schema\": 1,,": ".json:2:", `{"schema": 2}`: "newer roleindex"} {
		_ = os.WriteFile(book.file, []byte(content), 0o600)
		_, err := book.Save(t.Context(), "second")
		if kept, _ := os.ReadFile(book.file); err == nil || !strings.Contains(err.Error(), want) || string(kept) != content {
			t.Errorf("%v: %s", err, kept)
		}
	}
}
