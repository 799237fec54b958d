package provision

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rolekit/internal/atomicfile"
	"rolekit/roles"
)

const devcontainerMark = "// Written by `rolekit export devcontainer`.\n"

type devcontainer struct {
	Name              string            `json:"name"`
	Image             string            `json:"image"`
	InitializeCommand []string          `json:"initializeCommand,omitempty"`
	RemoteUser        string            `json:"remoteUser"`
	RemoteEnv         map[string]string `json:"remoteEnv,omitempty"`
	PostStartCommand  []string          `json:"postStartCommand"`
}

// ExportDevcontainer writes dir's .devcontainer/devcontainer.json, and returns its path.
// With no image, the container's host builds and loads the role. force replaces a file that no export has written.
func ExportDevcontainer(ctx context.Context, role *roles.Role, dir, image string, force bool) (string, error) {
	if err := check(role, nil); err != nil {
		return "", err
	}
	// A dev container replaces the entrypoint, so it registers by itself, in the folder that it has mounted.
	config := devcontainer{Name: role.Name, Image: image, RemoteUser: "agent", RemoteEnv: map[string]string{}, PostStartCommand: []string{"rolekit", "register"}}
	if image == "" {
		reference, err := role.ReferenceFrom(dir)
		if err != nil {
			return "", err
		}
		config.Image, config.InitializeCommand = strings.ToLower(role.Name)+":latest", []string{"rolekit", "build", reference, "--load"}
	}
	for _, name := range role.SecretVariables() {
		config.RemoteEnv[name] = "${localEnv:" + name + "}"
	}
	path := filepath.Join(dir, ".devcontainer", "devcontainer.json")
	if present, err := os.ReadFile(path); err == nil && !strings.HasPrefix(string(present), devcontainerMark) && !force {
		return "", fmt.Errorf("%s is your own; commit it and pass --force to replace it", path)
	}
	content, _ := json.MarshalIndent(config, "", "  ") // it holds only strings
	return path, atomicfile.Write(ctx, path, fmt.Appendf(nil, "%s%s\n", devcontainerMark, content), 0o644)
}
