package debian

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/filetree"
	"rolekit/internal/textfile"
	"rolekit/provision/internal/mirrors"
)

// Mirror says where Debian's archive is, and whose signature it must carry.
type Mirror struct {
	Main, Security string
	Keyrings       [][]byte
}

// SystemGlobs match the files that FindMirror and ReadSystem read from an image.
func SystemGlobs() []string {
	return []string{
		"etc/os-release", "usr/lib/os-release", "var/lib/dpkg/status",
		"etc/apt/sources.list", "etc/apt/sources.list.d/*", "usr/share/keyrings/debian-archive-keyring.*",
	}
}

// HostFiles returns this machine's files that match SystemGlobs, as if it were an image.
func HostFiles() filetree.Tree {
	files := filetree.Tree{}
	for _, glob := range SystemGlobs() {
		names, _ := filepath.Glob("/" + glob)
		for _, name := range names {
			if content, err := os.ReadFile(name); err == nil {
				files[name[1:]] = filetree.Bytes(content, 0o644)
			}
		}
	}
	return files
}

func readText(files filetree.Tree, name string) string {
	content, _ := files.Follow(name).Read()
	return string(textfile.Clean(content))
}

// codename returns a system's Debian release, or "" if it is something else.
func codename(files filetree.Tree) string {
	fields := map[string]string{}
	for line := range strings.Lines(cmp.Or(readText(files, "etc/os-release"), readText(files, "usr/lib/os-release"))) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		fields[key] = strings.Trim(value, `"'`)
	}
	if fields["ID"] != "debian" {
		return ""
	}
	return fields["VERSION_CODENAME"]
}

// aptSource is one address and suite of apt's configuration.
type aptSource struct {
	uri, suite, signedBy string
	components           []string
}

// FindMirror reads a system's apt sources and Debian's keyring. What it lacks stays empty.
func FindMirror(files filetree.Tree) Mirror {
	var mirror Mirror
	var sources []aptSource
	for _, name := range files.Paths() {
		switch {
		case strings.HasPrefix(name, "usr/share/keyrings/debian-archive-keyring."):
			if keyring, err := files.Follow(name).Read(); err == nil && len(keyring) > 0 {
				mirror.Keyrings = append(mirror.Keyrings, keyring)
			}
		case strings.HasPrefix(name, "etc/apt/") && strings.HasSuffix(name, ".list"):
			sources = append(sources, parseOneLineSources(readText(files, name))...)
		case strings.HasPrefix(name, "etc/apt/") && strings.HasSuffix(name, ".sources"):
			sources = append(sources, parseDeb822Sources(readText(files, name))...)
		}
	}
	release := codename(files)
	for _, source := range sources {
		// Other vendors name their suites after Debian's too, but sign with keys of their own.
		if release == "" || !strings.HasPrefix(source.uri, "http") || !slices.Contains(source.components, "main") ||
			source.signedBy != "" && !strings.Contains(source.signedBy, "debian-archive") {
			continue
		}
		suite, isSecurity := strings.CutSuffix(source.suite, "-security")
		switch uri := strings.TrimRight(source.uri, "/"); {
		case !slices.Contains([]string{release, "oldstable", "stable", "testing", "unstable", "sid"}, suite):
		case isSecurity:
			mirror.Security = cmp.Or(mirror.Security, uri)
		default:
			mirror.Main = cmp.Or(mirror.Main, uri)
		}
	}
	return mirror
}

func parseOneLineSources(text string) []aptSource {
	var sources []aptSource
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		var signedBy string
		if before, rest, hasOptions := strings.Cut(line, "["); hasOptions && strings.TrimSpace(before) == "deb" {
			options, after, _ := strings.Cut(rest, "]")
			_, signedBy, _ = strings.Cut(options, "signed-by=")
			line = "deb " + after
		}
		if words := strings.Fields(line); len(words) >= 4 && words[0] == "deb" {
			sources = append(sources, aptSource{words[1], words[2], signedBy, words[3:]})
		}
	}
	return sources
}

func parseDeb822Sources(text string) []aptSource {
	var sources []aptSource
	_ = eachStanza(strings.NewReader(text), func(fields stanza) {
		if !slices.Contains(strings.Fields(fields.get("Types")), "deb") || strings.EqualFold(fields.get("Enabled"), "no") {
			return
		}
		for uri := range strings.FieldsSeq(fields.get("URIs")) {
			for suite := range strings.FieldsSeq(fields.get("Suites")) {
				sources = append(sources, aptSource{uri, suite, fields.get("Signed-By"), strings.Fields(fields.get("Components"))})
			}
		}
	})
	return sources
}

// aptSettings are the parts of the host's apt configuration that apply to rolekit's requests too.
type aptSettings map[string]string

func readAptSettings(ctx context.Context) aptSettings {
	settings := aptSettings{}
	output, _ := exec.CommandContext(ctx, "apt-config", "dump", "--format", "%f=%v%n", "Acquire").Output()
	for line := range strings.Lines(string(output)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		settings[strings.ToLower(key)] = value
	}
	return settings
}

func (s aptSettings) proxy(address string) string {
	scheme, _, _ := strings.Cut(address, ":")
	if proxy := s["acquire::"+scheme+"::proxy"]; strings.Contains(proxy, "://") {
		return proxy
	}
	return ""
}

func (s aptSettings) checksExpiry() bool {
	return !slices.Contains([]string{"false", "no", "0", "off"}, strings.ToLower(s["acquire::check-valid-until"]))
}

func withAptLogin(address string) string {
	files, _ := filepath.Glob("/etc/apt/auth.conf.d/*.conf")
	return mirrors.WithLogin(address, append([]string{"/etc/apt/auth.conf"}, files...)...)
}
