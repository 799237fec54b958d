package decompress

import (
	"io"
	"os"
	"strings"
	"testing"
)

// helloXZ is the output of `printf hello | xz`.
const helloXZ = "\xfd\x37\x7a\x58\x5a\x00\x00\x04\xe6\xd6\xb4\x46\x02\x00\x21\x01\x16\x00\x00\x00\x74\x2f\xe5\xa3\x01\x00\x04\x68\x65\x6c\x6c\x6f\x00\x00\x00\x00\xb1\x37\xb9\xdb\xe5\xda\x1e\x9b\x00\x01\x1d\x05\xb8\x2d\x80\xaf\x1f\xb6\xf3\x7d\x01\x00\x00\x00\x00\x04\x59\x5a"

func TestXZWithAndWithoutTheProgram(t *testing.T) {
	for _, path := range []string{os.Getenv("PATH"), ""} {
		t.Setenv("PATH", path)
		for stream, isWhole := range map[string]bool{helloXZ: true, helloXZ[:len(helloXZ)-9]: false, strings.Replace(helloXZ, "hello", "jello", 1): false} {
			content, err := Open(strings.NewReader(stream))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(content); (err == nil) != isWhole || isWhole && string(got) != "hello" || content.Close() != nil {
				t.Errorf("PATH=%q, whole=%v: %q, %v", path, isWhole, got, err)
			}
		}
	}
}
