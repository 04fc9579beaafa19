/* Ordering doubles, none of which may be NaN, and records. */
#ifndef MEDEA_BASE_SORT_H
#define MEDEA_BASE_SORT_H
#include <stddef.h>
#include <stdint.h>

/** Sorts ascending, in linear time where there is room for a second copy. */
void medea_sort(double *values, size_t count);

/** Fills order[0..count) with the indices of `values`, largest first; ties keep their order.
 * Here NaN is allowed, and comes last. */
void medea_order_descending(const double *values, size_t count, size_t *order);

/** The quantile at `share` (0 to 1) of sorted values, interpolated like R's type 7; NaN of none. */
double medea_quantile(const double *sorted, size_t count, double share);

/** As qsort, for what is mostly a few lists that are each in order. It takes a pass for each
 * doubling of their number, and room for a second copy. */
void medea_sort_stretches(void *items, size_t count, size_t size,
                          int (*compare)(const void *, const void *));

/** How many of `count` items, `size` bytes apart and in order of the time at `first`, are by then.
 */
static inline size_t medea_count_until(const int64_t *first, size_t count, size_t size,
                                       int64_t time_ns)
{
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (*(const int64_t *)(const void *)((const char *)first + middle * size) <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
