package e2e

import (
	"fmt"
	"slices"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"rolekit/e2e/testbed"
	"rolekit/internal/filetree"
)

func smallRole(b *testbed.Bed) {
	b.Write("role/codedb", "#!/bin/sh\n")
	b.Write("role/other", "#!/bin/sh\n")
	b.Role(`image.base = "scratch"
tools.codedb = { source = "path:codedb", env.CODEDB_NO_TELEMETRY = "1" }
tools.other.source = "path:other"`)
}

func openImage(b *testbed.Bed, digest string) v1.Image {
	hash, err := v1.NewHash(digest)
	b.Must(err)
	image, err := layout.Path(b.Path("demo.oci")).Image(hash)
	b.Must(err)
	return image
}

func TestAnEditChangesOnlyItsOwnLayers(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	smallRole(b)
	last := testbed.Decode[testbed.Image](b.Run("rolekit build role --json"))
	for _, edit := range [][2]string{
		{"touch role/*", "[]"},
		{"echo 'Be brief.' >role/guidance.md", "[role]"},
		{"echo true >>role/codedb; rolekit lock role codedb >&2", "[codedb role]"},
		{"export SOURCE_DATE_EPOCH=1700000000", "[base codedb other rolekit role]"},
	} {
		image := testbed.Decode[testbed.Image](b.Run(edit[0] + "; rolekit build role --json"))
		var changed []string
		for _, layer := range image.Layers {
			if !slices.Contains(last.Layers, layer) {
				changed = append(changed, layer.Name)
			}
		}
		if last = image; fmt.Sprint(changed) != edit[1] {
			t.Errorf("%s changed %v", edit[0], changed)
		}
		b.Must(validate.Image(openImage(b, image.Digest)))
	}
	b.Run("skopeo inspect oci:demo.oci; ls demo.oci/blobs/sha256 | wc -l; TZ=UTC tar -tvf demo.oci/blobs/sha256/"+last.Layers[0].Digest[7:]).
		Says(`"Created": "2023-11-14T22:13:20Z"`, "\n7\n", "1000/1000         0 2023-11-14 22:13 home/agent/")
}

func TestVerifyNamesEachDriftInAnImage(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	smallRole(b)
	built := testbed.Decode[testbed.Image](b.Run("rolekit build role --json"))
	image := openImage(b, built.Digest)
	b.Run("rolekit verify role --image demo.oci")

	withFiles := func(files filetree.Tree) v1.Image {
		changed, err := mutate.AppendLayers(image, static.NewLayer(testbed.Tar(files), types.OCIUncompressedLayer))
		b.Must(err)
		return changed
	}
	config, _ := image.ConfigFile()
	config.Config.Env = slices.DeleteFunc(config.Config.Env, func(variable string) bool { return variable == "CODEDB_NO_TELEMETRY=1" })
	withTelemetry, _ := mutate.Config(image, config.Config)
	runs := testbed.Program("ran >" + b.Path("ran"))
	for want, tampered := range map[string]v1.Image{
		"file-changed /opt/rolekit/tools/other/other":                     withFiles(filetree.Tree{"opt/rolekit/tools/other/other": runs}),
		"file-changed /opt/rolekit/tools/rolekit/rolekit":                 withFiles(filetree.Tree{"opt/rolekit/tools/rolekit/rolekit": runs}),
		"file-changed /usr/local/bin/other":                               withFiles(filetree.Tree{"usr/local/bin/.wh.other": testbed.Text("")}),
		"file-changed /usr/bin/extra":                                     withFiles(filetree.Tree{"usr/bin/extra": runs}),
		"guidance-changed /home/agent/.codex/AGENTS.md":                   withFiles(filetree.Tree{"home/agent/.codex/AGENTS.md": testbed.Text("other")}),
		"guidance-symlink /home/agent/.codex/AGENTS.md":                   withFiles(filetree.Tree{"home/agent/.codex/AGENTS.md": filetree.LinkTo("../.claude/CLAUDE.md")}),
		"forbidden-file /home/agent/.claude/hooks/codedb-block-legacy.sh": withFiles(filetree.Tree{"home/agent/.claude/hooks/codedb-block-legacy.sh": runs}),
		"telemetry tampered":                                              withTelemetry,
	} {
		_, err := layout.Write(b.Path("tampered"), mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: tampered}))
		b.Must(err)
		verdict := testbed.Decode[struct {
			Drift []struct{ Kind, Where, Fix string }
		}](b.Fail("rolekit verify role --image tampered --json"))
		if len(verdict.Drift) != 1 || verdict.Drift[0].Kind+" "+verdict.Drift[0].Where != want || verdict.Drift[0].Fix == "" {
			t.Errorf("got %+v, want %s", verdict.Drift, want)
		}
	}
	b.Fail("printf X | dd bs=1 seek=60 conv=notrunc of=demo.oci/blobs/sha256/" + built.Layers[1].Digest[7:] + "; rolekit verify role --image demo.oci").Says("layer 2 is damaged")
	b.Run("rolekit build role; rolekit verify role --image demo.oci; test ! -e ran")
	b.Fail("echo more >role/guidance.md; rolekit verify role --image demo.oci").Says("CLAUDE.md: the guidance differs")
}

// No engine runs in a test, so this docker only keeps what it is given.
func TestRunHandsDockerALoadableImage(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	smallRole(b)
	b.Write("engine/docker", `#!/bin/sh
case $1 in image) exit 1;; load) cat >loaded.tar;; run) echo "$@" "secret=$SECRET";; esac`)
	b.Run(`PATH="$PWD/engine:$PATH" SECRET=s3 rolekit run role -e SECRET -- echo hi; skopeo inspect docker-archive:loaded.tar; rolekit verify role --image loaded.tar`).
		Says(`--mount type=bind,"source=`+b.Dir+`",target=/workspace`, "--env SECRET demo:", "echo hi secret=s3", "demo: ok")
}
