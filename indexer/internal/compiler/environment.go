package compiler

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rolekit/indexer/internal/workspace"
)

// searchPath leaves out, in safe mode, what `npm run` or a virtual environment has put on PATH from the workspace.
func (j Job) searchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || j.Settings.SafeMode && workspace.Holds(j.Root.Name(), dir)
	})
}

// environment leaves out, in safe mode, each variable that names something in the workspace, such as a RUSTC_WRAPPER.
func (j Job) environment() []string {
	env, compiler := os.Environ(), j.Language.Compiler
	if j.Settings.SafeMode {
		namesRoot := regexp.MustCompile(`[=:\s"']` + regexp.QuoteMeta(strings.ToValidUTF8(j.Root.Name(), "")) + `($|[/:\s"'])`)
		env = append(slices.DeleteFunc(env, namesRoot.MatchString), compiler.SafeEnv...)
	}
	return slices.Concat(env, compiler.Env, []string{"PATH=" + strings.Join(j.searchPath(), string(filepath.ListSeparator))})
}

// Find returns the compiler's program, and a stamp that changes when the same files may get other answers.
func (j Job) Find() (program, stamp string, err error) {
	compiler := j.Language.Compiler
	for _, dir := range j.searchPath() {
		program, err := exec.LookPath(filepath.Join(dir, compiler.Program))
		if err != nil || j.Settings.SafeMode && workspace.Holds(j.Root.Name(), program) {
			continue
		}
		if info, err := os.Stat(program); err == nil {
			return program, fmt.Sprint(program, " ", info.Size(), " ", info.ModTime().Unix(), " ", j.Settings.SafeMode), nil
		}
	}
	return "", "", fmt.Errorf("it is not on PATH, outside the workspace; install %s", compiler.Needs)
}
