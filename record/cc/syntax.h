/* Where statements really begin and end. libclang leaves out semicolons, and never sees pragmas. */
#ifndef MEDEA_CC_SYNTAX_H
#define MEDEA_CC_SYNTAX_H
#include "record/cc/unit.h"

size_t medea_start_of(CXCursor cursor);
size_t medea_end_of(CXCursor cursor);

/** Null cursors if there is no child. */
CXCursor medea_first_child(CXCursor cursor);
CXCursor medea_last_child(CXCursor cursor);

bool medea_is_loop(CXCursor cursor);

/** The offset just after the last code before `offset`, passing blanks and directives. */
size_t medea_code_before(const medea_unit *unit, size_t offset);

/** The offset of the first code from `offset` on. */
size_t medea_code_from(const medea_unit *unit, size_t offset);

/** The offset just after the statement's semicolon or brace, or MEDEA_NOWHERE if it is in doubt. */
size_t medea_statement_end(const medea_unit *unit, CXCursor statement);

/** What the pragmas before a statement or function mean for its probes. */
typedef struct {
    size_t start;          /* of those that must stay next to their loop, or MEDEA_NOWHERE */
    size_t clauses_end;    /* of an OpenMP loop's directive, or MEDEA_NOWHERE */
    unsigned nested_loops; /* that the directive takes for one */
    bool needs_reduction;  /* its threads would share a counter that is declared outside */
    bool is_vector;        /* its body must stay free of calls */
    bool is_opaque;        /* the statement has a fixed form, or may change its thread */
    const char *obstacle;  /* why no probe can be put round it, or NULL */
} medea_pragmas;

medea_pragmas medea_pragmas_before(const medea_unit *unit, size_t offset);

/** Whether any code of the unit is meant for an accelerator. */
bool medea_pragmas_offload(const medea_unit *unit, size_t *offset);

#endif
