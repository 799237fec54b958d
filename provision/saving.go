package provision

import (
	"fmt"
	"path"
	"slices"
	"strconv"

	"rolekit/roles"
)

// filtersDir is in filesPart.
const filtersDir = "filters"

// Saving is what a receipt says of a role that has roleindex save tokens.
type Saving struct {
	// Command is roleindex, and Server the name under which it is registered, if it is.
	Command      string `json:"command"`
	Server       string `json:"server,omitempty"`
	MemoryTokens int    `json:"memory_tokens,omitempty"`
	HasFilters   bool   `json:"has_filters,omitempty"`
}

func (p *planner) saver() (roles.Tool, bool) {
	return p.role.Saver(func(tool string) bool { return !p.leftOut[tool] })
}

// savingEnv is how roleindex learns of the role's [saving].
func (p *planner) savingEnv(tool roles.Tool) map[string]string {
	if saver, _ := p.saver(); saver.Name != tool.Name {
		return nil
	}
	saving := p.role.Saving
	env := map[string]string{"ROLEINDEX_SAVING_ENABLED": "true", "ROLEINDEX_SAVING_MEMORY_TOKENS": strconv.Itoa(*saving.MemoryTokens)}
	if saving.HoldoutPercent > 0 {
		env["ROLEINDEX_SAVING_HOLDOUT_PERCENT"] = strconv.Itoa(saving.HoldoutPercent)
	}
	if len(p.role.Filters()) > 0 {
		env["ROLEINDEX_SAVING_FILTERS"] = path.Join(p.plan.root, "tools", filesPart, filtersDir)
	}
	return env
}

// addSaving tells the server alone what the guidance costs, so that an edit of that changes no tool's files.
func (p *planner) addSaving() {
	tool, ok := p.saver()
	if !ok {
		return
	}
	p.plan.Saving = &Saving{Command: tool.Bin[0], HasFilters: len(p.role.Filters()) > 0}
	if server, isRegistered := p.plan.Servers[tool.Name]; isRegistered {
		p.plan.Saving.Server, p.plan.Saving.MemoryTokens = tool.Name, *p.role.Saving.MemoryTokens
		server.Env["ROLEINDEX_SAVING_GUIDANCE_TOKENS"] = strconv.Itoa(p.plan.Guidance.Tokens)
	}
}

// Spending holds a role's standing tokens against its budget. Notes count with all that they may take.
type Spending struct {
	roles.Budget
	Counted int `json:"counted_tokens"`
}

func (d *Diagnosis) addSpending(plan *Plan) {
	if plan.Budget.StandingTokens == 0 {
		return
	}
	d.Spending = &Spending{plan.Budget, d.StandingTokens}
	if plan.Saving != nil && !slices.Contains(plan.Budget.Except, plan.Saving.Server) {
		d.Spending.Counted += plan.Saving.MemoryTokens
	}
	for _, server := range d.Servers {
		if slices.Contains(plan.Budget.Except, server.Name) {
			d.Spending.Counted -= server.Tokens
		}
	}
}

// Gate says why the role's standing tokens are not known to be within its budget, or else returns nil.
func (d Diagnosis) Gate() error {
	switch {
	case d.Spending == nil:
		return fmt.Errorf("%s has no budget; add standing_tokens to [budget] in its rolekit.toml, and install it again", d.Role)
	case d.Spending.Counted > d.Spending.StandingTokens:
		return fmt.Errorf("%s starts a session with up to %d tokens, over its budget of %d; shorten its guidance, deny some tools, or raise standing_tokens in [budget]",
			d.Role, d.Spending.Counted, d.Spending.StandingTokens)
	}
	return nil
}
