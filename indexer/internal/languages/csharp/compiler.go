package csharp

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/indexer/internal/language"
	"rolekit/internal/filetree"
)

//go:embed roslyn/Server.cs
var serverSource []byte

//go:embed roslyn/Projects.cs
var projectsSource []byte

// compiler is a small server of our own on the SDK's Roslyn. The usual ones load a project by running its MSBuild targets.
func compiler() language.Compiler {
	return language.Compiler{
		Program: "dotnet", Needs: "the .NET SDK, 8 or later", Prepare: buildServer,
		Beside: []string{"Directory.Build.props"}, ToBases: "textDocument/declaration",
		Env: []string{"DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "DOTNET_EnableDiagnostics=0"},
	}
}

// buildServer compiles the server once for each SDK, with the SDK's compiler alone.
func buildServer(ctx context.Context, run language.Run) ([]string, error) {
	dotnet := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, run.Program, args...)
		cmd.Dir, cmd.Env = run.Folder, run.Env
		output, err := cmd.CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("dotnet %s: %w: %.300s", filepath.Base(args[0]), err, output)
		}
		return strings.TrimSpace(string(output)), nil
	}
	listed, err := dotnet("--list-sdks") // a line for each, the newest last: 10.0.100 [/usr/lib/dotnet/sdk]
	version, sdks, ok := strings.Cut(strings.TrimSuffix(listed[strings.LastIndexByte(listed, '\n')+1:], "]"), " [")
	if !ok {
		return nil, errors.Join(errors.New("dotnet has no SDK"), err)
	}
	roslyn, major := filepath.Join(sdks, version, "Roslyn", "bincore"), version[:strings.IndexByte(version+".", '.')]
	packs, _ := filepath.Glob(filepath.Join(sdks, "..", "packs", "Microsoft.*.App.Ref", major+".*", "ref", "net*"))
	packs = slices.CompactFunc(packs, func(a, b string) bool { return filepath.Join(a, "../../..") == filepath.Join(b, "../../..") })
	dir := filepath.Join(run.Folder, filetree.Digest(slices.Concat([]byte(roslyn), serverSource, projectsSource))[:16])
	server, config := filepath.Join(dir, "server.dll"), filepath.Join(dir, "server.runtimeconfig.json")
	command := append([]string{run.Program, server}, packs...)
	if _, err := os.Stat(config); err == nil {
		return command, nil
	}

	args := []string{filepath.Join(roslyn, "csc.dll"), "-nologo", "-noconfig", "-optimize", "-nullable:enable", "-out:" + server}
	err = errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700))
	for name, source := range map[string][]byte{"Server.cs": serverSource, "Projects.cs": projectsSource} {
		args, err = append(args, filepath.Join(dir, name)), errors.Join(err, os.WriteFile(filepath.Join(dir, name), source, 0o600))
	}
	for _, name := range []string{"Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"} {
		args, err = append(args, "-r:"+filepath.Join(roslyn, name)), errors.Join(err, os.Symlink(filepath.Join(roslyn, name), filepath.Join(dir, name)))
	}
	for _, pack := range packs {
		libraries, _ := filepath.Glob(filepath.Join(pack, "System*.dll"))
		for _, library := range libraries {
			args = append(args, "-r:"+library)
		}
	}
	if err == nil {
		_, err = dotnet(args...)
	}
	if err != nil {
		return nil, err
	}
	return command, os.Symlink(filepath.Join(roslyn, "csc.runtimeconfig.json"), config) // last, as it marks the folder as whole
}
