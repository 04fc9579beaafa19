/* Plain sums over the events that a trace importer gave to a memory sink. */
#ifndef MEDEA_TESTS_TRACE_TOTALS_H
#define MEDEA_TESTS_TRACE_TOTALS_H
#include "memory_sink.h"

typedef struct {
    int64_t visits, inclusive_ns, exclusive_ns;
} region_totals;

/** Over all locations; NULL stands for every region. A leave closes the innermost visit, and one
 * still open at the end is not counted. */
region_totals totals_of(const memory_run *kept, const char *region);

/** How many events are of a kind, and the sum of their `bytes`. */
size_t event_count(const memory_run *kept, medea_event_kind kind);
uint64_t event_bytes(const memory_run *kept, medea_event_kind kind);

/** A location's event of a kind, counted from 0; it must exist. */
const medea_event *event_at(const memory_run *kept, size_t location, medea_event_kind kind,
                            size_t index);

/** A location's visits in short, with times in `unit_ns`: "main@0 f@2 /3 /9". */
const char *visits_text(const memory_run *kept, size_t location, int64_t unit_ns);

/** The location or region of that name, which must exist. */
size_t location_named(const memory_run *kept, const char *name);
const medea_region *region_named(const memory_run *kept, const char *name);

/** Fails unless time never goes back, and every visit is left, innermost first. */
void assert_well_formed(const memory_run *kept);

#endif
