package typescript

import "rolekit/indexer/internal/language"

// compiler is the native one, which loads no plugins. The server of TypeScript 6 and earlier does not speak LSP.
func compiler() language.Compiler {
	return language.Compiler{
		Program: "tsc", Args: []string{"--lsp", "--stdio"}, Needs: "TypeScript 7 or later",
		Beside: []string{"*.json", "node_modules"},
		LanguageID: map[string]string{
			".tsx": "typescriptreact", ".jsx": "javascriptreact", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript",
		},
		Options: func(language.Run) map[string]any {
			type section = map[string]any
			// It would run npm, to fetch the types of what JavaScript imports.
			return section{
				"typescript": section{"disableAutomaticTypeAcquisition": true},
				"js/ts":      section{"tsserver": section{"automaticTypeAcquisition": section{"enabled": false}}},
			}
		},
	}
}
