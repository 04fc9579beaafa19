/* From the stacks in the logs to functions, and to the part of them that lies inside a measured
 * region. All results last until the program ends. */
#ifndef MEDEA_RECORD_LOGS_STACKS_H
#define MEDEA_RECORD_LOGS_STACKS_H
#include "record/common/samples.h"
#include "record/logs/regions.h"

/** A function on a stack. NULL is the empty stack. Equal names have equal addresses. */
typedef struct medea_stack {
    const struct medea_stack *caller;
    medea_place place; /* the line is the one that it is at, or 0 */
    uint32_t depth;    /* from 1 */
} medea_stack;

/** Where an open region began, on the stack. NULL is the thread's start. */
typedef struct medea_anchor medea_anchor;

/** Takes in a record that defines a module, script, frame, site or ending; ignores any other. */
void medea_stacks_learn(const medea_raw_event *record, const char *text);

const medea_stack *medea_stack_of_frame(medea_recording *recording, uint64_t id);

/** Whether that stack's innermost place is the very line of the frame. */
bool medea_stack_has_line(uint64_t frame);

/** What a site that may have MEDEA_SITE_BIT stands for. */
typedef struct {
    uint64_t address;
    bool has_stack;
    const medea_stack *stack;
    const medea_place *script; /* the calling function, if it is Python's; else NULL */
} medea_call_site;

medea_call_site medea_stack_of_site(medea_recording *recording, uint64_t id);

/** The anchor of a region that is entered inside `outer`. */
const medea_anchor *medea_anchor_of(const medea_anchor *outer, const medea_described_region *region,
                                    medea_call_site site);

/** The frames inside an anchor, as a stack of their own, without lines. A function that calls
 * itself is one. */
const medea_stack *medea_stack_inside(const medea_stack *stack, const medea_anchor *anchor);

/** The stack with one more frame, which stands for the time in which the thread was blocked. */
const medea_stack *medea_stack_blocked(const medea_stack *stack);

medea_described_region medea_stack_region(const medea_stack *frame);

#endif
