package jackin

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/dockerfile"
	"rolekit/internal/suggest"
	"rolekit/internal/textfile"
	"rolekit/provision/internal/risky"
)

const (
	constructImage  = "projectjackin/construct"
	constructSuffix = "-trixie"
)

// Report is what Check finds.
type Report struct {
	// Broken are jackin's own rules. Risky are commands that it would run all the same.
	Broken, Risky []risky.Finding
	// ExportOf is the fingerprint of the role that the Dockerfile at ExportAt was written from, if one was.
	ExportOf string
	ExportAt textfile.Position
}

type checker struct {
	*repository
	Report
}

// Check finds what jackin would refuse in a repository.
func Check(dir string) (Report, error) {
	r, err := open(dir)
	if err != nil {
		return Report{}, err
	}
	c := &checker{repository: r}
	c.checkKeys()
	c.checkAgents()
	c.checkEnv()
	if text, ok := c.checkFile(c.Dockerfile, "dockerfile"); ok {
		c.checkDockerfile(text)
	}
	for _, hook := range c.Hooks.all() {
		if text, ok := c.checkFile(hook[1], "hooks", hook[0]); ok {
			c.Risky = append(c.Risky, risky.InScript(textfile.Position{File: c.path(hook[1])}, text, nil)...)
		}
	}
	links, err := symlinksIn(dir)
	for _, link := range links {
		c.require(false, textfile.Position{File: link}, "replace it with a real file", "jackin builds no repository that holds a symlink")
	}
	return c.Report, err
}

// symlinksIn leaves out those that git ignores, which no clone has.
func symlinksIn(dir string) (links []string, err error) {
	listed, _ := exec.Command("git", "-C", dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").Output() //nolint:noctx // it is local and brief; without git, nothing is ignored
	ignored := append(strings.Split(strings.ReplaceAll(string(listed), "/\x00", "\x00"), "\x00"), ".git")
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch isIgnored := slices.Contains(ignored, name); {
		case err != nil:
			return err
		case isIgnored && entry.IsDir():
			return fs.SkipDir
		case !isIgnored && entry.Type() == fs.ModeSymlink:
			links = append(links, filepath.Join(dir, name))
		}
		return nil
	})
	return links, err
}

func (c *checker) require(ok bool, at textfile.Position, fix, format string, args ...any) {
	if !ok {
		c.Broken = append(c.Broken, risky.Finding{At: at, Problem: fmt.Sprintf(format, args...), Fix: fix})
	}
}

func (c *checker) checkKeys() {
	if marked, _ := os.ReadFile(c.path(ManifestName)); textfile.IsUTF16(marked) {
		c.require(false, c.at(), "save it as UTF-8", "jackin reads no UTF-16")
	}
	wanted := fmt.Sprintf("write version = \"%s%d\"", versionPrefix, c.neededVersion())
	c.require(c.number() >= c.neededVersion(), c.at("version"), wanted, "jackin takes this manifest only with the version %s%d or later", versionPrefix, c.neededVersion())
	if c.number() > newestVersion { // its keys may be ones that jackin has added since
		return
	}
	unknown := c.keys.Undecoded()
	for _, key := range c.keys.Keys() {
		// The decoder takes a key in any case, and jackin does not.
		isName := len(key) == 2 && key[0] == "env" || len(key) == 3 && key[1] == "providers"
		if last := key[len(key)-1]; !isName && last != strings.ToLower(last) {
			unknown = append(unknown, key)
		}
	}
	var reported []string
	for _, key := range unknown {
		isNew := !slices.ContainsFunc(reported, func(table string) bool { return strings.HasPrefix(key.String()+".", table) })
		c.require(!isNew, c.at(key...), "remove it; what is rolekit's goes in rolekit.toml", "jackin refuses the unknown key %s", key)
		reported = append(reported, key.String()+".")
	}
}

func (c *checker) checkAgents() {
	c.require(len(c.agents()) > 0, c.at("agents"), "list one", "jackin needs an agent")
	for _, name := range c.agents() {
		if slices.Contains(runtimes(), name) {
			c.require(c.keys.IsDefined(name), c.at("agents"), "add an empty ["+name+"]", "jackin needs a table for the agent %s", name)
		} else {
			c.require(c.number() > newestVersion, c.at("agents"), "remove it"+suggest.Hint(name, runtimes()), "jackin has no agent %q", name)
		}
	}
}

