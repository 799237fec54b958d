package provision

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/sources"
	"rolekit/roles"
)

const (
	// mostFilesNamed keeps a wholly different target from printing every file.
	mostFilesNamed = 50
	// maxRecordSize bounds the receipt and the listings that are read from a target. The ones that a verdict rests on are tiny.
	maxRecordSize = 4 << 20
)

// listingLimit is higher for a step, whose listing is all that is known of its files.
func listingLimit(part string) int64 {
	if isStep(part) {
		return filetree.MaxReadSize
	}
	return maxRecordSize
}

// expectation returns the files that a target with this receipt should have.
//
// They are worked out again from the lock, since whoever changes a file can
// change its record too. The target's own listings serve only for the parts
// that the lock does not fix, and when the target is of another lock altogether.
func (v *verifier) expectation(ctx context.Context, receipt *Plan, home *Home, target Snapshot) (*Plan, error) {
	where := target.Name
	v.platform = receipt.Platform
	for _, name := range receipt.LeftOut {
		if _, known := v.role.Tools[name]; known {
			v.leftOut[name] = true
			v.note("%s was left out", name)
		}
	}
	v.loadListings(receipt, target.Files)
	if v.checkReceipt(receipt, where); slices.ContainsFunc(v.verdict.Drift, func(d Drift) bool { return d.Kind == staleTarget || d.Kind == overBudget }) {
		return receipt, nil
	}
	v.recorded = func(tool roles.Tool) (Part, bool) {
		i := slices.IndexFunc(receipt.Parts, func(part Part) bool { return part.Name == tool.Name })
		if i >= 0 && isStep(tool.Name) {
			return withContent(receipt.Parts[i], target.Kept), true
		}
		if i < 0 || !sources.Kinds()[tool.Scheme()].Local && (!isDebian(tool) || home == nil) {
			return Part{}, false
		}
		part := receipt.Parts[i]
		// A listing speaks only for its own tool.
		maps.DeleteFunc(part.files, func(name string, file filetree.File) bool {
			isOwn := strings.Contains("/"+name, "/"+path.Join("tools", tool.Name)+"/") || name == receipt.listingPath(tool.Name) || slices.Contains(tool.Bin, path.Base(name))
			return !isOwn && file.Kind != filetree.Dir
		})
		return part, true
	}
	v.buildBase = func(context.Context, map[string]string) (sources.Base, error) {
		return receipt.BuiltBase.in(target, v.role), nil
	}
	v.options.Locked = true // a tool that is there must be compared, optional or not
	plan, err := v.run(ctx, home)
	if err != nil {
		return nil, fmt.Errorf("cannot work out what %s should hold: %w", where, err)
	}
	return plan, nil
}

// loadListings gives the receipt's parts the files that the target lists for them.
func (v *verifier) loadListings(receipt *Plan, present filetree.Tree) {
	for i, part := range receipt.Parts {
		name := receipt.listingPath(part.Name)
		var listing []byte
		if present[name].Size <= listingLimit(part.Name) {
			listing, _ = present[name].Read()
		}
		files, err := filetree.ParseListing(listing)
		if err != nil || filetree.Digest(listing) != part.Listing {
			files = filetree.Tree{} // the listing itself then shows as changed
		}
		files[name] = filetree.File{Kind: filetree.Regular, Mode: 0o644, SHA256: part.Listing}
		receipt.Parts[i].files = files
	}
}

