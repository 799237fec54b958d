package guidance

import (
	"fmt"
	"slices"
	"strings"

	"rolekit/internal/filetree"
	"rolekit/internal/quote"
	"rolekit/roles"
)

const skillName = "role-guidance"

// Skills returns the role's skills, and last the author's rules if they are delivered as one.
func Skills(role *roles.Role) []roles.Skill {
	if skill, isSkill := asSkill(role); isSkill {
		return append(slices.Clone(role.SortedSkills()), skill)
	}
	return role.SortedSkills()
}

// asSkill describes the rules by their headings, so that an agent can tell when it needs them.
func asSkill(role *roles.Role) (skill roles.Skill, isSkill bool) {
	body := strings.Join(ownRules(role), "\n\n")
	if !role.Guidance.Skill || body == "" {
		return skill, false
	}
	var headings []string
	for line := range strings.Lines(body) {
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			headings = append(headings, strings.TrimSpace(heading))
		}
	}
	description := "The working rules of " + role.Name + ". Load them before you change anything."
	if len(headings) > 0 {
		description += fmt.Sprintf(" They cover: %.600s.", strings.Join(headings, "; ")) // runtimes take 1,024 characters
	}
	text := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n%s\n", skillName, quote.String(description), body)
	return roles.Skill{Name: skillName, Description: description, Text: roles.Prose{Text: text}, Files: filetree.Tree{roles.SkillFile: filetree.Bytes([]byte(text), 0o644)}}, true
}
