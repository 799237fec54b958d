#include "scores.h"

#include <string.h>

// The compiler turns the inner loop into the SIMD of whichever function it is inlined in.
static inline __attribute__((always_inline)) void multiply(const int8_t *query, const int8_t *rows, long dimensions, long count, float *out) {
	float query_scale, scale;
	memcpy(&query_scale, query, sizeof(float));
	query += sizeof(float);
	for (long r = 0; r < count; r++, rows += dimensions) {
		memcpy(&scale, rows, sizeof(float));
		rows += sizeof(float);
		int32_t sum = 0;
		for (long i = 0; i < dimensions; i++) sum += (int16_t)query[i] * (int16_t)rows[i];
		out[r] = query_scale * scale * sum;
	}
}

#ifdef __x86_64__
__attribute__((target("avx2")))
#endif
static void multiply_wide(const int8_t *query, const int8_t *rows, long dimensions, long count, float *out) {
	multiply(query, rows, dimensions, count, out);
}

void scores(bool has_avx2, const int8_t *query, const int8_t *rows, long dimensions, long count, float *out) {
	if (has_avx2) {
		multiply_wide(query, rows, dimensions, count, out);
	} else {
		multiply(query, rows, dimensions, count, out);
	}
}
