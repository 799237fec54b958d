package provision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/jackin"
	"rolekit/roles"
)

// Adoption is what AdoptJackin wrote, and what it could not carry over.
type Adoption struct {
	Files []string          `json:"files"`
	Left  []jackin.Leftover `json:"not_carried_over"`
}

// AdoptJackin starts a role in dir from one of jackin's repositories, which may be dir itself. It changes no file.
func AdoptJackin(ctx context.Context, dir, repository string) (Adoption, error) {
	if !jackin.IsRepository(repository) {
		return Adoption{}, fmt.Errorf("%s has no %s; name the top of a jackin role's repository", repository, jackin.ManifestName)
	}
	var canCopy func(target string) bool
	here, _ := os.Stat(dir)
	if there, _ := os.Stat(repository); os.SameFile(here, there) { // a role's files must be in its folder
		canCopy = func(target string) bool { return !isManaged(target) && filepath.Clean(target) != "~/.claude" }
	}
	body, left, err := jackin.Adopt(repository, canCopy)
	if err != nil {
		return Adoption{}, err
	}
	files, err := roles.Create(ctx, dir, body)
	return Adoption{files, left}, err
}

// VerifyJackin checks a repository that has jackin's manifest, and no role of ours. It reports whether dir is one.
func VerifyJackin(dir string) (verdict Verdict, isRepository bool, err error) {
	if _, err := os.Stat(filepath.Join(dir, "rolekit.toml")); err == nil || !jackin.IsRepository(dir) {
		return verdict, false, nil
	}
	report, err := jackin.Check(dir)
	drift := driftIn(report)
	return Verdict{Role: dir, OK: len(drift) == 0, Drift: drift, Notes: []string{}}, true, err
}

func driftIn(report jackin.Report) []Drift {
	return append(append([]Drift{}, asDrift(jackinRule, report.Broken)...), asDrift(riskyCommand, report.Risky)...)
}

func (v *verifier) checkJackin() error {
	if !jackin.IsRepository(v.role.Dir()) {
		return nil
	}
	report, err := jackin.Check(v.role.Dir())
	v.addNew(driftIn(report)) // jackin's Dockerfile may be the role's base too
	current, reading := fingerprint(v.role)
	if report.ExportOf != "" && report.ExportOf != current {
		v.drift(staleTarget, report.ExportAt.String(), "it was exported from another manifest, lock or guidance", "run `rolekit export jackin`")
	}
	return errors.Join(err, reading)
}

func fingerprint(role *roles.Role) (string, error) {
	inputs, err := role.Inputs()
	return filetree.Digest(fmt.Append(nil, inputs)), err
}
