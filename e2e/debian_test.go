package e2e

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/google/go-containerregistry/pkg/crane"
	containers "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"rolekit/e2e/testbed"
	"rolekit/internal/filetree"
	"rolekit/roles"
)

// aptArchive is a signed Debian archive on loopback, for the release "toy".
type aptArchive struct {
	*testbed.Server
	bed     *testbed.Bed
	key     *openpgp.Entity
	keyring []byte
	stanzas map[string]string
}

func newAptArchive(b *testbed.Bed) *aptArchive {
	a := &aptArchive{Server: b.Serve(), bed: b, stanzas: map[string]string{}}
	var keyring bytes.Buffer
	a.key = a.newKey()
	b.Must(a.key.Serialize(&keyring))
	a.keyring = keyring.Bytes()
	for _, name := range []string{"apt", "ca-certificates", "debian-archive-keyring", "mawk", "netbase", "libhello"} {
		a.upload(name, "1", "", filetree.Tree{"lib/" + name: testbed.Text("")})
	}
	a.uploadHello("1.0-1")
	return a
}

func (a *aptArchive) newKey() *openpgp.Entity {
	key, err := openpgp.NewEntity("archive", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	a.bed.Must(err)
	return key
}

func (a *aptArchive) use() {
	a.bed.Write("keyring.gpg", string(a.keyring))
	a.bed.Setenv("ROLEKIT_MIRROR_DEB="+a.URL, "ROLEKIT_MIRROR_DEB_SECURITY="+a.URL, "ROLEKIT_DEB_KEYRING="+a.bed.Path("keyring.gpg"))
}

func (a *aptArchive) upload(name, version, depends string, files filetree.Tree) {
	control := fmt.Sprintf("Package: %s\nVersion: %s\nArchitecture: all\nDepends: %s\n", name, version, depends)
	postinst := testbed.Text("touch %s\nupdate-alternatives --quiet \\\n --install /usr/bin/greet greet /bin/%s 10\n", a.bed.Path("script-ran"), name)
	deb := []byte("!<arch>\n")
	for i, member := range [][]byte{[]byte("2.0\n"), testbed.Tar(filetree.Tree{"control": testbed.Text("%s", control), "postinst": postinst}), testbed.Tar(files)} {
		deb = append(fmt.Appendf(deb, "%-16s%-12d%-6d%-6d%-8d%-10d`\n", []string{"debian-binary", "control.tar", "data.tar"}[i], 0, 0, 0, 644, len(member)), member...)
	}
	file := "pool/" + name + "_" + version + ".deb"
	a.Put("/"+file, deb)
	a.stanzas[name] = fmt.Sprintf("%sFilename: %s\nSHA256: %s\n\n", control, file, filetree.Digest(deb))
}

func (a *aptArchive) uploadHello(version string) {
	a.upload("hello", version, "libhello", filetree.Tree{"bin/hello": testbed.Program(version), "usr/share/doc/hello/NEWS": testbed.Text("")})
	a.sign(a.key, "toy")
}

func (a *aptArchive) sign(key *openpgp.Entity, codename string) {
	var index, signed bytes.Buffer
	for _, stanza := range a.stanzas {
		index.WriteString(stanza)
	}
	text, err := clearsign.Encode(&signed, key.PrivateKey, nil)
	a.bed.Must(err)
	fmt.Fprintf(text, "Codename: %s\nSHA256:\n", codename)
	for _, file := range []string{"main/binary-amd64/Packages", "main/binary-arm64/Packages"} {
		a.Put("/dists/toy/"+file, index.Bytes())
		fmt.Fprintf(text, " %s %d %s\n", filetree.Digest(index.Bytes()), index.Len(), file)
	}
	a.bed.Must(text.Close())
	a.Put("/dists/toy/InRelease", signed.Bytes())
}

const toyRole = "image.base = 'debian:toy'\ntools.hello = { source = 'deb:hello', bin = ['hello', 'greet'] }\n"

// unpackImage extracts demo.oci into "root" with programs that are not ours.
const unpackImage = `rm -rf root blobs; mkdir root; skopeo --insecure-policy copy -q oci:demo.oci dir:blobs
for layer in $(jq -r '.layers[].digest[7:]' blobs/manifest.json); do tar -xpf blobs/$layer -C root; done; `

func TestDebianTrustsOnlyItsSignature(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	archive := newAptArchive(b)
	archive.use()
	b.Role(toyRole)
	archive.sign(archive.newKey(), "toy")
	b.Fail("rolekit lock role").Says("the signature of Debian's toy is not good")
	archive.sign(archive.key, "other")
	b.Fail("rolekit lock role").Says("answers for toy with the signed list of other")
	archive.sign(archive.key, "toy")
	archive.Put("/dists/toy/InRelease", bytes.Replace(archive.Get("/dists/toy/InRelease"), []byte("SHA256:\n"), []byte("Added: 1\nSHA256:\n"), 1))
	b.Fail("rolekit lock role").Says("is not good")
	archive.sign(archive.key, "toy")
	archive.Put("/dists/toy/main/binary-amd64/Packages", []byte("Package: evil\n"))
	b.Fail("rolekit lock role").Says("the package list of toy/amd64 has the SHA-256")
	b.Run("ls role").Says("!rolekit.lock")
}

func TestDebianPinThatVanishes(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	archive := newAptArchive(b)
	archive.use()
	b.Role(toyRole)
	b.Run("rolekit build role; "+unpackImage+"root/usr/bin/hello; cat root/var/lib/dpkg/status; readlink root/bin root/etc/alternatives/greet; find .").
		Says("1.0-1\n", "Package: libhello\nStatus: install ok installed", "usr/bin\n/bin/hello\n", "root/usr/lib/libhello", "!NEWS", "!./script-ran")

	archive.uploadHello("1.0-2")
	b.Run("rm -r cache; rolekit build role; cat role/rolekit.lock").Says("!1.0-2")
	archive.Put("/pool/hello_1.0-1.deb", nil)
	b.Fail("rm -r cache; rolekit build role --locked").Says("ROLEKIT_MIRROR_DEB at a snapshot mirror")
	b.Run("rolekit build role; cat role/rolekit.lock; rolekit verify role --image demo.oci").Says("is gone, so it is pinned again", "hello_1.0-2.deb")
}

// pushBase serves a small Debian image, with a user 1000 and guidance of its own, as the official one.
func pushBase(b *testbed.Bed, archive *aptArchive) *httptest.Server {
	registry := httptest.NewServer(containers.New(containers.Logger(log.New(io.Discard, "", 0))))
	b.Cleanup(registry.Close)
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: roles.Host().Arch(), Config: v1.Config{Env: []string{"FROM_BASE=1"}}})
	b.Must(err)
	image, err = mutate.AppendLayers(image, static.NewLayer(testbed.Tar(filetree.Tree{
		"etc/os-release": testbed.Text("ID=debian\nVERSION_CODENAME=toy\n"), "etc/passwd": testbed.Text("root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/home/node:/bin/sh\n"),
		"etc/apt/sources.list": testbed.Text("deb %s toy main\ndeb %[1]s toy-security main\n", archive.URL), "usr/share/keyrings/debian-archive-keyring.pgp": filetree.Bytes(archive.keyring, 0o644),
		"var/lib/dpkg/status": testbed.Text("Package: libhello\nStatus: install ok installed\nVersion: 1\n"), "usr/bin": filetree.Folder(0o755), "bin": filetree.LinkTo("usr/bin"),
		"home/agent/.codex/AGENTS.md": testbed.Text("the base's rules\n"),
	}), types.DockerUncompressedLayer))
	b.Must(err)
	b.Must(crane.Push(image, strings.TrimPrefix(registry.URL, "http://")+"/library/debian:stable-slim"))
	b.Setenv("ROLEKIT_MIRROR_DOCKER="+registry.URL, "DOCKER_CONFIG="+b.Dir)
	return registry
}

