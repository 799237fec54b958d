package sources

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
	"rolekit/roles"
)

func TestRelocationMovesNoOffsetInABinary(t *testing.T) {
	const from, to = "/build/placeholder", "/opt/x"
	seeded.Check(t, func(t *rapid.T) {
		content := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{from, "/lib:", "\x00", "\n", "0123456789abcdefghij"})).Draw(t, "content"), "")
		relocate := func(binary bool) string {
			moved, err := io.ReadAll(&relocator{in: bufio.NewReaderSize(strings.NewReader(content), 16), from: []byte(from), to: []byte(to), binary: binary})
			if err != nil {
				t.Fatal(err)
			}
			return string(moved)
		}
		if text := relocate(false); text != strings.ReplaceAll(content, from, to) {
			t.Fatalf("%q became %q", content, text)
		}
		binary, offset := relocate(true), 0
		for original := range strings.SplitSeq(content, "\x00") {
			if got, _, _ := strings.Cut(binary[offset:], "\x00"); len(binary) != len(content) || got != strings.ReplaceAll(original, from, to) {
				t.Fatalf("%q became %q", content, binary)
			}
			offset += len(original) + 1
		}
	})
}

func TestConstraintsInPlainOperators(t *testing.T) {
	for version, want := range map[string]string{"": "", "~> 0.9.132": ">=0.9.132,<0.10", "~> 15.2": ">=15.2,<16", ">= 1, < 3": ">=1,<3"} {
		if got := comparisons(roles.Tool{Version: version}); got != want {
			t.Errorf("%q is %q", version, got)
		}
	}
}

func TestAssetFitsThePlatform(t *testing.T) {
	var release githubRelease
	for name := range strings.FieldsSeq("t-x86_64-unknown-linux-gnu.tgz t-x86_64-unknown-linux-musl.tgz t-x86_64-unknown-linux-musl.tgz.sha256 t_linux_arm64.deb t_Linux_arm64.zip t-aarch64-apple-darwin.tgz") {
		release.Assets = append(release.Assets, githubAsset{Name: name})
	}
	for platform, want := range map[roles.Platform]string{"linux/amd64": "t-x86_64-unknown-linux-musl.tgz", "linux/arm64": "t_Linux_arm64.zip", "darwin/arm64": "t-aarch64-apple-darwin.tgz", "darwin/amd64": ""} {
		if asset, err := chooseAsset(release, "", platform); asset.Name != want || (want == "") != IsUnavailable(err) {
			t.Errorf("%s: %q, %v", platform, asset.Name, err)
		}
	}
}

func TestNpmLoginGoesOnlyToItsRegistry(t *testing.T) {
	config := npmConfig{values: map[string]string{"//a.test/team/:_authtoken": "T", "//a.test/:_auth": "B"}}
	for address, want := range map[string]string{"https://a.test/team/p/-/p.tgz": "Bearer T", "https://a.test/teams/p": "Basic B", "https://a.test.example/p": ""} {
		if got := config.request(address).Header.Get("Authorization"); got != want {
			t.Errorf("%s: %q", address, got)
		}
	}
}
