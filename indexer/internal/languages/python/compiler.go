package python

import (
	"os"

	"rolekit/indexer/internal/language"
)

func compiler() language.Compiler {
	return language.Compiler{
		Program: "pyright-langserver", Args: []string{"--stdio"}, Needs: "pyright",
		Beside: []string{"pyrightconfig.json"}, HasLexicalNames: true,
		Options: func(run language.Run) map[string]any {
			python := map[string]any{"analysis": map[string]any{"typeCheckingMode": "off", "autoSearchPaths": true}}
			if run.IsSafe { // an interpreter runs the sitecustomize.py of whatever is installed as editable
				python["pythonPath"] = os.DevNull
			}
			return map[string]any{"python": python}
		},
	}
}
