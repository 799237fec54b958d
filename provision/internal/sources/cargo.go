package sources

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"rolekit/internal/filetree"
	"rolekit/internal/quote"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

// cargo is "cargo:CRATE", compiled on this machine. The crate is pinned, and its own Cargo.lock pins the rest.
type cargo struct{}

func (cargo) client(r Request, dir string) client {
	program := client{program: "cargo", alternative: "take the tool from a source that has it compiled, such as conda:", dir: dir}
	if index := r.mirrors["cargo"]; index != "" {
		program.env = []string{"CARGO_REGISTRIES_MIRROR_INDEX=" + index + "/", "CARGO_REGISTRY_DEFAULT=mirror"}
	}
	return program
}

// cargoLock is a Cargo.lock.
type cargoLock struct {
	Package []struct{ Name, Version, Checksum string }
}

// Resolve asks again, for an older version, until the one that cargo picks is old enough.
func (c cargo) Resolve(ctx context.Context, r Request) (string, []roles.Pin, error) {
	requirement := cmp.Or(comparisons(r.Tool), ">=0.0.0")
	if exact, ok := r.Tool.ExactVersion(); ok {
		requirement = "=" + exact
	}
	version, pins, err := c.pick(ctx, r, requirement)
	for err == nil && r.Age.isSet() && !r.Age.admits(r.Tool.Package(), version, crateDate(pins[0])) {
		version, pins, err = c.pick(ctx, r, requirement+",<"+version)
		err = r.Age.explain(err)
	}
	return version, pins, err
}

// crateDate reads when a crate was published from cargo's copy of the index, which no command of cargo's prints.
func crateDate(pin roles.Pin) time.Time {
	for _, folders := range []string{"*", "*/*"} {
		copies, _ := filepath.Glob(filepath.Join(cargoHome(), "registry", "index", "*", ".cache", folders, strings.ToLower(pin.Name)))
		for _, path := range copies {
			content, _ := os.ReadFile(path)
			for record := range bytes.SplitSeq(content, []byte{0}) {
				var release struct {
					Cksum   string
					Pubtime time.Time
				}
				if json.Unmarshal(record, &release) == nil && release.Cksum == pin.SHA256 {
					return release.Pubtime
				}
			}
		}
	}
	return time.Time{}
}

// pick lets cargo choose the version, for a project that depends on nothing else.
func (c cargo) pick(ctx context.Context, r Request, requirement string) (version string, pins []roles.Pin, err error) {
	name := r.Tool.Package()
	registry := ""
	if r.mirrors["cargo"] != "" {
		registry = `, registry = "mirror"`
	}
	manifest := fmt.Sprintf("[package]\nname = \"rolekit-probe\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[dependencies]\n%s = { version = %s%s }\n",
		quote.TOMLKey(name), quote.String(requirement), registry)
	var lock cargoLock
	err = inScratch(func(dir string) error {
		if err := os.WriteFile(filepath.Join(dir, "Cargo.toml"), []byte(manifest), 0o600); err != nil {
			return err
		}
		if _, err := c.client(r, dir).run(ctx, "generate-lockfile"); err != nil {
			return download.Unavailablef("%w", err)
		}
		_, err := toml.DecodeFile(filepath.Join(dir, "Cargo.lock"), &lock)
		return err
	})
	for _, crate := range lock.Package {
		if crate.Name == name && r.Tool.Allows(crate.Version) {
			version = crate.Version
			pins = []roles.Pin{{Name: name, Version: version, File: name + "-" + version + ".crate", SHA256: crate.Checksum}}
		}
	}
	if err == nil && pins == nil {
		err = fmt.Errorf("cargo found no %s %s", name, requirement)
	}
	return version, pins, err
}

// fetch has cargo download the crate, and takes it from cargo's cache.
func (c cargo) fetch(ctx context.Context, r Request, pin roles.Pin) cache.Fetch {
	return func(out io.Writer) error {
		if err := inScratch(func(dir string) error {
			_, err := c.client(r, dir).run(ctx, "info", pin.Name+"@"+pin.Version)
			return err
		}); err != nil {
			return download.Unavailablef("%w", err)
		}
		copies, _ := filepath.Glob(filepath.Join(cargoHome(), "registry", "cache", "*", pin.File))
		for i, path := range copies { // one for each registry that has served this name
			if file, _ := filetree.Stat(path); file.SHA256 == pin.SHA256 || i == len(copies)-1 {
				return copyFile(path)(out)
			}
		}
		return fmt.Errorf("cargo left no %s in %s", pin.File, cargoHome())
	}
}

func cargoHome() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
}

func (c cargo) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	pin := pins[0]
	if r.Platform != roles.Host() {
		return Package{}, download.Unavailablef("cargo: compiles for this machine, %s, and not for %s; build on that platform", roles.Host(), r.Platform)
	}
	source, err := r.Cache.Unpack(ctx, cache.Archive{Name: pin.File, SHA256: pin.SHA256, Fetch: c.fetch(ctx, r, pin), Reading: "crate", Walk: walkBelowTop})
	if err != nil {
		return Package{}, err
	}
	unpacked := describeCrate(pin, source)
	unpacked.Files, err = r.Cache.Pack(ctx, []string{pin.SHA256, "cargo build", string(r.Platform)}, func(pack *filetree.Pack) error {
		if err := r.Cache.Online("the build of " + pin.File); err != nil {
			return err
		}
		if source["Cargo.lock"].Kind != filetree.Regular {
			return errors.New("the crate ships no Cargo.lock, so its dependencies cannot be pinned; use another source")
		}
		if err := source.Confine(); err != nil {
			return err
		}
		r.Progress.Printf("compiling %s %s", pin.Name, pin.Version)
		return inScratch(func(dir string) error {
			if err := source.WriteDir(ctx, filepath.Join(dir, "crate")); err != nil {
				return err
			}
			builder := c.client(r, dir)
			builder.env = append(builder.env, "CARGO_ENCODED_RUSTFLAGS=--remap-path-prefix="+dir+"=/build\x1f--remap-path-prefix="+cargoHome()+"=/cargo")
			if _, err := builder.run(ctx, "install", "--locked", "--no-track", "--path", "crate", "--root", "out", "--target-dir", "target"); err != nil {
				return err
			}
			return addFolder(pack, filepath.Join(dir, "out"), "")
		})
	})
	return unpacked, err
}

// describeCrate lists every crate of its Cargo.lock, though some serve only other platforms or its tests.
func describeCrate(pin roles.Pin, source filetree.Tree) Package {
	var manifest struct{ Package struct{ License string } }
	var lock cargoLock
	content, _ := source["Cargo.toml"].Read()
	_ = toml.Unmarshal(content, &manifest) // cargo reports what does not parse
	content, _ = source["Cargo.lock"].Read()
	_ = toml.Unmarshal(content, &lock)
	described := Package{Licenses: map[string]string{pin.Name: manifest.Package.License}}
	for _, crate := range lock.Package {
		if crate.Checksum != "" {
			described.Linked = append(described.Linked, Linked{"cargo", crate.Name, crate.Version})
		}
	}
	return described
}
