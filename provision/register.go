package provision

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/registrar"
)

// Agents returns the names of the runtimes that rolekit has an adapter for.
func Agents() []string { return agents.Names() }

// RegisterOptions narrow down what Register does.
type RegisterOptions struct {
	// Agents default to the role's, and for Remove to all.
	Agents []string
	// Workspace is the folder that the servers work on.
	Workspace string
	DryRun    bool
	Remove    bool
}

// Registration is what happened to the agents' files.
type Registration struct {
	Role    string            `json:"role,omitempty"`
	Changes registrar.Changes `json:"changes"`
}

// OK reports whether every file could be dealt with.
func (r Registration) OK() bool { return r.Changes.OK() }

// Register brings the agents' files in line with the installed role. It reads what was installed, and nothing else of the role.
func Register(ctx context.Context, home Home, options RegisterOptions) (Registration, error) {
	plan, err := installedPlan(home)
	if err != nil {
		return Registration{}, err
	}
	result, names := Registration{Role: plan.Role}, options.Agents
	if names == nil {
		if names = plan.Agents; options.Remove {
			names = agents.Names()
		}
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		unknown := agents.All()[name] == nil
		if unknown {
			result.Changes = append(result.Changes, registrar.Change{Agent: name, Action: registrar.Skipped, Detail: "rolekit has no adapter for this runtime"})
		}
		return unknown
	})
	if plan.isImage() && !options.DryRun {
		_ = os.MkdirAll(home.agents.Dir, 0o755) // HOME may name a folder that nobody has made; if this fails, so does the lock
	}
	editor, err := registrar.Open(ctx, home.agents, plan.commandDir(), options.DryRun)
	if err != nil {
		return result, err
	}
	defer editor.Close()
	if options.Remove {
		if editor.Remove(ctx, names, plan.wanted("")); len(names) == len(agents.Names()) {
			err = editor.RegisterFiles(ctx, nil)
		}
		err = errors.Join(err, editor.Tidy(ctx, plan.isImage()))
	} else {
		var workspace string
		if workspace, err = fixedWorkspace(home, options.Workspace); err != nil {
			return result, err
		}
		err = plan.register(ctx, editor, names, workspace)
	}
	result.Changes = append(editor.Changes(), result.Changes...)
	return result, err
}

// fixedWorkspace returns the path to give the servers. For a home or the root,
// which no server should index, that is ".": wherever the agent starts.
func fixedWorkspace(home Home, dir string) (string, error) {
	workspace, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if !utf8.ValidString(workspace) {
		return "", fmt.Errorf("the workspace %q is not UTF-8, which no agent's config can hold; rename it", workspace)
	}
	if workspace == home.agents.Dir || workspace == "/" {
		return ".", nil
	}
	return workspace, nil
}

func (p *Plan) register(ctx context.Context, editor *registrar.Registrar, names []string, workspace string) (err error) {
	wanted := p.wanted(workspace)
	for name := range p.Skills {
		if wanted.Skills[name], err = p.installedFiles(skillsDir, name); err != nil {
			return err
		}
	}
	var files filetree.Tree
	if len(p.HomeFiles) > 0 {
		if files, err = p.installedFiles(homeFilesDir); err != nil {
			return err
		}
	}
	return errors.Join(editor.Register(ctx, names, wanted), editor.RegisterFiles(ctx, files))
}

// wanted lacks the skills, which only register has to read.
func (p *Plan) wanted(workspace string) registrar.Wanted {
	convert := func(servers map[string]Server) map[string]agents.Server {
		converted := map[string]agents.Server{}
		for name, server := range servers {
			converted[name] = agents.Server{
				Command: filepath.Join(p.commandDir(), server.Command), Args: server.Args, Env: server.Env,
				Language: name, Extensions: server.Extensions,
				Allow: server.Allow, Deny: server.Deny, URL: server.URL, Bearer: server.Bearer, Headers: server.Headers,
			}
		}
		return converted
	}
	wanted := registrar.Wanted{
		Guidance: p.Guidance.Text, Servers: convert(p.Servers), LanguageServers: convert(p.LanguageServers),
		Retired: p.Retired, Workspace: workspace, Plugins: p.Claude.Plugins, Marketplaces: p.Claude.Marketplaces, Skills: map[string]filetree.Tree{},
	}
	if p.IndexHooks != "" {
		wanted.Hooks = agents.IndexHooks(filepath.Join(p.commandDir(), p.IndexHooks))
	}
	if p.Saving != nil {
		wanted.Hooks = append(wanted.Hooks, agents.SavingHooks(filepath.Join(p.commandDir(), p.Saving.Command), p.Saving.Server)...)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Hooks)) {
		hook := p.Hooks[name]
		wanted.Hooks = append(wanted.Hooks, agents.Hook{Name: name, Event: hook.Event, Matcher: hook.Matcher, Timeout: hook.Timeout, Line: hook.Command})
	}
	return wanted
}
