package golang

import "rolekit/indexer/internal/language"

func compiler() language.Compiler {
	return language.Compiler{
		Program: "gopls", Needs: "gopls and go",
		Beside: []string{"go.sum", "go.work", "go.work.sum", "vendor/modules.txt"}, NeedsManifest: true,
		ToBases: "textDocument/implementation", HasImplicitInterfaces: true, HasLexicalNames: true,
		// cgo would hand the workspace's flags to a C compiler, and go.mod may name a toolchain to fetch.
		SafeEnv: []string{"CGO_ENABLED=0", "GOTOOLCHAIN=local", "GOPROXY=off", "GONOPROXY=none", "GOFLAGS=-buildvcs=false", "GOPACKAGESDRIVER=off"},
		Options: func(language.Run) map[string]any {
			return map[string]any{"gopls": map[string]any{"diagnosticsTrigger": "Save", "diagnosticsDelay": "1h", "importsSource": "off"}}
		},
	}
}
