/* How control moves in a function. A jump into a loop would pass its probe by. This reads tokens,
 * since libclang drops statements that it does not understand. */
#ifndef MEDEA_CC_JUMPS_H
#define MEDEA_CC_JUMPS_H
#include "record/cc/unit.h"

typedef struct {
    uint64_t name; /* its hash */
    size_t offset;
} medea_mention;

typedef struct {
    medea_mention *gotos, *labels;
    size_t goto_count, label_count;
    bool has_unknown_jumps;            /* computed ones, those of assembly code, and longjmp */
    bool begins_regions, ends_regions; /* of <medea/annotate.h> */
} medea_jumps;

medea_jumps medea_jumps_find(const medea_unit *unit, CXCursor body);
void medea_jumps_release(medea_jumps *jumps);

/** Whether a goto, or a switch, outside the loop leads into it. It ends at the offset `end`. */
bool medea_jumps_enter(const medea_jumps *jumps, CXCursor loop, size_t end);

/** Whether the function is setjmp or one like it. */
bool medea_returns_twice(const char *function);

#endif
