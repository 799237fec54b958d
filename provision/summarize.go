package provision

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"

	"rolekit/guidance"
	"rolekit/internal/filetree"
	"rolekit/internal/summary"
	"rolekit/roles"
)

// SummarizeLock describes a lock's pins for a platform.
func SummarizeLock(lock *roles.Lock, platform roles.Platform) summary.Summary {
	described := summary.Summary{Tools: map[string]summary.Tool{}}
	add := func(name string, entry roles.Entry) {
		tool := summary.Tool{Version: cmp.Or(entry.Version, entry.Source), Packages: map[string]string{}}
		for _, pin := range entry.Files[platform] {
			tool.Packages[cmp.Or(pin.Into, pin.Name)] = cmp.Or(pin.Version, pin.SHA256[:12])
		}
		tool.Content = filetree.Digest(fmt.Appendf(nil, "%q", entry.Files[platform]))
		described.Tools[name] = tool
	}
	for name, entry := range lock.Tools {
		add(name, entry)
	}
	if lock.Base.Source != "" {
		add(baseName, lock.Base)
	}
	return described
}

// Summarize describes a role as its lock has it. With runsServers, the role is installed in a scratch home to count its MCP schemas.
func Summarize(ctx context.Context, role *roles.Role, options Options, runsServers bool) (summary.Summary, error) {
	p, err := newPlanner(ctx, role, options)
	if err != nil {
		return summary.Summary{}, err
	}
	platform := cmp.Or(options.Platform, role.Platforms[0])
	locked, described := SummarizeLock(p.pins.lock, platform), summary.Summary{Tools: map[string]summary.Tool{}}
	for _, tool := range slices.DeleteFunc(append(role.SortedTools(), baseTool(role)), func(tool roles.Tool) bool { return p.leftOut[tool.Name] }) {
		entry := locked.Tools[tool.Name]
		switch {
		case !needsPin(tool) && tool.Name != baseName || tool.Source == "scratch":
			entry = summary.Tool{Version: tool.Source}
		case missing(p.pins.lock, tool, platform) != "":
			entry = summary.Tool{Version: cmp.Or(tool.Version, tool.Source) + " (not locked)"}
		}
		entry.Content = pinsDigest(role, tool, entryOf(p.pins.lock, tool.Name).Files[platform])
		described.Tools[tool.Name] = entry
	}
	for _, step := range role.SortedSteps() {
		described.Tools[stepPrefix+step.Name] = summary.Tool{Version: "run", Content: stepDigest(step)}
	}
	plan := &Plan{}
	if plan.Guidance, err = guidance.Render(role, func(tool string) bool { return !p.leftOut[tool] }); err != nil {
		return described, err
	}
	if plan.Skills, err = skillCosts(role); err != nil {
		return described, err
	}
	plan.describeText(&described)
	for _, skill := range guidance.Skills(role) {
		described.Skills += skill.Text.Text
	}
	described.Measure = func(names []string) (map[string]int64, error) { return p.measure(ctx, platform, names) }
	if runsServers {
		err = p.countSchemas(ctx, described.Tokens)
	}
	return described, err
}

func (p *Plan) describeText(described *summary.Summary) {
	described.Guidance, described.Tokens = p.Guidance.Text, map[string]int{"guidance": p.Guidance.Tokens, "skills": p.skillTokens()}
}

func (p *planner) measure(ctx context.Context, platform roles.Platform, names []string) (map[string]int64, error) {
	plan, err := p.survey(ctx, platform, func(name string) bool { return slices.Contains(names, name) }, func(tool roles.Tool, err error) error {
		p.session.Progress.Warnf("the size of %s is not known: %v", tool.Name, err)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	for _, part := range plan.Parts {
		if len(part.pins) > 0 { // else it is a base image, which is not pulled for this
			sizes[part.Name] = part.files.Size()
		}
	}
	return sizes, nil
}

func (p *planner) countSchemas(ctx context.Context, tokens map[string]int) error {
	dir, err := os.MkdirTemp("", "rolekit-diff-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	home, err := FindHome(dir)
	if err != nil {
		return err
	}
	plan, err := p.run(ctx, &home)
	if err == nil {
		err = writeRoot(ctx, plan)
	}
	if err != nil {
		return err
	}
	diagnosis, err := Doctor(ctx, home)
	for _, server := range diagnosis.Servers {
		if server.OK {
			tokens["mcp "+server.Name] = server.Tokens
		} else {
			p.session.Progress.Warnf("the tokens of %s are not counted: %s", server.Name, server.Detail)
		}
	}
	return err
}

// SummarizeImage describes an image by the receipt among its last layer's files.
func SummarizeImage(name string, last filetree.Tree) (summary.Summary, error) {
	content, _ := last[path.Join(imageRoot, receiptName)].Read()
	if len(content) == 0 {
		return summary.Summary{}, fmt.Errorf("%s holds no role in its last layer", name)
	}
	receipt, err := parseReceipt(name+"'s receipt", content)
	if err != nil {
		return summary.Summary{}, err
	}
	described := summary.Summary{Tools: map[string]summary.Tool{}}
	for _, part := range receipt.Parts {
		tool := summary.Tool{Version: cmp.Or(part.Version, part.Source), Content: part.Pins, Files: part.Listing, IsImplied: part.Name == "rolekit" || !part.isTool() && !isStep(part.Name)}
		if schemeOf(part.Name, part.Source) == "builtin" {
			tool.Version = part.Source
		}
		described.Tools[part.Name] = tool
	}
	receipt.describeText(&described)
	return described, nil
}
