package provision

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"rolekit/internal/filetree"
	"rolekit/internal/license"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

func checkLicenseNames(role *roles.Role) error {
	var problems []error
	for _, allowed := range role.Licenses.Allow {
		if err := license.CheckPattern(allowed); err != nil {
			problems = append(problems, role.At("licenses", "allow").Errorf("%w", err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(role.Licenses.Declared)) {
		if err := license.CheckExpression(role.Licenses.Declared[name]); err != nil {
			problems = append(problems, role.At("licenses", "declared", name).Errorf("%w", err))
		}
	}
	return errors.Join(problems...)
}

// licenseDrift holds each package against the allowlist. Libraries that are compiled in, and whole images, state no licence to read.
func (p *Plan) licenseDrift() (found []Drift) {
	policy, where := p.role.Licenses, p.role.At("licenses", "allow").String()
	if policy.Allow == nil {
		return nil
	}
	for _, item := range p.Packages() {
		if item.IsLinked || item.Scheme == "oci" || item.Scheme == "builtin" || filetree.Matches(policy.Except, item.Name) || slices.Contains(policy.Except, item.Tool) {
			continue
		}
		subject := label(roles.Tool{Name: item.Name, Source: item.Scheme}, item.Version) + " of " + item.Tool
		switch terms := license.Normalize(item.Licenses); {
		case len(terms) == 0:
			found = append(found, Drift{badLicense, where, subject + " states no licence", fmt.Sprintf("set licenses.declared.%q, or add it to licenses.except", item.Name)})
		case len(license.Refused(terms, policy.Allow)) > 0:
			found = append(found, Drift{badLicense, where, fmt.Sprintf("%s is under %s, which is not allowed", subject, license.Join(license.Refused(terms, policy.Allow))), "allow that, or add the package to licenses.except"})
		}
	}
	return found
}

func (p *Plan) requireLicenses() error {
	var problems []error
	for _, drift := range p.licenseDrift() {
		problems = append(problems, errors.New(drift.String()))
	}
	return errors.Join(problems...)
}

// checkLicenses reads the pinned packages, which is all that can be done without building.
func (v *verifier) checkLicenses(ctx context.Context) error {
	if v.role.Licenses.Allow == nil {
		return nil
	}
	for _, platform := range v.role.Platforms {
		plan, err := v.survey(ctx, platform, func(string) bool { return true }, func(tool roles.Tool, err error) error {
			if !tool.Optional || !sources.IsUnavailable(err) {
				return v.blame(tool, fmt.Errorf("cannot read its licence: %w", err))
			}
			v.note("the licence of %s was not read: %v", tool.Name, err)
			return nil
		})
		if err != nil {
			return err
		}
		v.addNew(plan.licenseDrift())
	}
	return nil
}