func isReserved(name string) bool {
	own, isJackins := strings.CutPrefix(name, "JACKIN_")
	return slices.Contains([]string{"JACKIN", "DOCKER_HOST", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH", "TESTCONTAINERS_HOST_OVERRIDE"}, name) || isJackins && slices.Contains([]string{
		"AGENT", "AGENT_CODENAME", "ALLOWED_HOSTS", "CONTAINER_NAME", "DIND_HOSTNAME", "FIREWALL_INSTALLED", "GIT_COAUTHOR_TRAILER", "GIT_DCO",
		"INSTANCE_ID", "NETWORK_ENFORCEMENT", "NETWORK_MODE", "ROLE", "SUDO", "WORKDIR",
	}, own)
}

func (c *checker) checkEnv() {
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		declared, at := c.Env[name], c.at("env", name)
		isName := name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz_0123456789") == "" && (name[0] < '0' || name[0] > '9')
		c.require(isName, at, "use letters, digits and '_'", "%q cannot name a variable", name)
		c.require(!isReserved(name), at, "remove it", "jackin sets %s itself", name)
		c.require(declared.Interactive || declared.Default != nil && len(declared.Options) == 0, at, "give it a default and no options, or set interactive = true", "jackin has no value for %s", name)
		for _, dependency := range declared.DependsOn {
			other, isVariable := strings.CutPrefix(dependency, "env.")
			_, isDeclared := c.Env[other]
			c.require(isVariable && isDeclared && other != name, at, `name another variable, as "env.NAME"`, "%s depends on the unknown %q", name, dependency)
		}
	}
}

// checkFile returns the text of the file that a key names, if jackin takes it.
func (c *checker) checkFile(name string, key ...string) (text string, ok bool) {
	info, err := os.Lstat(c.path(name))
	ok = filepath.IsLocal(name) && !slices.Contains(strings.Split(name, "/"), "..") && err == nil && info.Mode().IsRegular() && info.Size() > 0
	if ok {
		text, err = c.read(name)
		ok = err == nil
	}
	c.require(ok, c.at(key...), "name a file of the repository by a relative path", "%s = %q is missing, empty, a symlink or outside the repository", strings.Join(key, "."), name)
	return text, ok
}

func (c *checker) checkDockerfile(text string) {
	top := textfile.Position{File: c.path(c.Dockerfile), Line: 1, Column: 1}
	if _, after, isExport := strings.Cut(text, fingerprintPrefix); isExport {
		c.ExportOf, _, _ = strings.Cut(after, "\n")
		c.ExportAt = top
	}
	instructions, err := dockerfile.Parse(top.File, text, nil)
	if c.require(err == nil, top, "mend it", "the Dockerfile does not parse: %v", err); err == nil {
		c.Broken, c.Risky = append(c.Broken, checkConstruct(top, instructions)...), append(c.Risky, risky.InDockerfile(instructions)...)
	}
}

func checkConstruct(top textfile.Position, instructions []dockerfile.Instruction) []risky.Finding {
	fix := "write FROM " + constructImage + ":" + DefaultConstruct
	stage := dockerfile.LastStage(instructions)
	if stage == nil {
		return []risky.Finding{{At: top, Problem: "the Dockerfile has no FROM", Fix: fix}}
	}
	image, _, _ := strings.Cut(stage[0].Args[0], "@") // as written: jackin expands no ARG
	switch name, tag, _ := strings.Cut(image, ":"); {
	case name != constructImage || len(stage[0].Flags) > 0:
		return []risky.Finding{{At: stage[0].At, Problem: "jackin's last stage must be its construct image, with no --platform", Fix: fix}}
	case !strings.HasSuffix(tag, constructSuffix) || tag == constructSuffix:
		return []risky.Finding{{At: stage[0].At, Problem: "jackin refuses a floating tag of its construct image", Fix: fix}}
	}
	return nil
}
