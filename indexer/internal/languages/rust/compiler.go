package rust

import "rolekit/indexer/internal/language"

func compiler() language.Compiler {
	return language.Compiler{
		Program: "rust-analyzer", Needs: "rust-analyzer, cargo and rust-src",
		Beside: []string{"Cargo.lock"}, NeedsManifest: true, ReportsStatus: true, ToBases: "textDocument/declaration",
		// Without these, cargo would fetch crates, and rustup a toolchain or the library's source.
		SafeEnv: []string{"CARGO_NET_OFFLINE=true", "RUSTUP_AUTO_INSTALL=0", "RUSTUP_DIST_SERVER=file:///dev/null"},
		Options: func(run language.Run) map[string]any {
			type section = map[string]any
			return section{"rust-analyzer": section{
				"linkedProjects": run.Manifests,
				"cargo":          section{"features": "all", "buildScripts": section{"enable": !run.IsSafe}, "targetDir": run.Folder},
				"procMacro":      section{"enable": !run.IsSafe},
				"checkOnSave":    false,
				"cachePriming":   section{"enable": false},
				"diagnostics":    section{"enable": false},
			}}
		},
	}
}
