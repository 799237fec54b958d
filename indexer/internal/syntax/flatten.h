#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pool.h"

// A node of a tree in pre-order. Its descendants are the nodes up to `after`.
typedef struct {
	uint32_t start, end, after;
	uint16_t kind, field;
} FlatNode;

typedef struct {
	Pool pool;
	uint64_t timeout_micros;
	FlatNode *nodes;
	uint32_t count, capacity;
	size_t cancelled;
	bool has_error;
} Flattener;

Flattener *flattener_new(uint64_t timeout_micros);
void flattener_cancel(Flattener *self);
void flattener_delete(Flattener *self);
bool flatten(Flattener *self, const void *language, const char *text, uint32_t length, uint32_t offset);
void release_free_memory(void);
