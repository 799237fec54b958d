package debian

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"rolekit/internal/filetree"
	"rolekit/roles"
)

func stanzas(text string) (all []stanza) {
	for line := range strings.Lines(text) {
		all = append(all, stanza("Package: "+strings.ReplaceAll(strings.TrimSpace(line), "; ", "\n")+"\n"))
	}
	return all
}

func TestResolver(t *testing.T) {
	release := stanzas(`app; Version: 1; Depends: lib (>= 1), vim | nano, awk; Pre-Depends: perl:any
lib; Version: 1
lib; Version: 1+deb13u1
vim; Version: 1
nano; Version: 1
mawk; Version: 1; Provides: awk
gawk; Version: 1; Provides: awk
perl; Version: 5; Depends: nano
broken; Version: 1; Depends: lib (>= 9)`)
	backports := stanzas(`app; Version: 2~bpo; Depends: lib (>= 2~), perl
lib; Version: 2~bpo
perl; Version: 6~bpo`)
	for _, test := range []struct {
		request Request
		want    string
	}{
		{Request{Packages: []string{"app"}}, "app=1 gawk=1 lib=1+deb13u1 nano=1 perl=5"},
		{Request{Packages: []string{"app"}, System: System{Installed: map[string]string{"mawk": "1", "lib": "1", "perl": "5"}}}, "app=1 vim=1"},
		{Request{Packages: []string{"app"}, Suite: "backports", System: System{Installed: map[string]string{"lib": "1"}}}, "app=2~bpo lib=2~bpo nano=1 perl=5"},
		{Request{Packages: []string{"broken"}}, "broken needs lib (>= 9), which no package"},
		{Request{Packages: []string{"awk"}}, "awk is a virtual package; name one of mawk, gawk"},
		{Request{Packages: []string{"vim"}, Allows: func(string) bool { return false }}, "no version of vim in Debian meets the manifest's; it has 1"},
	} {
		r := &resolver{request: test.request, versions: map[string][]candidate{}, providers: map[string][]string{}, chosen: map[string]candidate{}}
		if r.index(release, false); test.request.Suite != "" {
			r.index(backports, true)
		}
		err := r.run()
		var got []string
		for _, name := range slices.Sorted(maps.Keys(r.chosen)) {
			got = append(got, name+"="+r.chosen[name].get("Version"))
		}
		if err != nil && !strings.HasPrefix(err.Error(), test.want) || err == nil && strings.Join(got, " ") != test.want {
			t.Errorf("got %v, %v; want %s", got, err, test.want)
		}
	}
}

func TestEachPackageGoesToOneLayer(t *testing.T) {
	old, newer, other := roles.Pin{Name: "lib", Version: "1:9"}, roles.Pin{Name: "lib", Version: "1:10"}, roles.Pin{Name: "other", Version: "1"}
	got := Share([][]roles.Pin{{old, other}, {newer, other}, {newer}})
	if !slices.EqualFunc(got, [][]roles.Pin{{other}, {newer}, nil}, slices.Equal) {
		t.Error(got)
	}
}

func TestMirrorIsFoundInAptsSources(t *testing.T) {
	system := func(id, name, sources string) filetree.Tree {
		return filetree.Tree{
			"etc/os-release": filetree.Bytes([]byte("ID="+id+"\nVERSION_CODENAME=\"trixie\"\n"), 0), name: filetree.Bytes([]byte(sources), 0),
			"etc/apt/sources.list.d/a-vendor.list": filetree.Bytes([]byte("deb [signed-by=/vendor.gpg] http://vendor.test trixie main"), 0),
		}
	}
	const oneLine = "# deb http://old.test trixie main\ndeb-src http://src.test trixie main\ndeb [arch=amd64] http://m.test/debian/ trixie main\r\ndeb http://s.test trixie-security main # fixes"
	const deb822 = "Types: deb\nURIs: http://off.test\nSuites: trixie\nComponents: main\nEnabled: no\n\ntypes: deb deb-src\n# why\nuris: http://m.test/debian\nsuites: trixie-updates\n trixie\ncomponents: main\n\nTypes: deb\nURIs: http://s.test\nSuites: trixie-security\nComponents: main\nSigned-By: /usr/share/keyrings/debian-archive-keyring.pgp"
	for _, files := range []filetree.Tree{system("debian", "etc/apt/sources.list", oneLine), system("debian", "etc/apt/sources.list.d/debian.sources", deb822)} {
		if mirror := FindMirror(files); mirror.Main != "http://m.test/debian" || mirror.Security != "http://s.test" {
			t.Errorf("%+v", mirror)
		}
	}
	if mirror := FindMirror(system("ubuntu", "etc/apt/sources.list", oneLine)); mirror.Main != "" {
		t.Errorf("Ubuntu gave %+v", mirror)
	}
}
