package provision

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/registrar"
	"rolekit/roles"
)

// VerifyHome is Verify, and then a comparison with every byte that the role has in a home.
func VerifyHome(ctx context.Context, role *roles.Role, home Home, options Options) (Verdict, error) {
	return verify(ctx, role, options, func(v *verifier) error {
		v.fix = "run `rolekit install`"
		v.checkForbiddenInHome(home)
		plan, err := installedPlan(home)
		if errors.Is(err, errNotInstalled) {
			v.drift(staleTarget, home.agents.Dir, errNotInstalled.Error(), v.fix)
			return nil
		} else if err != nil {
			return err
		}
		if plan.isImage() {
			v.note("the tools are the image's; compare them with `rolekit verify --image`")
		} else if plan, err = v.checkHomeFiles(ctx, home, plan); err != nil {
			return err
		}
		return v.checkRegistration(ctx, home, plan)
	})
}

func (v *verifier) checkHomeFiles(ctx context.Context, home Home, receipt *Plan) (*Plan, error) {
	root, err := filepath.EvalSymlinks(receipt.root)
	if err != nil {
		return nil, err
	}
	present, err := filetree.Scan(root)
	if err != nil {
		return nil, err
	}
	plan, err := v.expectation(ctx, receipt, &home, Snapshot{Name: receipt.root, Files: present})
	if err != nil {
		return nil, err
	}
	v.compareFiles(plan, plan.allFiles(nil), present, plan.root, func(string) bool { return false })
	for _, command := range plan.publicCommands() {
		link := filepath.Join(home.path(publicDir), command)
		if _, err := os.Lstat(link); err != nil {
			v.drift(changedFile, link, "is missing", v.fix)
		} else if !isPublished(link) {
			v.note("%s is your own, not the role's", link)
		}
	}
	return plan, nil
}

func (v *verifier) checkForbiddenInHome(home Home) {
	claudeDir := filepath.Dir(agents.All()["claude"](home.agents).Guidance)
	for _, name := range forbiddenFiles(v.role) {
		path := home.path(name)
		if below, ok := strings.CutPrefix(name, ".claude/"); ok {
			path = filepath.Join(claudeDir, below)
		}
		if _, err := os.Lstat(path); err == nil {
			v.drift(forbiddenFile, path, "the role forbids this file", "delete it, and any hook that names it")
		}
	}
}

// checkRegistration reports whatever a dry run of register would change.
func (v *verifier) checkRegistration(ctx context.Context, home Home, plan *Plan) error {
	editor, err := registrar.Open(ctx, home.agents, plan.commandDir(), true)
	if err != nil {
		return err
	}
	defer editor.Close()
	known := slices.DeleteFunc(slices.Clone(plan.Agents), func(name string) bool { return agents.All()[name] == nil })
	if err := plan.register(ctx, editor, known, ""); errors.Is(err, fs.ErrNotExist) {
		v.drift(changedFile, plan.root, "the role's skills or files are missing", v.fix)
	} else if err != nil {
		return err
	}
	fix := "run `rolekit register`"
	if slices.ContainsFunc(v.verdict.Drift, func(d Drift) bool { return d.Kind == staleTarget }) {
		fix = v.fix // register would only repeat the old receipt
	}
	for _, change := range editor.Changes() {
		isGuidance := change.Item == registrar.GuidanceItem
		switch {
		case change.Action == registrar.Unchanged:
		case change.Detail == registrar.WasEdited:
			v.drift(changedFile, change.File, "has changed content", "delete it, and "+fix)
		case change.Action == registrar.Kept || change.Action == registrar.Warning || change.Action == registrar.Skipped:
			v.note("%s: %s: %s", change.File, change.Item, change.Detail)
		case change.Action == registrar.Failed:
			v.drift(badRegistration, change.File, change.Detail, "mend the file")
		case isGuidance && change.Detail == registrar.WasSymlink:
			v.drift(symlinkedGuidance, change.File, symlinkProblem, fix)
		case isGuidance && change.Action == registrar.Added:
			v.drift(changedGuidance, change.File, "the guidance is missing", fix)
		case isGuidance:
			v.drift(changedGuidance, change.File, guidanceProblem, fix)
		case change.Action == registrar.Added:
			v.drift(badRegistration, change.File, change.Item+" is not registered", fix)
		case change.Action == registrar.Removed:
			v.drift(badRegistration, change.File, change.Item+" is still registered, but "+change.Detail, fix)
		case namesTelemetry(v.role, change.Detail):
			v.drift(telemetryOn, change.File, change.Item+" has its telemetry on: it differs in "+change.Detail, fix)
		default:
			v.drift(badRegistration, change.File, change.Item+" differs in "+change.Detail, fix)
		}
	}
	return nil
}

const (
	symlinkProblem  = "the guidance is a symlink, which not every agent follows"
	guidanceProblem = "the guidance differs from the role's"
)
