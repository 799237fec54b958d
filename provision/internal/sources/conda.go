package sources

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"rolekit/internal/filelock"
	"rolekit/internal/filetree"
	"rolekit/provision/internal/archive"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
	"rolekit/provision/internal/mirrors"
	"rolekit/roles"
)

const condaChannel = "conda-forge"

// conda is "conda:PACKAGE": an environment of its own, solved by micromamba and laid out here.
type conda struct{}

// condaSettings are the keys of .condarc that say where a channel is.
type condaSettings struct {
	Alias    string              `yaml:"channel_alias"`
	Custom   map[string]string   `yaml:"custom_channels"`
	Mirrored map[string][]string `yaml:"mirrored_channels"`
}

func lazyCondaChannel(ctx context.Context, set mirrors.Set) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		if set["conda"] != "" {
			return mirrors.WithLogin(set["conda"]), nil
		}
		config, err := micromamba().run(ctx, "config", "list", "channel_alias", "custom_channels", "mirrored_channels", "--json")
		if err != nil {
			home, _ := os.UserHomeDir()
			config, _ = os.ReadFile(cmp.Or(os.Getenv("CONDARC"), filepath.Join(home, ".condarc")))
		}
		var settings condaSettings
		_ = yaml.Unmarshal(config, &settings) // JSON is YAML; what does not parse names no channel
		if mirrored := settings.Mirrored[condaChannel]; len(mirrored) > 0 {
			return mirrors.WithLogin(strings.TrimRight(mirrored[0], "/")), nil
		}
		if server := cmp.Or(settings.Custom[condaChannel], settings.Alias); server != "" {
			return mirrors.WithLogin(strings.TrimRight(server, "/") + "/" + condaChannel), nil
		}
		return "", cmp.Or(err, download.Unavailablef("micromamba names no channel_alias; set %s", mirrors.Variable("conda")))
	})
}

func micromamba() client {
	return client{program: "micromamba", alternative: "for a role that is already locked, name the channel in ~/.condarc or " + mirrors.Variable("conda")}
}

func (conda) Resolve(ctx context.Context, r Request) (string, []roles.Pin, error) {
	spec := r.Tool.Package() + comparisons(r.Tool)
	if exact, ok := r.Tool.ExactVersion(); ok {
		spec = r.Tool.Package() + "==" + exact
	}
	subdir := strings.NewReplacer("linux/arm64", "linux-aarch64", "darwin", "osx", "/amd64", "-64", "/", "-").Replace(string(r.Platform))
	root := filepath.Join(r.Cache.Dir, "micromamba")
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", nil, err
	}
	release, err := filelock.Dir(ctx, root)
	if err != nil {
		return "", nil, err
	}
	defer release()
	solver := micromamba()
	// The solution must not depend on this machine's libc, CPU or GPU.
	solver.env = []string{"CONDA_OVERRIDE_GLIBC=2.28", "CONDA_OVERRIDE_LINUX=5.10", "CONDA_OVERRIDE_OSX=13.0", "CONDA_OVERRIDE_CUDA=", "CONDA_OVERRIDE_ARCHSPEC=" + strings.Replace(r.Platform.Arch(), "amd64", "x86_64", 1)}
	output, err := solver.run(ctx, slices.Concat([]string{
		"create", "--dry-run", "--json", "--yes", "--root-prefix", root, "--name", "solve", "--platform", subdir,
		"--override-channels", "--channel", cmp.Or(r.mirrors["conda"], condaChannel), spec,
	}, r.Tool.Packages)...)
	var solution struct {
		Problems []string `json:"solver_problems"`
		Actions  struct {
			Link []struct{ Name, Version, Subdir, Fn, SHA256 string } `json:"LINK"`
		} `json:"actions"`
	}
	_ = json.Unmarshal(output, &solution) // a failure's output need not be JSON
	switch {
	case len(solution.Problems) > 0:
		return "", nil, download.Unavailablef("%s has no %s for %s: %s; check the name and version", condaChannel, spec, subdir, strings.Join(solution.Problems, "; "))
	case err != nil:
		return "", nil, download.Unavailablef("%w", err)
	}
	var version string
	var pins []roles.Pin
	for _, record := range solution.Actions.Link {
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

func (conda) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	trees, err := eachPin(ctx, r, pins, func(ctx context.Context, pin roles.Pin) (filetree.Tree, error) {
		files, err := r.Cache.Unpack(ctx, cache.Archive{
			Name: path.Base(pin.File), SHA256: pin.SHA256, Reading: "conda", Walk: walkConda,
			Fetch: r.download(ctx, path.Base(pin.File), func() (download.Request, error) {
				channel, err := r.channel()
				return download.Request{URL: channel + "/" + pin.File}, err
			}),
		})
		if err != nil {
			return nil, err
		}
		return linkConda(ctx, r, pin, files, pythonLib(pins))
	})
	files := filetree.Tree{}
	for _, tree := range trees {
		files.Graft(".", tree)
	}
	return Package{Files: files}, err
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
