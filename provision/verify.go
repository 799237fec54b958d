package provision

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// The kinds of Drift.
const (
	staleLock         = "stale-lock"
	noPin             = "no-pin"
	telemetryOn       = "telemetry"
	invisibleUnicode  = "invisible-unicode"
	overBudget        = "over-budget"
	forbiddenFile     = "forbidden-file"
	changedGuidance   = "guidance-changed"
	symlinkedGuidance = "guidance-symlink"
	changedFile       = "file-changed"
	staleTarget       = "stale-target"
	badRegistration   = "registration"
	changedImage      = "image-changed"
	badLicense        = "license"
	riskyCommand      = "risky-command"
	jackinRule        = "jackin"
)

// Drift is one way in which things are not as the role says, and its fix.
type Drift struct {
	Kind    string `json:"kind"`
	Where   string `json:"where"`
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
}

func (d Drift) String() string { return fmt.Sprintf("%s: %s; %s", d.Where, d.Problem, d.Fix) }

// Verdict is the result of a verification.
type Verdict struct {
	Role  string   `json:"role"`
	OK    bool     `json:"ok"`
	Files int      `json:"files"` // how many were compared
	Drift []Drift  `json:"drift"`
	Notes []string `json:"notes"`
}

// verifier compares a role with itself, and then with a target.
type verifier struct {
	*planner
	verdict Verdict
	fix     string // for most drift in the target
}

func (v *verifier) drift(kind, where, problem, fix string) {
	v.verdict.Drift = append(v.verdict.Drift, Drift{kind, where, problem, fix})
}

// addNew adds the drift that is not there yet.
func (v *verifier) addNew(found []Drift) {
	for _, drift := range found {
		if !slices.Contains(v.verdict.Drift, drift) {
			v.verdict.Drift = append(v.verdict.Drift, drift)
		}
	}
}

func (v *verifier) note(format string, args ...any) {
	v.verdict.Notes = append(v.verdict.Notes, fmt.Sprintf(format, args...))
}

// Verify checks that a role's manifest, lock and guidance agree. It needs the network only to read licences.
func Verify(ctx context.Context, role *roles.Role, options Options) (Verdict, error) {
	return verify(ctx, role, options, func(*verifier) error { return nil })
}

func verify(ctx context.Context, role *roles.Role, options Options, target func(*verifier) error) (Verdict, error) {
	p, err := newPlanner(ctx, role, options)
	if err != nil {
		return Verdict{}, err
	}
	p.pins.locked = true // verification pins nothing
	v := &verifier{planner: p, verdict: Verdict{Role: role.Name, Drift: append([]Drift{}, lint(role)...), Notes: []string{}}}
	v.checkLock(ctx)
	if document, err := Guidance(role, nil); document.Tokens > role.Guidance.MaxTokens {
		v.drift(overBudget, role.At("guidance", "max_tokens").String(),
			fmt.Sprintf("the guidance is %d tokens, over its budget of %d", document.Tokens, role.Guidance.MaxTokens), "shorten it, or raise max_tokens")
	} else if err != nil {
		return Verdict{}, err
	}
	v.noteUnenforcedLists()
	if err = errors.Join(v.checkJackin(), v.checkLicenses(ctx)); err == nil {
		err = target(v)
	}
	v.verdict.OK = len(v.verdict.Drift) == 0
	return v.verdict, err
}

func (v *verifier) checkLock(ctx context.Context) {
	const fix = "run `rolekit lock`"
	lock := v.pins.lock
	for _, tool := range v.pinnable() {
		where := v.role.At("tools", tool.Name).String()
		if tool.Name == baseName {
			where = v.role.At("image", "base").String()
		}
		if entry := entryOf(lock, tool.Name); entry.Source != "" && tool.Stale(entry) != "" {
			v.drift(staleLock, where, fmt.Sprintf("the lock is stale for %s: %s", tool.Name, tool.Stale(entry)), fix)
			continue
		}
		for _, platform := range v.role.Platforms {
			if missing(lock, tool, platform) != "" && existsOn(tool, platform) {
				v.drift(noPin, where, fmt.Sprintf("%s has no pin for %s", tool.Name, platform), fix)
			}
		}
		if pinned := lock.Tools[tool.Name].Files[v.role.Platforms[0]]; tool.Scheme() == "path" && len(pinned) > 0 {
			if _, pins, err := sources.Kinds()["path"].Resolve(ctx, v.request(tool)); err != nil || pins[0].SHA256 != pinned[0].SHA256 {
				v.drift(staleLock, where, fmt.Sprintf("the lock is stale for %s: %s has changed", tool.Name, tool.Path()), "run `rolekit lock ROLE --update "+tool.Name+"`")
			}
		}
	}
	var surplus []string
	for _, name := range slices.Sorted(maps.Keys(lock.Tools)) {
		if !needsPin(v.role.Tools[name]) {
			surplus = append(surplus, name)
		}
	}
	if len(surplus) > 0 {
		v.drift(staleLock, v.role.LockFile(), "the lock is stale: it pins "+strings.Join(surplus, ", ")+", which the manifest does not ask for", fix)
	}
}

func (v *verifier) noteUnenforcedLists() {
	for _, tool := range v.role.SortedTools() {
		unable := slices.DeleteFunc(slices.Clone(v.role.Agents), func(name string) bool {
			if tool.MCP == nil {
				return true
			}
			layout := agents.All()[name](agents.Home{})
			return (layout.Allows || len(tool.MCP.Allow) == 0) && (layout.Denies || len(tool.MCP.Deny) == 0)
		})
		if len(unable) > 0 {
			v.note("%s cannot enforce the tool lists of %s", strings.Join(unable, ", "), tool.Name)
		}
	}
}