func TestAnyBaseImage(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	archive := newAptArchive(b)
	archive.use()
	registry := pushBase(b, archive)
	b.Role(toyRole)
	b.Run("rolekit lock role")
	lock := b.Read("role/rolekit.lock")
	b.Fail("rolekit build role --base scratch").Says("hello: the base is not Debian")
	const base = " --base docker://debian:stable-slim"
	b.Run("rolekit build role"+base+"; "+unpackImage+"cat root/etc/passwd root/home/agent/.codex/AGENTS.md root/var/lib/dpkg/status; ls root/usr/*; skopeo inspect --config oci:demo.oci").
		Says("/bin/sh\nagent:*:1000:1000", "node:x:1000", "the base's rules\n\n<!-- rolekit:begin", "Package: hello", "Package: libhello", "FROM_BASE=1", "!usr/lib:")
	registry.Close()
	b.Run("rolekit build role --offline" + base + "; rolekit verify role --image demo.oci" + base)
	b.Fail("rolekit verify role --image demo.oci").Says("its base (docker://debian:stable-slim) is not what")
	if b.Read("role/rolekit.lock") != lock {
		t.Error("--base changed the role's lock")
	}
	b.Role("image.base = 'oci:../demo.oci'\ntools.roleindex.source = 'builtin:roleindex'")
	b.Run("rolekit build role -o stacked.tar; rolekit verify role --image stacked.tar; skopeo inspect --config docker-archive:stacked.tar | jq -c .config.Entrypoint").Says(`["/opt/rolekit/bin/rolekit","entrypoint","--"]`)
}

// On macOS or Ubuntu the mirror and keyring come from Debian's image, and the result is the same.
func TestMachineWithNoDebianMirror(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	archive := newAptArchive(b)
	pushBase(b, archive)
	b.Role(toyRole)
	b.Write("os-release", "ID=ubuntu\n")
	elsewhere := testbed.Decode[testbed.Image](b.Run(`bwrap --dev-bind / / --ro-bind os-release "$(readlink -f /etc/os-release)" --tmpfs /usr/share/keyrings rolekit build role --json`))
	archive.use()
	if here := testbed.Decode[testbed.Image](b.Run("rm -r cache; rolekit build role --locked --json")); here.Digest != elsewhere.Digest {
		t.Errorf("%s here, %s elsewhere", here.Digest, elsewhere.Digest)
	}
}
