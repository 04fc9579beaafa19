#include "base/sort.h"
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { RADIX_BITS = 11, RADIX = 1 << RADIX_BITS, PASSES = 6, RADIX_FROM = 400 };

static int compare_values(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* A digit of the value's bits, flipped so that unsigned order is numeric order. */
static unsigned digit(double value, int pass)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits ^= bits >> 63 ? UINT64_MAX : UINT64_C(1) << 63;
    return (unsigned)(bits >> (pass * RADIX_BITS)) & (RADIX - 1);
}

static void radix_sort(double *values, size_t count, double *spare, size_t (*starts)[RADIX])
{
    for (size_t i = 0; i < count; i++)
#pragma GCC unroll 6
        for (int pass = 0; pass < PASSES; pass++)
            starts[pass][digit(values[i], pass)]++;
    double *from = values, *to = spare;
    for (int pass = 0; pass < PASSES; pass++) {
        size_t *start = starts[pass];
        if (start[digit(from[0], pass)] == count)
            continue; /* all alike in this digit */
        for (size_t bucket = 0, before = 0; bucket < RADIX; bucket++) {
            const size_t size = start[bucket];
            start[bucket] = before;
            before += size;
        }
        for (size_t i = 0; i < count; i++)
            to[start[digit(from[i], pass)]++] = from[i];
        double *filled = to;
        to = from;
        from = filled;
    }
    if (from != values)
        memcpy(values, from, count * sizeof *values);
}

void medea_sort(double *values, size_t count)
{
    double *spare = count >= RADIX_FROM ? malloc(count * sizeof *spare) : NULL;
    size_t(*starts)[RADIX] = spare ? calloc(PASSES, sizeof *starts) : NULL;
    if (starts)
        radix_sort(values, count, spare, starts);
    else if (count > 1)
        qsort(values, count, sizeof *values, compare_values);
    free(starts);
    free(spare);
}

static int compare_indices(const void *left, const void *right, void *values)
{
    const size_t i = *(const size_t *)left, j = *(const size_t *)right;
    const double a = ((const double *)values)[i], b = ((const double *)values)[j];
    if (!isnan(a) != !isnan(b))
        return isnan(a) ? 1 : -1;
    return a > b ? -1 : a < b ? 1 : (i > j) - (i < j);
}

void medea_order_descending(const double *values, size_t count, size_t *order)
{
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    if (count > 1)
        qsort_r(order, count, sizeof *order, compare_indices, (void *)values);
}

double medea_quantile(const double *sorted, size_t count, double share)
{
    if (count == 0)
        return NAN;
    const double position = share * (double)(count - 1);
    const size_t below = (size_t)position;
    const double past = position - (double)below;
    if (past == 0 || below + 1 >= count || sorted[below] == sorted[below + 1])
        return sorted[below];
    return (1 - past) * sorted[below] + past * sorted[below + 1];
}

/* Where the stretch that begins at `from` stops ascending. */
static const char *end_of_stretch(const char *from, const char *end, size_t size,
                                  int (*compare)(const void *, const void *))
{
    if (from == end)
        return end;
    while (from + size < end && compare(from, from + size) <= 0)
        from += size;
    return from + size;
}

/* Merges each two stretches into one. Returns how many that leaves. */
static size_t merge_stretches(const char *from, const char *end, char *to, size_t size,
                              int (*compare)(const void *, const void *))
{
    size_t count = 0;
    for (; from < end; count++) {
        const char *const middle = end_of_stretch(from, end, size, compare);
        const char *const stop = end_of_stretch(middle, end, size, compare), *right = middle;
        while (from < middle && right < stop) {
            const char **least = compare(from, right) <= 0 ? &from : &right;
            to = mempcpy(to, *least, size);
            *least += size;
        }
        to = mempcpy(to, from, (size_t)(middle - from));
        to = mempcpy(to, right, (size_t)(stop - right));
        from = stop;
    }
    return count;
}

void medea_sort_stretches(void *items, size_t count, size_t size,
                          int (*compare)(const void *, const void *))
{
    const size_t bytes = count * size;
    char *from = items;
    if (count < 2 || end_of_stretch(from, from + bytes, size, compare) == from + bytes)
        return;
    char *const spare = malloc(bytes), *to = spare;
    if (!spare) {
        qsort(items, count, size, compare);
        return;
    }
    while (merge_stretches(from, from + bytes, to, size, compare) > 1) {
        char *const filled = to;
        to = from;
        from = filled;
    }
    if (to == spare)
        memcpy(items, spare, bytes);
    free(spare);
}
