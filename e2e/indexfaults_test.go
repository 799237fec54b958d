package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rolekit/e2e/testbed"
)

func writeModules(b *testbed.Bed, count int, callee string) {
	for i := range count {
		b.Write(fmt.Sprintf("code/p%d/m%d.py", i%20, i), fmt.Sprintf("def %s(): pass\n", callee)+strings.Repeat(fmt.Sprintf("def f%d(): %s()\n", i, callee), 30))
	}
}

// The kills are spread over the time that the same work took just before.
func TestAKilledIndexerLeavesNothingToMend(t *testing.T) {
	t.Parallel()
	const files, kills = 200, 8
	b := testbed.New(t)
	writeModules(b, files, "first")
	start := time.Now()
	b.Run("roleindex index --root code")
	whole := time.Since(start)
	for round := range 2 * kills {
		if writeModules(b, files, fmt.Sprint("callee", round)); round < kills {
			b.Run("rm -r cache/roleindex") // a first index, and later an update
		}
		victim := b.Command("roleindex", "index", "--root", "code")
		b.Must(victim.Start())
		time.Sleep(whole * time.Duration(round%kills+1) / kills)
		_, _ = victim.Process.Kill(), victim.Wait()
		b.Run(fmt.Sprintf("roleindex index --root code; roleindex callers m7.py:callee%d --root code", round)).Says("6200 symbols, 6000 calls resolved, 0 not", "p7/m7.py:31 ")
		if left, _ := filepath.Glob(b.Path("cache/roleindex/*/*")); len(left) != 1 {
			t.Fatalf("after kill %d there are %q", round, left)
		}
	}
}

func TestADozenServersShareOneIndex(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	writeModules(b, 100, "callee")
	var servers []*testbed.Session
	for range 12 {
		servers = append(servers, b.Connect(b.Command("roleindex", "serve", "code")))
	}
	for i, server := range servers {
		b.Write("code/new.py", fmt.Sprintf("def new%d(): pass", i))
		server.Call("lookup", "name", fmt.Sprint("new", i)).Says("new.py:1")
		if i == 5 {
			b.Run("mv cache/roleindex cleared; roleindex index --root code")
		}
	}
	for _, server := range servers {
		server.Call("callers", "name", "m7.py:callee").Says("p7/m7.py:31 ")
		b.Must(server.Close())
	}
	b.Run("roleindex index --root code").Says("101 files (0 parsed, 0 removed), 3101 symbols, 3000 calls resolved")
}

// A user namespace has a limit of its own, so the machine's stays as it is.
func TestAtTheLimitOnWatchesAServerPolls(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	const limited = "echo 3 >/proc/sys/user/max_inotify_watches"
	if err := b.Command("unshare", "--user", "--map-root-user", "sh", "-c", limited).Run(); err != nil {
		t.Skip("this machine gives no user namespace with its own limits: ", err)
	}
	writeModules(b, 20, "callee")
	server := b.Connect(b.Command("unshare", "--user", "--map-root-user", "sh", "-c", limited+"; exec roleindex serve code --tools full"))
	server.Call("index_files")
	server.Call("get_status").Says("polling, because the system's limit on watches")
	b.Must(os.Remove(b.Path("code/p9/m9.py")))
	server.Call("index_files").Says("19 files")
}
