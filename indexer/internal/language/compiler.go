package language

import "context"

// Compiler says how to get a language's own answers: from a program on PATH that speaks LSP.
type Compiler struct {
	Program string
	Args    []string
	// Needs tells a user what to install.
	Needs string
	// Prepare may replace the command line, once Program is found. It may keep files in its folder.
	Prepare func(ctx context.Context, run Run) ([]string, error)
	// Env is always set, and SafeEnv in safe mode, on top of the user's.
	Env, SafeEnv []string
	// Options are sent with initialize, and whenever the server asks for its configuration, by section.
	Options func(run Run) map[string]any
	// LanguageID is LSP's for a file's extension, where that is not the language's name.
	LanguageID map[string]string

	// Beside are patterns for what it reads next to a manifest. In safe mode it sees only those, the manifests and the sources.
	Beside []string
	// NeedsManifest says that a file outside every project is of no use to it.
	NeedsManifest bool
	// ReportsStatus says that it answers wrongly until an experimental/serverStatus says that it has loaded.
	ReportsStatus bool
	// HasLexicalNames says that a plain name, or a module's, means the same throughout a scope. It is then asked about once, as this compiler is slow.
	HasLexicalNames bool
	// ToBases is the method that leads from a member to those that it overrides, if there is one.
	ToBases string
	// HasImplicitInterfaces says that ToBases also leads from a type to its interfaces, which no code names.
	HasImplicitInterfaces bool
}

// Run is one start of a Compiler.
type Run struct {
	// Program is its full path, and Env its environment.
	Program string
	Env     []string
	// Folder is its own, and outlives the run.
	Folder string
	IsSafe bool
	// Manifests are the full paths of the outermost ones above the files that will be asked about.
	Manifests []string
}
