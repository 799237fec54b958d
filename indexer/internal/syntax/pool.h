// A pool is the memory of one parse. It is dropped as a whole, which spares a walk to free the
// tree, and its blocks come from a few large chunks, which spares libc a system call for each page.
#include <stddef.h>

#define POOL_CLASSES 64

typedef struct Chunk Chunk;
typedef struct Large Large;

typedef struct {
	Chunk *first, *current;
	size_t used; // of the current chunk
	void *freed[POOL_CLASSES];
	Large *large;
} Pool;

// pool_install makes tree-sitter use the pool that its thread has entered, and libc outside any.
void pool_install(void);
void pool_enter(Pool *);
// pool_leave frees all that was allocated since pool_enter. It keeps some chunks for the next parse.
void pool_leave(Pool *);
void pool_delete(Pool *);
