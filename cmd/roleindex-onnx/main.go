// Command roleindex-onnx runs a model for roleindex, which starts it.
package main

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"rolekit/internal/onnx"
)

func main() {
	if len(os.Args) > 1 || term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(os.Stderr, "roleindex-onnx runs a model for roleindex, and is of no use alone")
		os.Exit(2)
	}
	if err := onnx.Serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "roleindex-onnx:", err)
		os.Exit(1)
	}
}
