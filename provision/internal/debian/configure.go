package debian

import (
	"bytes"
	"path"
	"strings"

	"rolekit/internal/filetree"
)

// configure adds what a package's install script would have made, where a system is broken without it.
func configure(name string, files filetree.Tree) error {
	copyFile := func(from, to string) {
		if file := files[from]; file.Kind == filetree.Regular {
			content, _ := file.Read()
			files[to] = filetree.Bytes(content, 0o644)
		}
	}
	switch name {
	case "base-files":
		copyFile("usr/share/base-files/profile", "etc/profile")
		for _, dir := range []string{"mnt", "opt", "srv", "usr/local/bin", "usr/local/lib", "usr/local/share"} {
			files[dir] = filetree.Folder(0o755)
		}
		files["run/lock"] = filetree.Folder(0o1777)
		files["var/run"], files["var/lock"] = filetree.LinkTo("/run"), filetree.LinkTo("/run/lock")
	case "base-passwd":
		copyFile("usr/share/base-passwd/passwd.master", "etc/passwd")
		copyFile("usr/share/base-passwd/group.master", "etc/group")
	case "libc-bin":
		copyFile("usr/share/libc-bin/nsswitch.conf", "etc/nsswitch.conf")
	case "dpkg":
		files[infoDir+"format"] = filetree.Bytes([]byte("1\n"), 0o644) // names in info/ carry an architecture
	case "ca-certificates":
		return bundleCertificates(files)
	}
	return nil
}

func bundleCertificates(files filetree.Tree) error {
	const dir = "usr/share/ca-certificates/"
	var bundle, trusted []byte
	for _, name := range files.Paths() {
		if !strings.HasPrefix(name, dir) || path.Ext(name) != ".crt" {
			continue
		}
		certificate, err := files.Follow(name).Read()
		if err != nil {
			return err
		}
		bundle = append(append(bundle, bytes.TrimSpace(certificate)...), '\n')
		trusted = append(trusted, name[len(dir):]+"\n"...)
	}
	files["etc/ssl/certs/ca-certificates.crt"] = filetree.Bytes(bundle, 0o644)
	files["etc/ca-certificates.conf"] = filetree.Bytes(trusted, 0o644)
	return nil
}

// MergedUsr returns the links that put /bin and /lib below /usr. They exist before any package is unpacked.
func MergedUsr(arch string) filetree.Tree {
	dirs := []string{"bin", "sbin", "lib"}
	if arch == "amd64" {
		dirs = append(dirs, "lib64")
	}
	files := filetree.Tree{}
	for _, dir := range dirs {
		files[dir], files["usr/"+dir] = filetree.LinkTo("usr/"+dir), filetree.Folder(0o755)
	}
	return files
}
