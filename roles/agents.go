package roles

import (
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
)

// secretName does not repeat a wrong name, which may well be the secret itself.
func (v *validator) secretName(name string, key []string) {
	v.require(isVariable(name) && name == strings.ToUpper(name), key, "this must be the name of a variable, in capitals such as API_TOKEN, and never the secret itself")
}

func (v *validator) server(tool Tool) {
	key := func(name ...string) []string { return append([]string{"tools", tool.Name}, name...) }
	server := tool.MCP
	for _, name := range slices.Concat(server.Allow, server.Deny) {
		v.require(isWord("x"+name, "-_.") && name != "", key("mcp"), "%q is not an MCP tool's name; allow and deny take no patterns", name)
	}
	if !tool.IsRemote() {
		v.require(server.Bearer == "" && len(server.Headers) == 0, key("mcp"), "only a remote: source takes bearer and headers; give a local server its variables in `env`")
		return
	}
	v.require(server.Command == "" && len(server.Args)+len(tool.Bin)+len(tool.Env) == 0 && tool.Version == "", key(), "a remote: source runs nothing here; remove its version, bin, env, command and args")
	address, err := url.Parse(tool.Package())
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" || strings.ContainsAny(tool.Package(), "${} ") {
		v.require(false, key("source"), `the source must read "remote:https://HOST/PATH", with no variable in it`)
		return
	}
	v.require(address.User == nil && !namesSecret(address.Query()), key("source"), "a secret in the address would reach the image; name its variable in mcp.bearer or mcp.headers")
	isPrivate := address.Scheme == "https" || address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
	v.require(isPrivate || server.Bearer == "" && len(server.Headers) == 0, key("source"), "the login would travel in the clear; use https")
	if server.Bearer != "" {
		v.secretName(server.Bearer, key("mcp", "bearer"))
	}
	for _, header := range slices.Sorted(maps.Keys(server.Headers)) {
		v.require(isWord(header, "-_"), key("mcp", "headers", header), "%q is not a header's name", header)
		v.secretName(server.Headers[header], key("mcp", "headers", header))
	}
}

func namesSecret(query url.Values) bool {
	for name := range query {
		if slices.ContainsFunc([]string{"key", "token", "secret", "password"}, func(word string) bool { return strings.HasSuffix(strings.ToLower(name), word) }) {
			return true
		}
	}
	return false
}

func (v *validator) hooksAndPlugins() {
	taken := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(v.role.Hooks)) {
		hook, key := v.role.Hooks[name], []string{"hooks", name}
		v.require(isWord(name, "-_"), key, "the hook name %q must be letters, digits, '-' and '_'", name)
		// Claude Code adds events monthly, so only their shape is checked.
		v.require(isWord(hook.Event, "") && strings.Contains(uppercase, hook.Event[:1]), append(key, "event"), `the hook needs an event as Claude Code spells it, such as event = "PostToolUse"`)
		v.require(strings.TrimSpace(hook.Command) != "", append(key, "command"), "the hook runs nothing; add `command = \"COMMAND\"`")
		line := hook.Event + " " + hook.Command // all that a hook is known by, once it is registered
		v.require(taken[line] == "", key, "[hooks.%s] has the same event and command; join their matchers with |", taken[line])
		taken[line] = name
		v.require(!slices.Contains([]string{"pre-compact", "post-tool-use", "subagent-start", "task-completed"}, name), key, "%q names one of roleindex's hooks; give this one another name", name)
		v.require(hook.Timeout >= 0, append(key, "timeout"), "the timeout is a number of seconds")
	}
	claude := v.role.Claude
	for _, plugin := range claude.Plugins {
		name, marketplace, _ := strings.Cut(plugin, "@")
		v.require(isWord(name, "-_.") && isWord(marketplace, "-_."), []string{"claude", "plugins"}, "%q must read PLUGIN@MARKETPLACE", plugin)
	}
	for _, name := range slices.Sorted(maps.Keys(claude.Marketplaces)) {
		source := claude.Marketplaces[name]
		isRepo := isWord(source, "-_./") && strings.Count(source, "/") == 1
		v.require(isRepo || isGitURL(source) && !holdsPassword(source), []string{"claude", "marketplaces", name}, "a marketplace is OWNER/REPO on GitHub, or a git URL with no password")
	}
}

// SecretVariables returns the names of the variables that the role's remote servers log in with.
func (r *Role) SecretVariables() (names []string) {
	for _, tool := range r.Tools {
		if tool.IsRemote() {
			names = append(slices.AppendSeq(names, maps.Values(tool.MCP.Headers)), tool.MCP.Bearer)
		}
	}
	return slices.DeleteFunc(sortedSet(names), func(name string) bool { return name == "" })
}
