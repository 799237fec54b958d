#include "scores.h"

#include <string.h>

// The compiler turns the inner loop into SIMD, which leaves memory as the limit.
void scores(const int8_t *query, const int8_t *rows, long dimensions, long count, float *out) {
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
