/* What one pattern's query finds at one location, reduced to the longest wait of each call. */
#ifndef MEDEA_TRACE_PATTERNS_MATCHES_H
#define MEDEA_TRACE_PATTERNS_MATCHES_H
#include "base/rows.h"
#include "trace/match/blocks.h"

/** A call is known by its enter and its call path. */
typedef struct {
    int64_t enter_ns, start_ns, severity_ns, cause_ns;
    uint32_t callpath, cause_location;
} medea_pattern_match;

typedef struct {
    medea_pattern_match *items;
    size_t count, capacity;
} medea_matches;

/**
 * Reads a pattern's rows into lists[location of the row], or if `location` is not MEDEA_NONE, all
 * into `*lists`. A wait is cut to its call.
 *
 * @retval MEDEA_ERR_DATA a column is missing, or holds what it cannot
 */
MEDEA_MUST_USE medea_status medea_matches_read(medea_rows *rows, const medea_run *run,
                                               uint32_t location, medea_matches *lists,
                                               medea_error *err);

/** Most patterns differ only in a kind of edge. That kind, if `query` is of their form; else
 * MEDEA_NONE. */
uint32_t medea_matches_plain_kind(const char *query);

/** What such a query gives for a location, in a third of SQLite's time. False if memory runs out.
 */
bool medea_matches_of_edges(const medea_blocks *blocks, uint32_t location, uint32_t kind,
                            medea_edges *scratch, medea_matches *list);

/** Orders by call, and keeps each call's longest. The three below need that order. */
void medea_matches_settle(medea_matches *matches);

/** Keeps those of calls that `parent` has, cut to its severity; or those that `other` has not. */
void medea_matches_within(medea_matches *matches, const medea_matches *parent);
void medea_matches_without(medea_matches *matches, const medea_matches *other);

/** Of a call that both have, keeps only the longer wait; that of `first` if they are equal. */
void medea_matches_contest(medea_matches *first, medea_matches *second);

#endif
