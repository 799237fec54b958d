package mcpserver

import (
	"slices"

	"rolekit/indexer/internal/query"
)

// duties are what a server answers for in a role. It offers no tool for a job that another tool owns.
type duties struct{ symbols, context, files, text bool }

func dutiesOf(jobs []string) duties {
	if len(jobs) == 0 {
		return duties{true, true, true, true}
	}
	var d duties
	for _, job := range jobs {
		switch job {
		case "none", "syntax", "types", "verify":
		case "files":
			d.files, d.text = true, true
		case "text":
			d.text = true
		case "symbols":
			d.symbols = true
		default: // task-context, or a job of the author's own, which may be anything
			d.symbols, d.context = true, true
		}
	}
	return d
}

func toolsFor(isFull bool, jobs []string) []tool {
	if isFull {
		return fullProfile(dutiesOf(jobs))
	}
	return defaultProfile(dutiesOf(jobs))
}

func when[Item any](isWanted bool, items ...Item) []Item {
	if isWanted {
		return items
	}
	return nil
}

func subject(name, description string) param {
	return text(name, description, func(c *call) *string { return &c.Subject })
}

func symbol() param { return subject("name", "name, Type::name or path:line").required() }
func cursor() param { return number("cursor", "", func(c *call) *int { return &c.Cursor }) }
func depth() param  { return number("depth", "", func(c *call) *int { return &c.Depth }) }
func view() param   { return word("view", query.Views(), func(c *call) *string { return &c.View }) }
func within() param { return text("path", "folder or glob", func(c *call) *string { return &c.Path }) }

type source = query.Source

// defaultProfile is paid for in every request that a model makes, so each word counts.
func defaultProfile(d duties) []tool {
	searches := slices.Concat(
		when(d.symbols, option{"symbols", query.Any((*source).Search)}),
		when(d.text, option{"text", query.Any((*source).FindText)}, option{"regex", query.Any((*source).FindRegexp)}),
		when(d.files, option{"files", query.Any((*source).FindFiles)}),
		when(d.symbols || d.text, option{"docs", query.Any((*source).SearchDocuments)}),
	)
	relations := []option{
		{"callees", query.Any((*source).Callees)}, {"references", query.Any((*source).References)},
		{"implementations", query.Any((*source).Implementations)}, {"hierarchy", query.Any((*source).Hierarchy)},
		{"dependencies", (*source).Dependencies}, {"dependents", (*source).Dependents}, {"api", (*source).API},
		{"dead", query.Any((*source).Dead)}, {"rank", query.Any((*source).Central)}, {"cochange", query.Any((*source).CoChanges)},
	}
	tools := when(d.symbols,
		newTool("lookup", "Where a symbol is defined, with its signature.", query.Any((*source).Lookup), symbol(), cursor()),
		newTool("outline", "A file's definitions and their line ranges.", query.Any((*source).Outline), subject("file", "").required(), cursor()),
		newTool("read", "Source of a symbol, file, path:10-40 or doc.md#section.", query.Any((*source).Read), subject("name", "").required(), view(), cursor()).reading(),
		newTool("callers", "The call sites of a function or method.", query.Any((*source).Callers), symbol(), depth(), cursor()),
		newTool("graph", "What relates to a symbol or path. dead (unused code) and rank (central symbols) need no name.", nil,
			choice("show", relations).required(), subject("name", ""), depth(), cursor()),
		newTool("changes", "Symbols changed since a git ref (HEAD), with the callers and tests they reach.", query.Any((*source).Changes), subject("ref", ""), cursor()),
	)
	if len(searches) > 0 {
		tools = append(tools, newTool("search", "Ranked search, definitions first. By default in "+searches[0].word+".", searches[0].question,
			subject("query", "").required(), choice("in", searches), within(), cursor()))
	}
	return append(tools, when(d.context, newTool("context", "The code most relevant to a task.", query.Any((*source).Context),
		subject("task", "").required(), number("budget", "tokens (2000)", func(c *call) *int { return &c.Budget })))...)
}

func fullProfile(d duties) []tool {
	kind := text("kind", "such as fn, class or Method", func(c *call) *string { return &c.Kind })
	limit := number("limit", "", func(c *call) *int { return &c.Limit })
	nameOrPath := subject("name", "a symbol, file, folder or manifest").required()
	status := newTool("get_status", "The index's size, and the files that it skipped.", query.Any((*source).Health), cursor())
	status.isImpatient = true
	return slices.Concat(when(d.files || d.symbols,
		newTool("list_directory", "A folder's entries, without ignored ones.", query.Any((*source).List), subject("path", ""), cursor()),
		newTool("get_directory_tree", "A folder's entries to a depth (3), with counts of files.", query.Any((*source).Tree), subject("path", ""), depth(), cursor()),
		newTool("read_file", "A file, or some of its lines.", query.Any((*source).ReadFile), subject("path", "").required(),
			number("start_line", "", func(c *call) *int { return &c.firstLine }), number("end_line", "", func(c *call) *int { return &c.lastLine }), view(), cursor()).reading(),
	), when(d.symbols,
		newTool("search_symbols", "Symbols by keywords in their names, signatures and docs.", query.Any((*source).Search), subject("query", "").required(), kind, within(), limit, cursor()),
		newTool("lookup_symbol", "Where a symbol is defined, with its signature.", query.Any((*source).Lookup), symbol(), cursor()),
		newTool("find_similar", "Symbols like a named one or a description, by meaning.", query.Any((*source).Similar), subject("query", "").required(), limit, cursor()),
		newTool("get_symbol", "A symbol's signature, doc, members and edge counts.", query.Any((*source).Describe), symbol(), cursor()),
		newTool("get_source_spans", "The source of all the parts of a symbol.", query.Any((*source).ReadSpans), symbol(), cursor()),
		newTool("get_file_outline", "A file's definitions and their line ranges.", query.Any((*source).Outline), subject("file", "").required(), cursor()),
		newTool("get_callers", "The call sites of a function or method.", query.Any((*source).Callers), symbol(), depth(), cursor()),
		newTool("get_callees", "What a function calls.", query.Any((*source).Callees), symbol(), depth(), cursor()),
		newTool("get_implementations", "What implements, extends or overrides a symbol.", query.Any((*source).Implementations), symbol(), cursor()),
		newTool("get_references", "Every use of a symbol.", query.Any((*source).References), symbol(), cursor()),
		newTool("get_dependencies", "What a symbol or path uses.", (*source).Dependencies, nameOrPath, depth(), cursor()),
		newTool("get_dependents", "What uses a symbol or path.", (*source).Dependents, nameOrPath, depth(), cursor()),
		newTool("find_dead_code", "Unused symbols, apart from entry points, tests, exports and overrides.", query.Any((*source).Dead), within(), kind, cursor()),
	), []tool{newTool("index_files", "Update the index and report its size. Every other tool does this itself.", query.Any((*source).Status)), status})
}
