#include "flatten.h"

#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// The part of tree-sitter's ABI that is used here. The Go binding links the
// library, but cgo cannot reach a header in another module.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void ts_parser_set_timeout_micros(void *, uint64_t);
void ts_parser_set_cancellation_flag(void *, const size_t *);
void *ts_parser_parse_string(void *, const void *, const char *, uint32_t);
TSNode ts_tree_root_node(const void *);
bool ts_node_has_error(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint32_t ts_node_descendant_count(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

void release_free_memory(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

Flattener *flattener_new(uint64_t timeout_micros) {
	Flattener *self = calloc(1, sizeof *self);
	if (!self) abort();
	self->timeout_micros = timeout_micros;
	return self;
}

void flattener_cancel(Flattener *self) { __atomic_store_n(&self->cancelled, 1, __ATOMIC_SEQ_CST); }

void flattener_delete(Flattener *self) {
	pool_delete(&self->pool);
	free(self->nodes);
	free(self);
}

static void reserve(Flattener *self, uint32_t capacity) {
	if (capacity <= self->capacity) return;
	self->capacity = capacity;
	self->nodes = realloc(self->nodes, capacity * sizeof(FlatNode));
	if (!self->nodes) abort();
}

// While a node is open, its `after` holds the index of its parent, so the walk needs no stack.
static void copy_nodes(Flattener *self, TSTreeCursor *cursor, uint32_t offset) {
	for (uint32_t parent = 0;;) {
		if (self->count == self->capacity) reserve(self, 2 * self->capacity + 1);
		TSNode node = ts_tree_cursor_current_node(cursor);
		uint32_t at = self->count++;
		self->nodes[at] = (FlatNode){
			offset + ts_node_start_byte(node), offset + ts_node_end_byte(node), parent,
			ts_node_symbol(node), ts_tree_cursor_current_field_id(cursor),
		};
		if (ts_tree_cursor_goto_first_child(cursor)) {
			parent = at;
			continue;
		}
		for (;; at = parent) {
			parent = self->nodes[at].after;
			self->nodes[at].after = self->count;
			if (at == 0) return;
			if (ts_tree_cursor_goto_next_sibling(cursor)) break;
			ts_tree_cursor_goto_parent(cursor);
		}
	}
}

bool flatten(Flattener *self, const void *language, const char *text, uint32_t length, uint32_t offset) {
	pool_enter(&self->pool);
	void *parser = ts_parser_new();
	ts_parser_set_timeout_micros(parser, self->timeout_micros);
	ts_parser_set_cancellation_flag(parser, &self->cancelled);
	void *tree = ts_parser_set_language(parser, language) ? ts_parser_parse_string(parser, NULL, text, length) : NULL;
	ts_parser_delete(parser); // a grammar's own scanner has memory outside the pool
	if (tree) {
		TSNode root = ts_tree_root_node(tree);
		TSTreeCursor cursor = ts_tree_cursor_new(root);
		self->count = 0;
		self->has_error = ts_node_has_error(root);
		reserve(self, ts_node_descendant_count(root));
		copy_nodes(self, &cursor, offset);
	}
	pool_leave(&self->pool);
	return tree != NULL;
}
