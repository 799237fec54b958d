package sources

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

// golang is "go:PACKAGE", compiled on this machine for any platform.
//
// The pin is the module's go.sum hash, which is a SHA-256 over its files. The
// zip's own digest would not do: it differs from one proxy to the next.
type golang struct{}

type goModule struct {
	Version, Sum, Error string
	Versions            []string
	Time                time.Time
}

func (golang) client(r Request, dir string) client {
	program := client{
		program: "go", alternative: "take the tool from a source that has it compiled, such as github:", dir: dir,
		env: []string{"GOWORK=off", "GOFLAGS=-modcacherw"},
	}
	if proxy := r.mirrors["go"]; proxy != "" {
		program.env = append(program.env, "GOPROXY="+proxy)
	}
	return program
}

func (g golang) query(ctx context.Context, r Request, args ...string) (module goModule, err error) {
	err = inScratch(func(dir string) error {
		output, err := g.client(r, dir).run(ctx, args...)
		if decoding := json.Unmarshal(output, &module); err != nil || decoding != nil {
			return download.Unavailablef("%s", cmp.Or(module.Error, cmp.Or(err, decoding).Error()))
		}
		return nil
	})
	return module, err
}

func (g golang) pin(ctx context.Context, r Request, modulePath, version string) (roles.Pin, error) {
	module, err := g.query(ctx, r, "mod", "download", "-json", modulePath+"@"+version)
	if err != nil {
		return roles.Pin{}, err
	}
	sum, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(module.Sum, "h1:"))
	return roles.Pin{Name: modulePath, Version: module.Version, File: "h1", SHA256: hex.EncodeToString(sum)}, err
}

// Resolve tries each prefix of the package's path as its module, longest first.
func (g golang) Resolve(ctx context.Context, r Request) (string, []roles.Pin, error) {
	var first error
	for modulePath := r.Tool.Package(); strings.Contains(modulePath, "/") || first == nil; modulePath = path.Dir(modulePath) {
		version, err := g.choose(ctx, r, modulePath)
		if err == nil {
			var pin roles.Pin
			if pin, err = g.pin(ctx, r, modulePath, version); err == nil {
				return strings.TrimPrefix(pin.Version, "v"), []roles.Pin{pin}, nil
			}
		}
		if first == nil || IsUnavailable(first) && !IsUnavailable(err) { // a module that exists has more to say
			first = err
		}
	}
	return "", nil, first
}

func (g golang) choose(ctx context.Context, r Request, modulePath string) (string, error) {
	if exact, ok := r.Tool.ExactVersion(); ok {
		return "v" + strings.TrimPrefix(exact, "v"), nil
	}
	if r.Tool.Version == "" && !r.Age.isSet() {
		return "latest", nil
	}
	module, err := g.query(ctx, r, "list", "-m", "-versions", "-json", modulePath)
	for err == nil {
		var version string
		if version, err = newest(r.Tool, module.Versions); err != nil || !r.Age.isSet() {
			return version, r.Age.explain(err)
		}
		var release goModule
		if release, err = g.query(ctx, r, "list", "-m", "-json", modulePath+"@"+version); err == nil && r.Age.admits(modulePath, version, release.Time) {
			return version, nil
		}
		module.Versions = slices.DeleteFunc(module.Versions, func(listed string) bool { return listed == version })
	}
	return "", err
}

func (g golang) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	pin := pins[0]
	files, err := r.Cache.Pack(ctx, []string{pin.SHA256, "go build", r.Tool.Package(), string(r.Platform)}, func(pack *filetree.Pack) error {
		if err := r.Cache.Online("the build of " + pin.Name); err != nil {
			return err
		}
		served, err := g.pin(ctx, r, pin.Name, pin.Version)
		if err != nil {
			return err
		}
		if served.SHA256 != pin.SHA256 {
			return cache.MismatchError{Name: pin.Name + "@" + pin.Version, Want: pin.SHA256, Got: served.SHA256}
		}
		r.Progress.Printf("compiling %s %s", r.Tool.Package(), pin.Version)
		return inScratch(func(dir string) error { return g.build(ctx, r, pin.Version, dir, pack) })
	})
	return Package{Files: files, Linked: goModulesIn(files)}, err
}

// goModulesIn returns the modules that Go programs were built from, and Go's own library.
func goModulesIn(programs filetree.Tree) (modules []Linked) {
	for _, name := range programs.Paths() {
		_ = programs[name].Inspect(func(content io.ReaderAt) error { // any other file names no module
			info, err := buildinfo.Read(content)
			if err == nil {
				modules = append(modules, Linked{"go", "stdlib", strings.TrimPrefix(info.GoVersion, "go")})
				for _, module := range info.Deps {
					module = cmp.Or(module.Replace, module)
					modules = append(modules, Linked{"go", module.Path, module.Version})
				}
			}
			return err
		})
	}
	return modules
}

func (g golang) build(ctx context.Context, r Request, version, dir string, pack *filetree.Pack) error {
	builder := g.client(r, dir)
	modules, err := builder.run(ctx, "env", "GOMODCACHE")
	if err != nil {
		return err
	}
	// go refuses GOBIN when it compiles for another platform, so GOPATH moves instead.
	builder.env = append(builder.env, "GOPATH="+dir, "GOBIN=", "GOMODCACHE="+strings.TrimSpace(string(modules)),
		"CGO_ENABLED=0", "GOOS="+r.Platform.OS(), "GOARCH="+r.Platform.Arch())
	if _, err := builder.run(ctx, "install", "-trimpath", r.Tool.Package()+"@"+version); err != nil {
		return err
	}
	bin := filepath.Join(dir, "bin")
	if r.Platform != roles.Host() {
		bin = filepath.Join(bin, r.Platform.OS()+"_"+r.Platform.Arch())
	}
	return addFolder(pack, bin, "bin/")
}
