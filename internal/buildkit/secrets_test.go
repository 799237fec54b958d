package buildkit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moby/buildkit/client"
	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

func TestALogHidesASecretHoweverItIsCut(t *testing.T) {
	hidden := newSecrets(map[string][]byte{"TOKEN": []byte("s3cret-token\n"), "KEY": []byte("first-key-line\nsecond-key-line")})
	seeded.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"s3cret-token", "second-key-line", "plain ", "\n", "\r"})).Draw(rt, "log"), "")
		in, out := make(chan *client.SolveStatus, len(text)), make(chan *client.SolveStatus)
		for rest := text; rest != ""; {
			size := rapid.IntRange(1, len(rest)).Draw(rt, "piece")
			in <- &client.SolveStatus{Logs: []*client.VertexLog{{Data: []byte(rest[:size])}}}
			rest = rest[size:]
		}
		close(in)
		go hidden.filter(in, out)
		shown := ""
		for status := range out {
			for _, log := range status.Logs {
				shown += string(log.Data)
			}
		}
		if want := strings.NewReplacer("s3cret-token", "***", "second-key-line", "***").Replace(text); shown != want {
			rt.Fatalf("%q was shown as %q", text, shown)
		}
	})
}

func TestASecretIsFoundAcrossTwoReads(t *testing.T) {
	hidden, path := newSecrets(map[string][]byte{"TOKEN": []byte("s3cret-token")}), filepath.Join(t.TempDir(), "blob")
	for before := 1<<20 - 13; before <= 1<<20; before++ {
		for tail, want := range map[string]string{"s3cret-token": "TOKEN", "s3cret-toke": ""} {
			if err := os.WriteFile(path, []byte(strings.Repeat("x", before)+tail), 0o600); err != nil {
				t.Fatal(err)
			}
			if name, err := hidden.findIn(path); name != want || err != nil {
				t.Errorf("%s after %d bytes: %q, %v", tail, before, name, err)
			}
		}
	}
}
