package sources

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rolekit/internal/filelock"
	"rolekit/internal/filetree"
	"rolekit/provision/internal/archive"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

const condaChannel = "conda-forge"

// conda is "conda:PACKAGE": an environment of its own, solved by micromamba and laid out here.
type conda struct{}

// condaRecord is a package in micromamba's solution.
type condaRecord struct {
	Name, Version, Subdir, Fn, SHA256 string
	Timestamp                         int64
}

func (c condaRecord) published() time.Time {
	const millisecondsFrom = 1e11 // channels give either unit
	switch {
	case c.Timestamp == 0:
		return time.Time{}
	case c.Timestamp > millisecondsFrom:
		return time.UnixMilli(c.Timestamp)
	}
	return time.Unix(c.Timestamp, 0)
}

func condaSubdir(platform roles.Platform) string {
	return strings.NewReplacer("linux/arm64", "linux-aarch64", "darwin", "osx", "/amd64", "-64", "/", "-").Replace(string(platform))
}

func (conda) Resolve(ctx context.Context, r Request) (string, []roles.Pin, error) {
	specs := append([]string{r.Tool.Package() + comparisons(r.Tool)}, r.Tool.Packages...)
	if exact, ok := r.Tool.ExactVersion(); ok {
		specs[0] = r.Tool.Package() + "==" + exact
	}
	records, err := solveConda(ctx, r, specs)
	// The solver knows no dates, so each version that is too young is ruled out in turn.
	for tried := len(specs); err == nil; tried = len(specs) {
		for _, record := range records {
			if !r.Age.admits(record.Name, record.Version, record.published()) {
				specs = append(specs, record.Name+"!="+record.Version)
			}
		}
		if len(specs) == tried {
			break
		}
		records, err = solveConda(ctx, r, specs)
		err = r.Age.explain(err)
	}
	if err != nil {
		return "", nil, err
	}
	var version string
	var pins []roles.Pin
	for _, record := range records {
		if record.SHA256 == "" {
			return "", nil, fmt.Errorf("the channel publishes no SHA-256 for %s", record.Fn)
		}
		if pins = append(pins, roles.Pin{Name: record.Name, Version: record.Version, File: record.Subdir + "/" + record.Fn, SHA256: record.SHA256}); strings.EqualFold(record.Name, r.Tool.Package()) {
			version = record.Version
		}
	}
	if version == "" {
		return "", nil, fmt.Errorf("micromamba's solution does not hold %s; give only the package's name in `source`", r.Tool.Package())
	}
	slices.SortFunc(pins, func(a, b roles.Pin) int { return strings.Compare(a.Name, b.Name) })
	return version, pins, nil
}

func solveConda(ctx context.Context, r Request, specs []string) ([]condaRecord, error) {
	solver, err := r.mamba()
	if err != nil {
		return nil, err
	}
	root := filepath.Join(r.Cache.Dir, "micromamba")
	if err := os.MkdirAll(root, 0o755); err != nil {
		return nil, err
	}
	release, err := filelock.Dir(ctx, root)
	if err != nil {
		return nil, err
	}
	defer release()
	// The solution must not depend on this machine's libc, CPU or GPU.
	solver.env = []string{"CONDA_OVERRIDE_GLIBC=2.28", "CONDA_OVERRIDE_LINUX=5.10", "CONDA_OVERRIDE_OSX=13.0", "CONDA_OVERRIDE_CUDA=", "CONDA_OVERRIDE_ARCHSPEC=" + strings.Replace(r.Platform.Arch(), "amd64", "x86_64", 1)}
	output, err := solver.run(ctx, append([]string{
		"create", "--dry-run", "--json", "--yes", "--root-prefix", root, "--name", "solve", "--platform", condaSubdir(r.Platform),
		"--override-channels", "--channel", cmp.Or(r.mirrors["conda"], condaChannel),
	}, specs...)...)
	var solution struct {
		Problems []string `json:"solver_problems"`
		Actions  struct {
			Link []condaRecord `json:"LINK"`
		} `json:"actions"`
	}
	_ = json.Unmarshal(output, &solution) // a failure's output need not be JSON
	switch {
	case len(solution.Problems) > 0:
		return nil, download.Unavailablef("%s has no %s for %s: %s; check the name and version", condaChannel, specs[0], condaSubdir(r.Platform), strings.Join(solution.Problems, "; "))
	case err != nil:
		return nil, download.Unavailablef("%w", err)
	}
	return solution.Actions.Link, nil
}

func (conda) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	packages, err := eachPin(ctx, r, pins, func(ctx context.Context, pin roles.Pin) (Package, error) {
		files, err := r.Cache.Unpack(ctx, cache.Archive{
			Name: path.Base(pin.File), SHA256: pin.SHA256, Reading: "conda", Walk: walkConda,
			Fetch: r.download(ctx, path.Base(pin.File), func() (download.Request, error) {
				channel, err := r.channel()
				return download.Request{URL: channel + "/" + pin.File}, err
			}),
		})
		if err != nil {
			return Package{}, err
		}
		var index struct{ License string }
		content, _ := files["info/index.json"].Read()
		_ = json.Unmarshal(content, &index) // without one, the package states no licence
		linked, err := linkConda(ctx, r, pin, files, pythonLib(pins))
		return Package{Files: linked, Licenses: map[string]string{pin.Name: index.License}}, err
	})
	all := Package{Files: filetree.Tree{}, Licenses: map[string]string{}}
	for _, unpacked := range packages {
		all.Files.Graft(".", unpacked.Files)
		maps.Copy(all.Licenses, unpacked.Licenses)
	}
	return all, err
}

// walkConda reads both formats: a .tar.bz2, and a .conda, which is a zip of two tar files.
func walkConda(file *os.File, visit filetree.Visit) error {
	head := make([]byte, 2)
	if _, err := file.ReadAt(head, 0); err != nil || string(head) != "PK" {
		return archive.Walk(file, "", visit)
	}
	return archive.Walk(file, "", func(name string, _ filetree.File, content io.Reader) error {
		if strings.HasSuffix(name, ".tar.zst") {
			return archive.WalkTar(content, visit)
		}
		return nil
	})
}