// checkReceipt finds a target that was made from another manifest or lock.
func (v *verifier) checkReceipt(receipt *Plan, where string) {
	stale := func(format string, args ...any) { v.drift(staleTarget, where, fmt.Sprintf(format, args...), v.fix) }
	if receipt.Role != v.role.Name {
		stale("it holds the role %s, not %s", receipt.Role, v.role.Name)
		return
	}
	tools := v.role.SortedTools()
	if receipt.isImage() {
		tools = append(tools, baseTool(v.role))
	}
	for _, tool := range tools {
		i := slices.IndexFunc(receipt.Parts, func(part Part) bool { return part.Name == tool.Name })
		entry := entryOf(v.pins.lock, tool.Name)
		pins := entry.Files[receipt.Platform]
		switch {
		case v.leftOut[tool.Name]:
		case i < 0:
			stale("it lacks %s", tool.Name)
		case receipt.Parts[i].FromHost && receipt.Parts[i].Pins == pinsDigest(v.role, tool, nil):
		case receipt.Parts[i].Pins != pinsDigest(v.role, tool, pins) || len(pins) > 0 && tool.Stale(entry) != "":
			stale("its %s is not what the manifest and the lock now give", label(roles.Tool{Name: tool.Name, Source: receipt.Parts[i].Source}, receipt.Parts[i].Version))
		}
	}
	for _, step := range v.role.SortedSteps() {
		if receipt.isImage() && !slices.ContainsFunc(receipt.Parts, func(part Part) bool { return part.Pins == stepDigest(step) }) {
			stale("it lacks the step %s as the manifest now gives it", step.Name)
		}
	}
	for _, part := range receipt.Parts {
		_, isTool := v.role.Tools[part.Name]
		_, isKnownStep := v.role.Steps[strings.TrimPrefix(part.Name, stepPrefix)]
		if part.isTool() && !isTool && part.Name != baseName && part.Name != "rolekit" || isStep(part.Name) && !isKnownStep {
			stale("it holds %s, which has left the role", part.Name)
		}
	}
}

// compareFiles reports each file that is not as planned, but for the ones that skip picks.
func (v *verifier) compareFiles(plan *Plan, wanted, present filetree.Tree, top string, skip func(name string) bool) {
	v.verdict.Files = len(wanted)
	receipt := plan.inRoot(receiptName)
	found := slices.DeleteFunc(differences(wanted, present, plan.isImage()), func(d difference) bool {
		// Without a plan of its own there is no telling what else belongs.
		return skip(d.name) || plan.last == nil && wanted[d.name].Kind == 0
	})
	for i, d := range found {
		switch {
		case i == mostFilesNamed:
			v.drift(changedFile, top, fmt.Sprintf("%d more files differ", len(found)-i), v.fix)
			return
		case d.name == receipt:
			v.drift(staleTarget, path.Join(top, d.name), "the receipt is not the one that the role now gives", v.fix)
		default:
			v.drift(changedFile, path.Join(top, d.name), d.problem+plan.ownerOf(d.name), v.fix)
		}
	}
}

func (p *Plan) ownerOf(name string) string {
	for _, part := range slices.Backward(p.Parts) {
		if kind := part.files[name].Kind; kind != 0 && kind != filetree.Dir {
			return " (" + part.Name + ")"
		}
	}
	return ""
}

type difference struct{ name, problem string }

// differences lists how present differs from wanted. In a home, folders' modes are the user's, and Python caches its bytecode.
func differences(wanted, present filetree.Tree, isImage bool) (found []difference) {
	for name, file := range wanted {
		has, problem := present[name], ""
		switch {
		case has.Kind == 0 && file.Kind == filetree.Dir: // its files tell
		case has.Kind == 0:
			problem = "is missing"
		case has.Kind != file.Kind:
			problem = "was replaced by another kind of file"
		case has.SHA256 != file.SHA256:
			problem = "has changed content"
		case has.Link != file.Link:
			problem = fmt.Sprintf("links to %s, not %s", has.Link, file.Link)
		case has.Mode != file.Mode && (isImage || file.Kind != filetree.Dir):
			problem = fmt.Sprintf("has mode %o, not %o", has.Mode, file.Mode)
		case has.UID != file.UID || has.GID != file.GID:
			problem = "has another owner"
		}
		if problem != "" {
			found = append(found, difference{name, problem})
		}
	}
	for name, file := range present {
		if wanted[name].Kind == 0 && file.Kind != filetree.Dir {
			found = append(found, difference{name, "is no part of the role"})
		}
	}
	slices.SortFunc(found, func(a, b difference) int { return strings.Compare(a.name, b.name) })
	return slices.DeleteFunc(found, func(d difference) bool { return !isImage && strings.Contains(d.name, "/__pycache__/") })
}
