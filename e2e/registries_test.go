package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"rolekit/e2e/testbed"
	"rolekit/internal/filetree"
)

// A registry publishes the command "hello" in the given versions, each printing its
// own. It returns the manifest's keys, and the server and path of version 1.1.0.
type registry func(b *testbed.Bed, versions []string) (keys string, server *testbed.Server, pinned string)

func zipOf(files filetree.Tree) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range files.Paths() {
		entry, _ := writer.Create(name)
		_, _ = files[name].WriteTo(entry)
	}
	_ = writer.Close()
	return archive.Bytes()
}

type object = map[string]any

// npmPackage publishes releases, each a package.json and the files beside it.
func npmPackage(server *testbed.Server, name string, releases map[string]object, files func(version string) filetree.Tree) {
	listed, dates := object{}, object{}
	for version, manifest := range releases {
		maps.Copy(manifest, object{"name": name, "version": version})
		tree := filetree.Tree{"package/package.json": testbed.Text("%s", testbed.JSON(manifest))}
		tree.Graft("package", files(version))
		tarball, address := testbed.Gzip(testbed.Tar(tree)), fmt.Sprintf("/%s/-/%s-%s.tgz", name, path.Base(name), version)
		sum := sha512.Sum512(tarball)
		server.Put(address, tarball)
		manifest["dist"] = object{"tarball": server.URL + address, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
		listed[version], dates[version] = manifest, testbed.Published(version)
	}
	server.Put("/"+name, testbed.JSON(object{"versions": listed, "time": dates}))
}

// npmRegistry has the usual shape of a native tool: a stub that a script would replace, and the binary in a platform's package.
func npmRegistry(b *testbed.Bed, versions []string) (string, *testbed.Server, string) {
	server, stubs, binaries := b.Serve(), map[string]object{}, map[string]object{}
	for _, version := range versions {
		stubs[version] = object{
			"bin": object{"hello": "stub", "unwanted": "stub"}, "scripts": object{"postinstall": "touch " + b.Path("script-ran")},
			"optionalDependencies": object{"@demo/native": version, "@demo/win32": version},
		}
		binaries[version] = object{"os": []string{"linux"}, "cpu": []string{"x64", "arm64"}}
	}
	npmPackage(server, "@demo/hello", stubs, func(string) filetree.Tree { return filetree.Tree{"stub": testbed.Program("stub")} })
	npmPackage(server, "@demo/native", binaries, func(version string) filetree.Tree { return filetree.Tree{"hello": testbed.Program("hello " + version)} })
	b.Write(".npmrc", "\ufeff; the team's\r\n@demo:registry = "+server.URL+"/\r\n")
	return `source = "npm:@demo/hello"` + "\n" + `version = "~> 1.0"`, server, "/@demo/native/-/native-1.1.0.tgz"
}

// condaRegistry's command finds its text in a dependency, through a prefix that must be relocated.
func condaRegistry(b *testbed.Bed, versions []string) (string, *testbed.Server, string) {
	const placeholder = "/build/placeholder"
	server, records := b.Serve(), object{}
	compressor, _ := zstd.NewWriter(nil)
	publish := func(name, version string, depends []string, files filetree.Tree) {
		info := filetree.Tree{"info/paths.json": testbed.Text(`{"paths": [{"_path": "bin/hello", "prefix_placeholder": %q, "file_mode": "text"}]}`, placeholder)}
		file := name + "-" + version + "-0.conda"
		content := zipOf(filetree.Tree{
			"info-0.tar.zst": filetree.Bytes(compressor.EncodeAll(testbed.Tar(info), nil), 0),
			"pkg-0.tar.zst":  filetree.Bytes(compressor.EncodeAll(testbed.Tar(files), nil), 0),
		})
		server.Put("/noarch/"+file, content)
		records[file] = object{"name": name, "version": version, "build": "0", "build_number": 0, "subdir": "noarch", "depends": depends, "timestamp": testbed.Published(version).UnixMilli(), "sha256": filetree.Digest(content)}
	}
	publish("greeting", "1", []string{}, filetree.Tree{"share/greeting": testbed.Text("hello")})
	for _, version := range versions {
		publish("hello", version, []string{"greeting"}, filetree.Tree{"bin/hello": testbed.Program("$(cat " + placeholder + "/share/greeting) " + version)})
	}
	server.Put("/noarch/repodata.json", testbed.JSON(object{"info": object{"subdir": "noarch"}, "packages.conda": records}))
	b.Write("config/rolekit/config.toml", fmt.Sprintf("[mirrors]\nconda = %q\n", server.URL))
	return `source = "conda:hello"` + "\n" + `version = "~> 1.0"`, server, "/noarch/hello-1.1.0-0.conda"
}

func githubRegistry(b *testbed.Bed, versions []string) (string, *testbed.Server, string) {
	github, stored := b.MockGitHub(), map[string]string{}
	for _, version := range versions {
		archive := testbed.Gzip(testbed.Tar(filetree.Tree{"hello-" + version + "/hello": testbed.Program("hello " + version)}))
		stored[version] = github.Release("demo/hello", "v"+version, archive, "hello-darwin-arm64.tar.gz", "hello-linux-amd64-and-arm64.tar.gz")
	}
	return `source = "github:demo/hello"` + "\n" + `version = "~> 1.0"`, github.Storage, stored["1.1.0"]
}

// urlRegistry's zip has no executable bits, as one made on Windows would not.
func urlRegistry(b *testbed.Bed, versions []string) (string, *testbed.Server, string) {
	server := b.Serve()
	for _, version := range versions {
		server.Put("/linux/"+version+".zip", zipOf(filetree.Tree{"hello": testbed.Program("hello " + version)}))
	}
	b.Setenv("ROLEKIT_MIRROR_URL=" + server.URL)
	return `source = "url:https://downloads.invalid/{os}/{version}.zip"` + "\n" + `version = "1.1.0"`, server, "/linux/1.1.0.zip"
}

func goRegistry(b *testbed.Bed, versions []string) (string, *testbed.Server, string) {
	const module = "example.invalid/demo"
	server := b.Serve()
	for _, version := range versions {
		stem := "/" + module + "/@v/v" + version
		server.Put(stem+".info", testbed.JSON(object{"Version": "v" + version, "Time": testbed.Published(version)}))
		server.Put(stem+".mod", []byte("module "+module+"\n"))
		server.Put(stem+".zip", goModuleZip(version, "hello"))
	}
	server.Put("/"+module+"/@v/list", []byte("v"+strings.Join(slices.DeleteFunc(slices.Clone(versions), func(version string) bool { return version[0] == '2' }), "\nv")))
	b.Setenv("ROLEKIT_MIRROR_GO="+server.URL, "GOSUMDB=off", "GOMODCACHE="+b.Path("client"))
	return `source = "go:` + module + `/cmd/hello"` + "\n" + `version = "~> 1.0"`, server, "/" + module + "/@v/v1.1.0.zip"
}

func goModuleZip(version, word string) []byte {
	return zipOf(filetree.Tree{"example.invalid/demo@v" + version + "/cmd/hello/main.go": testbed.Text("package main\nfunc main() { println(`%s %s`) }", word, version)})
}

func cargoRegistry(b *testbed.Bed, versions []string) (string, *testbed.Server, string) {
	server := b.Serve()
	var index []byte
	for _, version := range versions {
		files := filetree.Tree{}
		files.Graft("hello-"+version, filetree.Tree{
			"Cargo.toml":  testbed.Text("[package]\nname = 'hello'\nversion = %q\nedition = '2021'\n", version),
			"Cargo.lock":  testbed.Text("version = 3\n[[package]]\nname = 'hello'\nversion = %q\n", version),
			"src/main.rs": testbed.Text(`fn main() { println!("hello %s") }`, version),
		})
		crate := testbed.Gzip(testbed.Tar(files))
		server.Put("/dl/hello/"+version+"/download", crate)
		index = append(append(index, testbed.JSON(object{"name": "hello", "vers": version, "deps": []string{}, "features": object{}, "pubtime": testbed.Published(version), "cksum": filetree.Digest(crate)})...), '\n')
	}
	server.Put("/config.json", testbed.JSON(object{"dl": server.URL + "/dl"}))
	server.Put("/he/ll/hello", index)
	b.Setenv("ROLEKIT_MIRROR_CARGO=sparse+"+server.URL, "CARGO_HOME="+b.Path("client"))
	return `source = "cargo:hello"` + "\n" + `version = "~> 1.0"`, server, "/dl/hello/1.1.0/download"
}
