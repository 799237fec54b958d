package sources

import (
	_ "embed"
	"fmt"

	"rolekit/internal/command"
	"rolekit/internal/filetree"
	"rolekit/internal/quote"
	"rolekit/roles"
)

// RustLint is the builtin that fails on unfinished or panicking Rust. It runs the role's ast-grep.
const RustLint = "rust-lint"

//go:embed rustlint.yml
var rustLintRules string

func rustLint(tool roles.Tool) Package {
	script := fmt.Appendf(nil, "#!/bin/sh\n[ \"$1\" != --version ] || exec ast-grep --version\nexec ast-grep scan --report-style short --inline-rules %s \"$@\"\n", quote.Shell(rustLintRules))
	gate := Package{Files: filetree.Tree{RustLint: filetree.Bytes(script, 0o755)}, Commands: map[string]string{}, Licenses: map[string]string{RustLint: command.License}}
	for _, name := range tool.Bin {
		gate.Commands[name] = RustLint
	}
	return gate
}
