#include <stdint.h>

// scores gives the product of a query with each of some rows. Each is a float, which scales it, and then its numbers.
void scores(const int8_t *query, const int8_t *rows, long dimensions, long count, float *out);
