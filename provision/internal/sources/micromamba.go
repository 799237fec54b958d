package sources

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"rolekit/internal/atomicfile"
	"rolekit/provision/internal/download"
	"rolekit/provision/internal/mirrors"
	"rolekit/roles"
)

// micromambaRelease is the makers' own, for a machine that has no micromamba.
func micromambaRelease(platform roles.Platform) roles.Pin {
	return roles.Pin{Name: "mamba-org/micromamba-releases", Version: "2.9.0-0", File: "micromamba-" + condaSubdir(platform) + ".tar.bz2", SHA256: map[roles.Platform]string{
		"linux/amd64":  "8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd",
		"linux/arm64":  "e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f",
		"darwin/amd64": "0426ecdc41636d369f57b8fe6acbf4385a69eca45b56d9ee7d3a840a9965d44f",
		"darwin/arm64": "500f5074feb8d02c4296ef9921c3650ed2874171805a9fbb8fbb53896433646b",
	}[platform]}
}

// findMicromamba takes the one on PATH, or else fetches the pinned release into the cache.
func (s *Session) findMicromamba(ctx context.Context) (client, error) {
	const name = "micromamba"
	if _, err := exec.LookPath(name); err == nil {
		return client{program: name}, nil
	}
	pin := micromambaRelease(roles.Host())
	program := filepath.Join(s.Cache.Dir, "programs", pin.SHA256, name)
	// The caller may hold one of the cache's download slots, and its fellows the rest.
	own := *s
	own.Cache = s.Cache.WithOwnLimits()
	request := Request{Session: &own, Tool: roles.Tool{Name: name, Source: "github:" + pin.Name}, Platform: roles.Host()}
	release, err := github{}.Unpack(ctx, request, []roles.Pin{pin})
	if IsUnavailable(err) {
		err = download.Unavailablef("micromamba is not on PATH, and its release cannot be fetched: %s; install it, or for a role that is already locked, name the channel in ~/.condarc or %s", err.Error(), mirrors.Variable("conda"))
	}
	if err != nil {
		return client{}, err
	}
	file := release.Files["bin/"+name]
	isThere := func() bool {
		info, err := os.Stat(program)
		return err == nil && info.Size() == file.Size
	}
	err = atomicfile.Once(ctx, program, isThere, func(out *os.File) error {
		_, err := file.WriteTo(out)
		return err
	})
	return client{program: program}, cmp.Or(err, os.Chmod(program, 0o755))
}

// condaSettings are the keys of .condarc that say where a channel is.
type condaSettings struct {
	Alias    string              `yaml:"channel_alias"`
	Custom   map[string]string   `yaml:"custom_channels"`
	Mirrored map[string][]string `yaml:"mirrored_channels"`
}

func channelIn(config []byte) string {
	var settings condaSettings
	_ = yaml.Unmarshal(config, &settings) // JSON is YAML; what does not parse names no channel
	if mirrored := settings.Mirrored[condaChannel]; len(mirrored) > 0 {
		return mirrors.WithLogin(strings.TrimRight(mirrored[0], "/"))
	}
	if server := cmp.Or(settings.Custom[condaChannel], settings.Alias); server != "" {
		return mirrors.WithLogin(strings.TrimRight(server, "/") + "/" + condaChannel)
	}
	return ""
}

// findCondaChannel fetches no micromamba just to be told what ~/.condarc says.
func (s *Session) findCondaChannel(ctx context.Context) (string, error) {
	if s.mirrors["conda"] != "" {
		return mirrors.WithLogin(s.mirrors["conda"]), nil
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		home, _ := os.UserHomeDir()
		if config, _ := os.ReadFile(cmp.Or(os.Getenv("CONDARC"), filepath.Join(home, ".condarc"))); channelIn(config) != "" {
			return channelIn(config), nil
		}
	}
	mamba, err := s.mamba()
	if err != nil {
		return "", err
	}
	config, err := mamba.run(ctx, "config", "list", "channel_alias", "custom_channels", "mirrored_channels", "--json")
	if channel := channelIn(config); channel != "" {
		return channel, nil
	}
	return "", cmp.Or(err, download.Unavailablef("micromamba names no channel_alias; set %s", mirrors.Variable("conda")))
}
