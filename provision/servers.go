package provision

import (
	"maps"
	"path"
	"slices"
	"strings"

	"rolekit/roles"
)

// jobsVariable tells roleindex which jobs it owns, so that it offers no tool that another server does.
const jobsVariable = "ROLEINDEX_JOBS"

// envOf returns the variables that a tool runs with.
func envOf(role *roles.Role, tool roles.Tool) map[string]string {
	env := map[string]string{}
	maps.Copy(env, role.Env)
	maps.Copy(env, tool.Env)
	return env
}

// envFor is envOf, and for roleindex its settings.
func (p *planner) envFor(tool roles.Tool) map[string]string {
	env := p.indexEnv(tool)
	maps.Copy(env, envOf(p.role, tool))
	return env
}

// indexEnv tells roleindex where the role's model and onnxruntime are, and how to save tokens.
func (p *planner) indexEnv(tool roles.Tool) map[string]string {
	env, library := map[string]string{}, "libonnxruntime.so"
	if p.plan.Platform.OS() == "darwin" {
		library = "libonnxruntime.dylib"
	}
	for _, other := range p.role.SortedTools() {
		switch folder := path.Join(p.plan.root, "tools", other.Name); {
		case tool.Source != "builtin:roleindex" || p.leftOut[other.Name]:
		case other.Scheme() == "model":
			env["ROLEINDEX_EMBEDDING_MODEL_NAME"] = folder
		case other.Source == "conda:onnxruntime-cpp":
			env["ROLEINDEX_EMBEDDING_RUNTIME"] = path.Join(folder, "lib", library)
		}
	}
	maps.Copy(env, p.savingEnv(tool))
	maps.DeleteFunc(env, func(name, _ string) bool { return p.role.Env[name] != "" })
	return env
}

// addServers adds the environment and the registrations of the tools that are installed.
func (p *planner) addServers() {
	installed := func(tool string) bool { return !p.leftOut[tool] }
	plan := p.plan
	plan.Env, plan.Servers, plan.LanguageServers = envOf(p.role, roles.Tool{}), map[string]Server{}, map[string]Server{}
	for _, tool := range p.role.SortedTools() {
		if !installed(tool.Name) {
			continue
		}
		maps.Copy(plan.Env, p.indexEnv(tool))
		maps.Copy(plan.Env, tool.Env)
		// Some runtimes start a server with a reduced environment, so each registration has its own.
		if server := tool.MCP; tool.IsRemote() {
			plan.Servers[tool.Name] = Server{URL: tool.Package(), Bearer: server.Bearer, Headers: server.Headers, Allow: server.Allow, Deny: server.Deny}
		} else if server != nil {
			env := p.envFor(tool)
			if tool.Source == "builtin:roleindex" {
				if jobs, isRouted := p.jobsOf(tool.Name, installed); isRouted {
					env[jobsVariable] = jobs
				}
				if jobs := env[jobsVariable]; jobs == "" || slices.Contains(strings.Split(jobs, ","), "symbols") {
					plan.IndexHooks = server.Command
				}
			}
			plan.Servers[tool.Name] = Server{Command: server.Command, Args: server.Args, Env: env, Allow: server.Allow, Deny: server.Deny}
		}
		if tool.LSP != nil {
			plan.LanguageServers[tool.LSP.Language] = Server{Command: tool.LSP.Command, Args: tool.LSP.Args, Env: envOf(p.role, tool), Extensions: tool.LSP.Extensions}
		}
	}
}

// jobsOf returns the jobs that a tool owns, or "none", and whether any route names it.
func (p *planner) jobsOf(name string, installed func(string) bool) (jobs string, isRouted bool) {
	var owned []string
	for _, job := range p.role.SortedJobs() {
		if owner, _ := p.role.Owner(job, installed); owner.Name == name {
			owned = append(owned, job)
		}
		_, isOnRoute := p.role.Owner(job, func(tool string) bool { return tool == name })
		isRouted = isRouted || isOnRoute
	}
	if len(owned) == 0 {
		return "none", isRouted
	}
	return strings.Join(owned, ","), isRouted
}
