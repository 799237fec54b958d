// Command floor parses the Rust files named on its input with tree-sitter, on every core, and does nothing else.
package main

/*
#include <stdint.h>
void ts_set_allocator(void *, void *, void *, void *);
void *ts_parser_new(void);
_Bool ts_parser_set_language(void *, const void *);
void *ts_parser_parse_string(void *, const void *, const void *, uint32_t);
void ts_tree_delete(void *);
*/
import "C"

import (
	"bufio"
	"log"
	"os"
	"runtime"
	"sync"
	"unsafe"

	_ "github.com/tree-sitter/go-tree-sitter" // links the library
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
)

func main() {
	C.ts_set_allocator(nil, nil, nil, nil) // libc's, and not the binding's callbacks into Go
	names := make(chan string)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() { parseAll(names) })
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		names <- lines.Text()
	}
	close(names)
	workers.Wait()
}

func parseAll(names <-chan string) {
	parser := C.ts_parser_new()
	C.ts_parser_set_language(parser, rust.Language())
	for name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			log.Fatal(err)
		}
		tree := C.ts_parser_parse_string(parser, nil, unsafe.Pointer(unsafe.SliceData(text)), C.uint32_t(len(text))) // C only reads it
		if tree == nil {
			log.Fatal("a file could not be parsed")
		}
		C.ts_tree_delete(tree)
	}
}
