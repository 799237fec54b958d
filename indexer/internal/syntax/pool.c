#include "pool.h"

#include <stdlib.h>
#include <string.h>

#define STEP 16 // between the sizes of the classes
#define CHUNK_SIZE (1 << 20)
#define KEPT_CHUNKS 8

struct Chunk {
	Chunk *next;
	char bytes[CHUNK_SIZE];
};

// Every block has its capacity in the word before it. One too large for a class is libc's, and on a list.
struct Large {
	Large *next, **link;
	size_t capacity;
};

static _Thread_local Pool *pool;

void ts_set_allocator(void *, void *, void *, void *);

static void *checked(void *memory) {
	if (!memory) abort();
	return memory;
}

static size_t capacity_of(const void *block) { return ((const size_t *)block)[-1]; }

static size_t class_of(size_t size) { return (size + sizeof(size_t) - 1) / STEP; }

static void *take_large(size_t size) {
	Large *large = checked(malloc(sizeof *large + size));
	*large = (Large){pool->large, &pool->large, size};
	if (large->next) large->next->link = &large->next;
	pool->large = large;
	return large + 1;
}

static void next_chunk(void) {
	Chunk **link = pool->current ? &pool->current->next : &pool->first;
	if (!*link) {
		*link = checked(malloc(sizeof(Chunk)));
		(*link)->next = NULL;
	}
	pool->current = *link;
	pool->used = 0;
}

static void *take(size_t size) {
	if (!pool) return malloc(size);
	size_t class = class_of(size), whole = (class + 1) * STEP;
	if (class >= POOL_CLASSES) return take_large(size);
	void **reused = pool->freed[class];
	if (reused) {
		pool->freed[class] = *reused;
		return reused;
	}
	if (!pool->current || pool->used + whole > CHUNK_SIZE) next_chunk();
	size_t *header = (size_t *)(pool->current->bytes + pool->used);
	pool->used += whole;
	*header = whole - sizeof *header;
	return header + 1;
}

static void give_back(void *block) {
	if (!pool || !block) {
		free(block);
		return;
	}
	size_t class = class_of(capacity_of(block));
	if (class < POOL_CLASSES) {
		*(void **)block = pool->freed[class];
		pool->freed[class] = block;
		return;
	}
	Large *large = (Large *)block - 1;
	if ((*large->link = large->next)) large->next->link = large->link;
	free(large);
}

static void *take_zeroed(size_t count, size_t size) {
	return pool ? memset(take(count * size), 0, count * size) : calloc(count, size);
}

static void *resize(void *block, size_t size) {
	if (!pool) return realloc(block, size);
	if (!block) return take(size);
	if (size <= capacity_of(block)) return block;
	void *grown = memcpy(take(size), block, capacity_of(block));
	give_back(block);
	return grown;
}

void pool_install(void) { ts_set_allocator(take, take_zeroed, resize, give_back); }

void pool_enter(Pool *self) { pool = self; }

static void free_chunks(Chunk **link) {
	for (Chunk *chunk; (chunk = *link); free(chunk)) *link = chunk->next;
}

void pool_leave(Pool *self) {
	while (self->large) give_back(self->large + 1);
	Chunk **link = &self->first;
	for (int kept = 0; *link && kept < KEPT_CHUNKS; kept++) link = &(*link)->next;
	free_chunks(link);
	*self = (Pool){.first = self->first};
	pool = NULL;
}

void pool_delete(Pool *self) { free_chunks(&self->first); }
