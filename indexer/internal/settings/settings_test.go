package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func load(t *testing.T, users, workspaces string) Settings {
	config, root := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", config)
	for name, content := range map[string]string{filepath.Join(config, "roleindex", "config.toml"): users, filepath.Join(root, WorkspaceFile): workspaces} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := Load(root)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestAWorkspaceCanOnlyHaveLessRun(t *testing.T) {
	const bold = "[Indexing]\nSAFE_MODE = 'false'\n[compilers]\nenabled = true\ntimeout_seconds = 9\nmax_memory_mb = 9\n[embedding]\nruntime = './a.so'\nmodel_name = '/a'\n"
	want := Default().Guarded
	want.RunsCompilers = false
	got := load(t, "compilers.enabled = false", bold)
	if got.Guarded != want || len(got.Ignored) != 6 || !strings.Contains(got.Ignored[0], "roleindex.toml:2:1: indexing.safe_mode is ignored") {
		t.Errorf("a workspace has made %+v", got)
	}
	if got := load(t, bold, ""); got.SafeMode || got.Runtime != "./a.so" || len(got.Ignored) > 0 {
		t.Errorf("the user has made %+v", got)
	}
	if got := load(t, bold, "indexing.safe_mode = true\ncompilers.enabled = false"); !got.SafeMode || got.RunsCompilers || len(got.Ignored) > 0 {
		t.Errorf("a careful workspace has made %+v", got)
	}
}

func TestAConfigFolderInTheWorkspaceIsTheWorkspaces(t *testing.T) {
	load(t, "indexing.safe_mode = false", "")
	if got, err := Load(os.Getenv("XDG_CONFIG_HOME")); err != nil || !got.SafeMode {
		t.Errorf("%+v, %v", got, err)
	}
}
