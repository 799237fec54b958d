package jackin

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/dockerfile"
	"rolekit/internal/quote"
	"rolekit/internal/textfile"
	"rolekit/roles"
)

// ArchiveDir holds a folder of the tools' archives for each architecture.
const ArchiveDir = ".rolekit"

// dockerfile names no address: apt knows its mirror, and every other tool is already unpacked.
func (e Export) dockerfile(dir string) (string, error) {
	head, err := e.head(dir)
	if err != nil {
		return "", err
	}
	sections := []string{strings.TrimSpace(head), generatedMark + " Change the role and export it again.\n" + fingerprintPrefix + e.Fingerprint + "\nUSER root"}
	if len(e.Debian)+len(e.Role.Image.Packages) > 0 {
		sections = append(sections, "RUN "+strings.Join(e.aptCommands(), " \\\n && "))
	}
	if e.Image != "" {
		sections = append(sections, "COPY --from="+e.Image+" /opt/rolekit /opt/rolekit\n"+
			"# A login shell resets PATH, but keeps this folder on it.\nRUN ln -sf /opt/rolekit/bin/* /usr/local/bin/")
		for _, name := range e.Role.PlainFiles().Paths() {
			if !strings.HasPrefix(name, "~") {
				sections = append(sections, "COPY --from="+e.Image+" "+quote.List([]string{escape(name), escape(name)}))
			}
		}
	} else {
		sections = append(sections, "ARG TARGETARCH\nADD "+ArchiveDir+"/${TARGETARCH}/"+strings.Join(e.Archives, " /\nADD "+ArchiveDir+"/${TARGETARCH}/")+" /")
	}
	env := []string{`ENV PATH="/opt/rolekit/bin:${PATH}"`}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		if strings.ContainsAny(e.Env[name], "\r\n") {
			return "", e.Role.At("env", name).Errorf("a Dockerfile cannot give %s a line break; remove it", name)
		}
		env = append(env, fmt.Sprintf(`ENV %s="%s"`, name, escape(e.Env[name])))
	}
	sections = append(sections, strings.Join(env, "\n"))
	for _, step := range e.Role.SortedSteps() {
		sections = append(sections, runStep(step))
	}
	return strings.Join(append(sections, "USER agent\n"), "\n\n"), nil
}

// escape keeps a Dockerfile from expanding a value.
func escape(text string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace(text)
}

// head is the role's own Dockerfile, or else a FROM.
func (e Export) head(dir string) (string, error) {
	own := e.Role.Dockerfile()
	if own.File == "" {
		image := constructImage + ":" + DefaultConstruct
		if base := strings.TrimPrefix(e.Role.Image.Base, "docker://"); strings.HasPrefix(base, constructImage+":") && strings.Contains(base, constructSuffix) {
			image = base
		}
		if e.Construct != "" {
			image = constructImage + ":" + e.Construct
		}
		if tag, _, _ := strings.Cut(e.Construct, "@"); tag != "" && (!strings.HasSuffix(tag, constructSuffix) || tag == constructSuffix || strings.ContainsAny(e.Construct, " \t\r\n$")) {
			return "", fmt.Errorf("jackin refuses the construct tag %q; give a version, such as %s", e.Construct, DefaultConstruct)
		}
		return "FROM " + image, nil
	}
	here, _ := os.Stat(dir)
	if there, _ := os.Stat(filepath.Dir(own.File)); !os.SameFile(here, there) {
		return "", fmt.Errorf("%s copies files from its own folder, so export to %s", own.File, filepath.Dir(own.File))
	}
	if len(e.Role.Image.Args) > 0 {
		return "", e.Role.At("image", "args").Errorf("jackin passes no args; make these the defaults of the Dockerfile's ARG lines")
	}
	instructions, err := dockerfile.Parse(own.File, own.Text, nil)
	if broken := checkConstruct(textfile.Position{File: own.File, Line: 1, Column: 1}, instructions); err == nil && len(broken) > 0 {
		err = broken[0].At.Errorf("%s; %s", broken[0].Problem, broken[0].Fix)
	}
	return own.Text, err
}

// aptCommands ask for the locked versions or newer, since Debian drops the ones that it replaces.
func (e Export) aptCommands() []string {
	needs := map[string][]string{"": e.Role.Image.Packages}
	for _, tool := range e.Debian {
		version, _, _ := strings.Cut(tool.Version, "+b") // a rebuild for one architecture
		need := tool.Package()
		if version != "" {
			need += " (>= " + version + ")"
		}
		needs[tool.Suite] = slices.Concat(needs[tool.Suite], []string{need}, tool.Packages)
	}
	commands := []string{"apt-get update"}
	for _, suite := range slices.Sorted(maps.Keys(needs)) {
		satisfy := "DEBIAN_FRONTEND=noninteractive apt-get satisfy -y --no-install-recommends "
		if suite != "" {
			commands = append(commands,
				`mirror="$(apt-get indextargets --format '$(REPO_URI)' 'Codename: trixie' | head -n 1)"`,
				`echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror `+suite+` main" >/etc/apt/sources.list.d/`+suite+".list", "apt-get update")
			satisfy += "-t " + suite + " "
		}
		if len(needs[suite]) > 0 {
			commands = append(commands, satisfy+quote.Shell(needs[suite]...))
		}
	}
	return append(commands, "rm -rf /var/lib/apt/lists/*")
}

// runStep uses the JSON form, which holds any script on one line.
func runStep(step roles.Step) string {
	line := "USER " + cmp.Or(step.User, "root") + "\nRUN "
	for _, name := range step.Secrets {
		line += fmt.Sprintf("--mount=type=secret,id=%s,mode=0444,required=true ", name)
	}
	script := map[bool]string{true: "cd\n", false: "cd /\n"}[step.User == "agent"]
	for _, name := range slices.Sorted(maps.Keys(step.Env)) {
		script += "export " + name + "=" + quote.Shell(step.Env[name]) + "\n"
	}
	for _, name := range step.Secrets {
		script += fmt.Sprintf("export %s=\"$(cat /run/secrets/%[1]s)\"\n", name)
	}
	return line + quote.List([]string{"/bin/sh", "-ec", script + step.Run})
}
