package e2e

import (
	"os"
	"testing"

	"rolekit/e2e/testbed"
	"rolekit/roles"
)

func TestAReleaseRunsOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	host := "linux-" + roles.Host().Arch()
	build := b.Command("make", "-C", testbed.Checkout(), "-o", "build", "-o", "cross", "dist", "install", "DIST="+host, "PREFIX="+b.Path("prefix"))
	build.Env = os.Environ() // with Go's own cache
	b.Expect(0, build)
	b.Run("cd " + testbed.Checkout("dist") + "; sha256sum -c SHA256SUMS; mkdir " + b.Path("unpacked") + "; tar -xzf $(cut -c67- SHA256SUMS) --strip-components 1 -C " + b.Path("unpacked"))
	b.Role("image.base = 'scratch'\ntools.roleindex.source = 'builtin:roleindex'")
	both := "/rolekit build role --platform linux/amd64,linux/arm64 --json"
	b.Setenv("PATH=/usr/bin:/bin")
	unpacked, installed := testbed.Decode[testbed.Image](b.Run("unpacked"+both)), testbed.Decode[testbed.Image](b.Run("prefix/bin"+both))
	if unpacked.Digest != installed.Digest {
		t.Errorf("the archive built %v, and the install %v", unpacked, installed)
	}
	b.Role("image.base = 'scratch'\nsteps.one.run = 'true'")
	b.Fail("ln -s unpacked/rolekit linked; ./linked build role").Says("cannot reach BuildKit")
}

// The makers' release holds conda-forge's package as it is, so the mock serves the pinned bytes.
func TestMicromambaIsFetchedForAUserWithoutIt(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Role("image.base = 'scratch'\ntools.micromamba = { source = 'conda:micromamba', version = '2.9.0' }")
	b.Run("rolekit install role --home first")
	release := b.Read("cache/rolekit/sha256/" + b.Run(`sed -n 's/.*name = "micromamba".*sha256 = "\(.*\)".*/\1/p' role/rolekit.lock | tr -d '\n'`).Stdout)
	b.Run("rm -r cache role")

	keys, _, _ := condaRegistry(b, []string{"1.0.0", "1.1.0"})
	b.Role("image.base = 'scratch'\n[tools.hello]\n" + keys)
	b.Setenv("PATH=" + testbed.Checkout("bin"))
	b.Fail("rolekit lock role").Says("micromamba is not on PATH, and its release cannot be fetched")
	github := b.MockGitHub()
	stored := github.Release("mamba-org/micromamba-releases", "2.9.0-0", []byte("tampered"), "micromamba-linux-64.tar.bz2")
	b.Fail("rolekit lock role").Says("is pinned; nothing of it was used")
	github.Storage.Put(stored, []byte(release))
	b.Run("rolekit install role --home home").Says("pinned hello 1.1.0")
}
