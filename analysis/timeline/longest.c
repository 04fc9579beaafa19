/* Once it is full, the array is a heap with the shortest interval first. */
#include "analysis/timeline/longest.h"
#include <stdlib.h>
#include <string.h>

/* A call is never taken for longer than its caller, so that a caller is kept with its callees. */
static bool is_shorter(const medea_interval *a, const medea_interval *b)
{
    const int64_t first = a->span.end_ns - a->span.start_ns,
                  second = b->span.end_ns - b->span.start_ns;
    return first != second ? first < second : a->depth > b->depth;
}

static void sift_down(medea_longest *self, size_t at, medea_interval interval)
{
    for (size_t child; (child = 2 * at + 1) < self->count; at = child) {
        child +=
            child + 1 < self->count && is_shorter(&self->items[child + 1], &self->items[child]);
        if (!is_shorter(&self->items[child], &interval))
            break;
        self->items[at] = self->items[child];
    }
    self->items[at] = interval;
}

void medea_longest_consider(medea_longest *longest, medea_interval interval)
{
    if (longest->count < longest->most) {
        if (medea_reserve(longest->items, longest->capacity, longest->count + 1))
            longest->items[longest->count++] = interval;
        else
            longest->failed = true;
        return;
    }
    for (size_t at = longest->count / 2; !longest->is_heap && at-- > 0;)
        sift_down(longest, at, longest->items[at]);
    longest->is_heap = true;
    if (longest->count == 0)
        return;
    if (is_shorter(longest->items, &interval))
        sift_down(longest, 0, interval);
    longest->shortest_ns = longest->items->span.end_ns - longest->items->span.start_ns;
}

static int by_time(const void *left, const void *right)
{
    const medea_interval *a = left, *b = right;
    if (a->span.start_ns != b->span.start_ns)
        return a->span.start_ns < b->span.start_ns ? -1 : 1;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return (a->what > b->what) - (a->what < b->what);
}

void medea_longest_finish(medea_longest *longest, medea_longest *more)
{
    if (more && more->count > 0) {
        if (medea_reserve(longest->items, longest->capacity, longest->count + more->count)) {
            memcpy(longest->items + longest->count, more->items, more->count * sizeof *more->items);
            longest->count += more->count;
        } else {
            longest->failed = true;
        }
    }
    if (more) {
        longest->failed |= more->failed;
        free(more->items);
        *more = (medea_longest){0};
    }
    if (longest->count > 1)
        qsort(longest->items, longest->count, sizeof *longest->items, by_time);
}
