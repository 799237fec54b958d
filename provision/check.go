package provision

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"rolekit/guidance"
	"rolekit/internal/suggest"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

// check finds the mistakes that only this package can know: in the names of agents and sources, and in --without.
func check(role *roles.Role, without []string) error {
	var problems []error
	for _, name := range role.Agents {
		if agents.All()[name] == nil {
			problems = append(problems, role.At("agents").Errorf("unknown agent %q%s", name, suggest.Hint(name, agents.Names())))
		}
	}
	kinds := sources.Kinds()
	for _, tool := range role.SortedTools() {
		kind, known := kinds[tool.Scheme()]
		if !known {
			problems = append(problems, role.At("tools", tool.Name, "source").Errorf("unknown source %q%s", tool.Scheme(), suggest.Hint(tool.Scheme(), slices.Collect(maps.Keys(kinds)))))
			continue
		}
		given := map[string]bool{"assets": len(tool.Assets) > 0, "packages": len(tool.Packages) > 0, "suite": tool.Suite != ""}
		for _, key := range slices.Sorted(maps.Keys(given)) {
			if given[key] && !slices.Contains(kind.Keys, key) {
				problems = append(problems, role.At("tools", tool.Name, key).Errorf("a %s: source takes no %q; remove it", tool.Scheme(), key))
			}
		}
	}
	return errors.Join(append(problems, checkGate(role, without), checkFiles(role), checkDockerfile(role), checkLicenseNames(role), requireTools(role, without))...)
}

func checkGate(role *roles.Role, without []string) error {
	tools := slices.DeleteFunc(role.SortedTools(), func(tool roles.Tool) bool { return slices.Contains(without, tool.Name) })
	gate := slices.IndexFunc(tools, func(tool roles.Tool) bool { return tool.Source == "builtin:"+sources.RustLint })
	if gate >= 0 && !slices.ContainsFunc(tools, func(tool roles.Tool) bool { return slices.Contains(tool.Bin, "ast-grep") }) {
		return role.At("tools", tools[gate].Name, "source").Errorf("%s runs ast-grep, which the role lacks; add it from npm:@ast-grep/cli, or leave both out", sources.RustLint)
	}
	return nil
}

func requireTools(role *roles.Role, names []string) error {
	for _, name := range names {
		if _, known := role.Tools[name]; !known {
			return fmt.Errorf("%s has no tool %q%s", role.Name, name, suggest.Hint(name, slices.Collect(maps.Keys(role.Tools))))
		}
	}
	return nil
}

// Guidance renders a role's guidance as if all its tools but these were installed.
// Guidance that is over its budget is returned with an error.
func Guidance(role *roles.Role, without []string) (guidance.Document, error) {
	if err := check(role, without); err != nil {
		return guidance.Document{}, err
	}
	installed := func(tool string) bool { return !slices.Contains(without, tool) }
	document, err := guidance.Render(role, installed)
	count := document.Tokens
	if err == nil && count > role.Guidance.MaxTokens {
		count, err = guidance.AuthorsTokens(role, installed)
	}
	if err == nil && count > role.Guidance.MaxTokens {
		err = role.At("guidance", "max_tokens").Errorf("the guidance is %d tokens, over its budget of %d; shorten it, or raise max_tokens in [guidance]", count, role.Guidance.MaxTokens)
	}
	return document, err
}
