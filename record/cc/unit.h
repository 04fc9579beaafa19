/*
 * One preprocessed C file, and the probes and insertions that are gathered for it. Macros are
 * expanded by then, and line markers say where everything came from. Insertions add no lines.
 */
#ifndef MEDEA_CC_UNIT_H
#define MEDEA_CC_UNIT_H
#include "record/common/rules.h"
#include "record/common/source_probe.h"
#include "record/support/support.h"
#include <clang-c/Index.h>
#include <stdio.h>

#define MEDEA_NO_PROBE SIZE_MAX
#define MEDEA_NOWHERE SIZE_MAX

typedef struct {
    size_t offset, order;
    char *text;
} medea_insertion;

typedef struct {
    char *text;
    size_t size;
    medea_rules rules;
    bool wants_functions, wants_statements;
    CXIndex index;
    CXTranslationUnit parsed;
    CXFile file;
    medea_source_probe *probes; /* own their texts */
    medea_insertion *insertions;
    size_t probe_count, insertion_count;
    medea_map names;  /* how often each has been given */
    char **omissions; /* what was left alone, and why */
    size_t omission_count;
} medea_unit;

/** Parses `text`, which the first five members describe. `standard` is that of -std, or NULL. */
bool medea_unit_parse(medea_unit *unit, const char *standard);
void medea_unit_release(medea_unit *unit);

/** Returns the index of a new probe at `offset`, or MEDEA_NO_PROBE if the rules drop it. Loops and
 * branches give a keyword as their name, and get their place added. */
size_t medea_unit_add_probe(medea_unit *unit, medea_probe_kind kind, const char *name,
                            const char *function, size_t offset);

/** Insertions at one offset keep their order. */
MEDEA_FORMAT(3) void medea_unit_insert(medea_unit *unit, size_t offset, const char *format, ...);

MEDEA_FORMAT(3) void medea_unit_omit(medea_unit *unit, size_t offset, const char *format, ...);

/** The line in the user's file. */
unsigned medea_unit_line(const medea_unit *unit, size_t offset);
CXSourceLocation medea_unit_location(const medea_unit *unit, size_t offset);
size_t medea_offset_of(CXSourceLocation location);

/** Disposes of the string, and returns a copy to be freed. */
char *medea_take_string(CXString string);

#endif
