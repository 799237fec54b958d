// Package debian resolves and unpacks Debian packages with no apt, dpkg or root.
package debian

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"

	"rolekit/internal/decompress"
	"rolekit/internal/progress"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
)

// Archive is Debian's package archive, reached through one mirror.
type Archive struct {
	Cache    *cache.Cache
	HTTP     download.Client
	Progress *progress.Reporter
	// Locate is called once, and only if the network is needed.
	Locate func(context.Context) (Mirror, error)

	located sync.Once
	mirror  Mirror
	apt     aptSettings
	err     error

	mu     sync.Mutex
	suites map[string][]stanza
}

func (a *Archive) request(ctx context.Context, security bool, file string) (download.Request, error) {
	a.located.Do(func() {
		a.mirror, a.err = a.Locate(ctx)
		a.apt = readAptSettings(ctx)
	})
	base := a.mirror.Main
	if security {
		base = cmp.Or(a.mirror.Security, base+"-security") // where mirrors keep it by convention
	}
	// Some object stores read a plus as a space.
	address := withAptLogin(base) + "/" + strings.ReplaceAll(file, "+", "%2B")
	return download.Request{URL: address, Proxy: a.apt.proxy(address)}, a.err
}

func (a *Archive) fetch(ctx context.Context, security bool, file, label string) cache.Fetch {
	return func(out io.Writer) error {
		request, err := a.request(ctx, security, file)
		if err != nil {
			return err
		}
		return a.HTTP.Copy(ctx, request, label, out)
	}
}

// suite returns the packages of a suite's main component, checked from the signature down.
func (a *Archive) suite(ctx context.Context, suite, arch string) ([]stanza, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if packages, ok := a.suites[suite+"/"+arch]; ok {
		return packages, nil
	}
	security := strings.HasSuffix(suite, "-security")
	release, err := a.release(ctx, suite, security)
	if err != nil {
		return nil, err
	}
	file, digest := findIndex(release, arch)
	if file == "" {
		return nil, download.NotFoundf("%s has no packages for %s", suite, arch)
	}
	label := fmt.Sprintf("the package list of %s/%s", suite, arch)
	cached, err := a.Cache.Get(ctx, label, digest, func(out io.Writer) error {
		if release.get("Acquire-By-Hash") == "yes" { // safe from a mirror in mid-update
			err := a.fetch(ctx, security, path.Join("dists", suite, path.Dir(file), "by-hash/SHA256", digest), label)(out)
			if !errors.Is(err, download.ErrNotFound) {
				return err
			}
		}
		return a.fetch(ctx, security, path.Join("dists", suite, file), label)(out)
	})
	if err != nil {
		return nil, err
	}
	packages, err := readIndex(cached)
	if a.suites == nil {
		a.suites = map[string][]stanza{}
	}
	if err == nil {
		a.suites[suite+"/"+arch] = packages
	}
	return packages, err
}

func (a *Archive) release(ctx context.Context, suite string, security bool) (stanza, error) {
	request, err := a.request(ctx, security, path.Join("dists", suite, "InRelease"))
	if err != nil {
		return "", err
	}
	signed, err := a.HTTP.Bytes(ctx, request)
	if err != nil {
		return "", err
	}
	release, err := verify(signed, a.mirror.Keyrings)
	if err != nil {
		return "", fmt.Errorf("the signature of Debian's %s is not good: %w; update the package debian-archive-keyring, or name a keyring in %s", suite, err, KeyringVariable)
	}
	if release.get("Codename") != suite && release.get("Suite") != suite {
		return "", fmt.Errorf("the mirror answers for %s with the signed list of %s; use another mirror", suite, release.get("Codename"))
	}
	if expiry, err := time.Parse(time.RFC1123, release.get("Valid-Until")); err == nil && time.Now().After(expiry) && a.apt.checksExpiry() {
		return "", fmt.Errorf("the mirror's list of %s expired on %s; use a current mirror, or for a snapshot set apt's Acquire::Check-Valid-Until to false", suite, expiry.Format(time.DateOnly))
	}
	return release, nil
}

// KeyringVariable names a keyring file to trust in place of Debian's own.
const KeyringVariable = "ROLEKIT_DEB_KEYRING"

func verify(signed []byte, keyrings [][]byte) (stanza, error) {
	var keys openpgp.EntityList
	for _, keyring := range keyrings {
		read := openpgp.ReadKeyRing
		if bytes.Contains(keyring, []byte("-----BEGIN PGP")) {
			read = openpgp.ReadArmoredKeyRing
		}
		more, err := read(bytes.NewReader(keyring))
		if err != nil {
			return "", fmt.Errorf("cannot read the keyring: %w", err)
		}
		keys = append(keys, more...)
	}
	block, _ := clearsign.Decode(signed)
	if block == nil {
		return "", errors.New("there is none")
	}
	if _, err := block.VerifySignature(keys, nil); err != nil {
		return "", err
	}
	return stanza(block.Plaintext), nil
}

func findIndex(release stanza, arch string) (file, digest string) {
	for _, suffix := range []string{".xz", ".gz", ""} {
		for line := range strings.Lines(release.get("SHA256")) {
			if words := strings.Fields(line); len(words) == 3 && len(words[0]) == 64 && words[2] == "main/binary-"+arch+"/Packages"+suffix {
				return words[2], words[0]
			}
		}
	}
	return "", ""
}

func readIndex(path string) ([]stanza, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := decompress.Open(file)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	var packages []stanza
	err = eachStanza(text, func(fields stanza) {
		packages = append(packages, fields.only("Package", "Version", "Essential", "Provides", "Depends", "Pre-Depends", "Filename", "SHA256"))
	})
	return packages, err
}
