package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rolekit/indexer/internal/query"
)

type source = query.Source

func questionCommands() []*cobra.Command {
	ask := questionCommand
	outline := ask("outline FILE", "List a file's definitions, or a document's sections", query.Any((*source).Outline), paged, depth)
	outline.Aliases = []string{"get-outline"}
	return []*cobra.Command{
		ask("health", "Describe the index, and the files that it skipped", query.Any((*source).Health), paged),
		ask("search WORDS...", "Find symbols by name, by their words, and by meaning", query.Any((*source).Search), paged, within, kind),
		ask("similar NAME|WORDS...", "Find the symbols that are most like a named one, or a description", query.Any((*source).Similar), paged, within, kind),
		ask("lookup NAME", "Say where a symbol is defined", query.Any((*source).Lookup), paged, within, kind),
		outline,
		readCommand(),
		ask("docs WORDS...", "Find sections of the Markdown files", query.Any((*source).SearchDocuments), paged, within),
		ask("callers NAME", "List the call sites of a function or method", query.Any((*source).Callers), paged, depth),
		ask("callees NAME", "List what a function calls", query.Any((*source).Callees), paged, depth),
		ask("references NAME", "List every use of a symbol", query.Any((*source).References), paged),
		ask("implementations NAME", "List what implements, extends or overrides a symbol", query.Any((*source).Implementations), paged, depth),
		ask("hierarchy NAME", "List a type's supertypes and subtypes", query.Any((*source).Hierarchy), paged, depth),
		ask("dependencies NAME|PATH", "List what a symbol, file, folder or project uses", (*source).Dependencies, paged, depth),
		ask("dependents NAME|PATH", "List what uses a symbol, file, folder or project", (*source).Dependents, paged, depth),
		ask("api NAME|PATH", "List the public symbols of a module or type", (*source).API, paged),
		ask("dead [PATH]", "List the symbols that nothing uses", query.Any((*source).Dead), paged, kind),
		ask("rank [PATH]", "List the most central symbols, by PageRank", query.Any((*source).Central), paged),
		ask("cochange FILE", "List the files that commits change together with one", query.Any((*source).CoChanges), paged),
		ask("changes [REF]", "List the symbols changed since a commit, with the callers and tests that they reach", query.Any((*source).Changes), paged, within),
		ask("context TASK...", "Print the code that matters most to a task, within a budget", query.Any((*source).Context), budget, within),
		ask("files WORDS...", "Find files by parts of their paths, typos forgiven, or by a glob", query.Any((*source).FindFiles), paged, within),
		grepCommand(),
		ask("get-node ID|NAME", "Print all that the graph holds of one node", query.Any((*source).Describe), paged),
		ask("filter", "List nodes by name and type", query.Any((*source).Filter), paged, within, nodeFilter),
	}
}

func readCommand() (cmd *cobra.Command) {
	var held string
	var isTagged bool
	cmd = questionCommand("read NAME|PATH", "Print a symbol's source, a file, PATH:FIRST-LAST or FILE.md#SECTION", func(s *source, request query.Request) (fmt.Stringer, error) {
		code, err := s.Read(request)
		if err != nil || held == "" && !isTagged {
			return code, err
		}
		_, shown := saverOf(cmd).Reread(code.String(), held)
		return plainText{shown}, nil
	}, paged, view)
	cmd.Flags().BoolVar(&isTagged, "hash", false, "end a long answer with its hash, for --have")
	cmd.Flags().StringVar(&held, "have", "", "print only what has changed since the answer with this `HASH`")
	cmd.MarkFlagsMutuallyExclusive("view", "hash")
	cmd.MarkFlagsMutuallyExclusive("view", "have")
	return cmd
}

func grepCommand() *cobra.Command {
	var isRegexp bool
	cmd := questionCommand("grep TEXT", "Find the lines that hold a text, definitions first", func(s *source, request query.Request) (fmt.Stringer, error) {
		if isRegexp {
			return s.FindRegexp(request)
		}
		return s.FindText(request)
	}, paged, within)
	cmd.Flags().BoolVar(&isRegexp, "regex", false, "take TEXT as a regular expression")
	return cmd
}

func paged(flags *pflag.FlagSet, request *query.Request) {
	flags.IntVar(&request.Cursor, "cursor", 0, "go on from an earlier answer's cursor")
	flags.IntVar(&request.Limit, "limit", 0, "the most results on a page, however many tokens they take")
}

func depth(flags *pflag.FlagSet, request *query.Request) {
	flags.IntVar(&request.Depth, "depth", 0, "how many levels to follow")
}

func view(flags *pflag.FlagSet, request *query.Request) {
	flags.StringVar(&request.View, "view", "", "only the skeleton, the signatures, or of Markdown the code")
}

func within(flags *pflag.FlagSet, request *query.Request) {
	flags.StringVar(&request.Path, "path", "", "only in this file, folder or `GLOB`")
}

func kind(flags *pflag.FlagSet, request *query.Request) {
	flags.StringVar(&request.Kind, "kind", "", "only symbols of this `KIND`, such as fn, class or Method")
}

func budget(flags *pflag.FlagSet, request *query.Request) {
	flags.IntVar(&request.Budget, "budget", 0, "the most `TOKENS` in the answer (default 2000)")
}

func nodeFilter(flags *pflag.FlagSet, request *query.Request) {
	flags.StringVar(&request.Subject, "query", "", "only nodes whose names hold this `TEXT`")
	flags.StringVar(&request.Kind, "node-type", "", "only nodes of this `TYPE`, such as Class or Method")
}
