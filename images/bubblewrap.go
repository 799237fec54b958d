package images

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/filelock"
	"rolekit/internal/filetree"
	"rolekit/internal/progress"
	"rolekit/internal/xdg"
)

// runInBubblewrap maps the user to the image's own, over a read-only root, on the host's network.
func (i *Image) runInBubblewrap(ctx context.Context, options RunOptions) (int, error) {
	root, release, err := i.useRoot(ctx, options.Progress)
	if err != nil {
		return 0, err
	}
	defer release()
	const homeDir = "/home/agent"
	home, err := os.MkdirTemp("", "rolekit-home-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home)
	if err := os.CopyFS(home, os.DirFS(root+homeDir)); err != nil {
		return 0, err
	}
	uid, gid, _ := strings.Cut(i.process.User, ":")
	command := options.Command
	if len(command) == 0 {
		command = i.process.Cmd
	}
	var certificates []string
	bundle := hostCertificates()
	if _, err := os.Lstat(root + imageCertificates); err == nil && bundle != "" {
		certificates = []string{"--ro-bind", bundle, imageCertificates}
	}
	cmd := exec.Command("bwrap", slices.Concat([]string{ //nolint:noctx // see attach
		"--unshare-user", "--uid", uid, "--gid", gid, "--unshare-pid", "--unshare-ipc", "--die-with-parent",
		"--ro-bind", root, "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
		"--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf", "--ro-bind-try", "/etc/hosts", "/etc/hosts",
		"--bind", home, homeDir, "--bind", options.Workspace, i.process.WorkingDir, "--chdir", i.process.WorkingDir,
	}, certificates, []string{"--"}, i.process.Entrypoint, command)...)
	cmd.Env = slices.Concat(i.process.Env, []string{"TERM=" + os.Getenv("TERM")}, options.Env)
	return attach(cmd)
}

// useRoot returns the image's root file system, from the cache. The role's earlier ones go, unless they are running.
func (i *Image) useRoot(ctx context.Context, reporter *progress.Reporter) (root string, release func(), err error) {
	cache, err := xdg.Cache("rolekit")
	if err != nil {
		return "", nil, err
	}
	dir := filepath.Join(cache, "roots", i.Name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", nil, err
	}
	unlock, err := filelock.Dir(ctx, dir)
	if err != nil {
		return "", nil, err
	}
	defer unlock()
	root = filepath.Join(dir, i.manifest.Digest.Hex)
	if _, err := os.Stat(root); err != nil {
		reporter.Printf("unpacking %s", i.Name)
		if err := i.unpack(ctx, root); err != nil {
			return "", nil, err
		}
	}
	release, err = filelock.Use(root)
	return root, release, err
}

func (i *Image) unpack(ctx context.Context, root string) error {
	dir := filepath.Dir(root)
	staging := filepath.Join(dir, "staging")
	earlier, _ := os.ReadDir(dir)
	for _, entry := range earlier {
		// Renamed first: half a root must not keep its name.
		if path := filepath.Join(dir, entry.Name()); !filelock.IsUsed(path) && os.RemoveAll(staging) == nil {
			_ = os.Rename(path, staging)
		}
	}
	if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	files, err := i.flatten(filepath.Join(staging, "pack"))
	if err != nil {
		return err
	}
	// A read-only root must already have its mount points.
	files["proc"], files["dev"] = filetree.Folder(0o755), filetree.Folder(0o755)
	files["etc/resolv.conf"], files["etc/hosts"] = filetree.Bytes(nil, 0o644), filetree.Bytes(nil, 0o644)
	if err := files.WriteDir(ctx, filepath.Join(staging, "root")); err != nil {
		return err
	}
	return os.Rename(filepath.Join(staging, "root"), root)
}

// flatten applies the layers in order, keeping the files' content in a pack at path.
func (i *Image) flatten(path string) (filetree.Tree, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	pack := filetree.NewPack(file)
	for _, layer := range i.Layers {
		content, err := os.Open(layer.blob.path)
		if err != nil {
			return nil, err
		}
		err = applyLayer(pack.Tree, content, layer.blob.Digest, layer.diffID, func(_ string, file filetree.File, content io.Reader) (filetree.File, error) {
			return pack.Store(file, content)
		})
		if err := errors.Join(err, content.Close()); err != nil {
			return nil, err
		}
	}
	return pack.Tree, pack.Finish()
}
