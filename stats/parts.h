/* Dividing rows among threads so that sums do not depend on the thread count: the parts follow
 * from the data's size alone, each is summed in order, and so are the parts. */
#ifndef MEDEA_STATS_PARTS_H
#define MEDEA_STATS_PARTS_H
#include "base/memory.h"

/** How many parts `rows` make if each is to be worth a thread, and hold `at_least` rows. */
static inline size_t medea_part_count(size_t rows, size_t at_least)
{
    const size_t parts = rows / MEDEA_MAX(at_least, 16384);
    return parts < 1 ? 1 : MEDEA_MIN(parts, 128);
}

/** The first row of `part`; for part = parts, the end. */
static inline size_t medea_part_start(size_t rows, size_t parts, size_t part)
{
    return rows * part / parts;
}

#endif
