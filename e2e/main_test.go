// Package e2e tests the built programs from the outside. Run it with `make test`.
package e2e

import (
	"log"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rolekit/e2e/testbed"
)

func TestMain(m *testing.M) {
	if err := testbed.Prepare(); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

// Each script reads like a user's terminal. None reaches a network.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{Dir: "scripts", Setup: func(env *testscript.Env) error {
		env.Setenv("HOME", env.WorkDir+"/home")
		env.Setenv("XDG_CACHE_HOME", env.WorkDir+"/cache")
		env.Setenv("ROLEKIT_MIRROR_GITHUB", "http://127.0.0.1:1")
		env.Setenv("ROLEINDEX_COMPILERS_ENABLED", "false")
		return nil
	}})
}
