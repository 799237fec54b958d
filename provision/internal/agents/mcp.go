package agents

import (
	"fmt"
	"slices"

	"rolekit/provision/internal/configedit"
)

// mcpShape is how a runtime spells an MCP server's entry. It has no key for a list that it does not take there.
type mcpShape struct {
	remote      func(Server) configedit.Object
	allow, deny string
}

func (m mcpShape) entry(s Server) configedit.Object {
	entry := commandEntry(s)
	if s.URL != "" {
		if entry = m.remote(s); entry == nil {
			return nil
		}
	}
	if allowed := slices.DeleteFunc(slices.Clone(s.Allow), func(tool string) bool { return slices.Contains(s.Deny, tool) }); m.allow != "" && len(s.Allow) > 0 {
		entry = append(entry, field(m.allow, configedit.List(allowed)))
	}
	if m.deny != "" && len(s.Deny) > 0 {
		entry = append(entry, field(m.deny, configedit.List(s.Deny)))
	}
	return entry
}

// remoteEntry is for a runtime that expands variables in headers. reference formats one's name.
func remoteEntry(kind, reference string) func(Server) configedit.Object {
	return func(s Server) (entry configedit.Object) {
		if kind != "" {
			entry = append(entry, field("type", configedit.String(kind)))
		}
		headers := map[string]string{}
		for header, variable := range s.Headers {
			headers[header] = fmt.Sprintf(reference, variable)
		}
		if s.Bearer != "" {
			headers["Authorization"] = "Bearer " + fmt.Sprintf(reference, s.Bearer)
		}
		return append(append(entry, field("url", configedit.String(s.URL))), table("headers", headers)...)
	}
}

// withBearer is for a runtime that takes the name of the token's variable under key.
func withBearer(s Server, key string) configedit.Object {
	entry := configedit.Object{field("url", configedit.String(s.URL))}
	if s.Bearer != "" {
		entry = append(entry, field(key, configedit.String(s.Bearer)))
	}
	return entry
}
