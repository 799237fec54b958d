package registrar

import (
	"cmp"
	"context"
	"os"

	"rolekit/guidance"
	"rolekit/internal/atomicfile"
)

// GuidanceItem is the Item of a change to an agent's guidance.
const GuidanceItem = "guidance"

// Why a guidance file was repaired, as a Change's Detail.
const (
	WasChanged = "it differs from the role's"
	WasSymlink = "it is a symlink, which not every agent follows"
)

func (r *Registrar) registerGuidance(ctx context.Context, agent, path, text string) {
	resolved, err := atomicfile.Target(path)
	if err != nil {
		r.changes = append(r.changes, Change{Agent: agent, File: path, Action: Failed, Detail: err.Error()})
		return
	}
	link, _ := os.Readlink(path)
	// A link to the user's own text is theirs, and is written through. One to a mere copy of ours becomes a real file.
	isUserLink := link != "" && (r.ledger.Files[resolved].UserLink && r.ledger.Files[path].Agent == "" || !holdsOnlyGuidance(resolved))
	if link != "" && !isUserLink {
		resolved = path
	}
	r.update(ctx, agent, path, file{path: resolved, mode: 0o644}, func(current file, before record) (outcome, error) {
		parts, err := guidance.Split(path, current.content)
		if err != nil {
			return outcome{}, err
		}
		after := before
		after.Agent, after.UserLink = cmp.Or(before.Agent, agent), before.UserLink || isUserLink
		after.Created = before.Created || before.Agent == "" && parts.HasBlock() && !parts.HasUserText()
		change := Change{Item: GuidanceItem, Action: Unchanged}
		switch {
		case link != "" && !isUserLink:
			if change.Action, change.Detail = Repaired, WasSymlink; before.Agent == "" {
				after.ReplacedLink = link
			}
		case !parts.HasBlock():
			change.Action = Added
		case !parts.Holds(text):
			change.Action, change.Detail = Repaired, WasChanged
		}
		changes := []Change{change}
		if isUserLink && change.Action != Unchanged {
			changes = append(changes, Change{Item: GuidanceItem, Action: Warning, Detail: "written through your symlink to " + resolved + "; not every agent follows one"})
		}
		if change.IsWrite() {
			return edited(current, before, after, parts.With(text), changes)
		}
		return outcome{record: &after, changes: changes}, nil
	})
}

func holdsOnlyGuidance(path string) bool {
	current, _ := file{path: path}.reread()
	parts, _ := guidance.Split(path, current.content)
	return parts.HasBlock() && !parts.HasUserText()
}

func withoutGuidance(current file) (content []byte, items []string, err error) {
	parts, err := guidance.Split(current.path, current.content)
	if parts.HasBlock() {
		items = []string{GuidanceItem}
	}
	return parts.Without(), items, err
}
