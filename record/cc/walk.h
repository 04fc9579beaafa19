/*
 * Finding the places for probes. A visit is a variable with a cleanup function, so the compiler
 * itself ends it on every way out: return, break and goto need no rewriting.
 */
#ifndef MEDEA_CC_WALK_H
#define MEDEA_CC_WALK_H
#include "record/cc/jumps.h"

/** Where in a function the walk is. */
typedef struct {
    medea_unit *unit;
    const char *function;
    const medea_jumps *jumps;
    medea_map *seen; /* libclang visits some expressions twice */
    bool has_probe;  /* the function does */
    bool is_in_loop;
    bool is_in_block; /* the statement is one of a list, so another may be put before it */
} medea_walk;

/** Gathers the probes and insertions of all functions outside system headers. */
void medea_walk_unit(medea_unit *unit);

void medea_walk_cursor(const medea_walk *walk, CXCursor cursor);
void medea_walk_children(const medea_walk *walk, CXCursor cursor);

#endif
