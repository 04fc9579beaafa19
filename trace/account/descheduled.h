/* The time in which a thread was ready and had no core. A recording reads it now and then, as a
 * counter, and always after such a stretch. */
#ifndef MEDEA_TRACE_ACCOUNT_DESCHEDULED_H
#define MEDEA_TRACE_ACCOUNT_DESCHEDULED_H
#include "store/store.h"
#include "store/window.h"

/** Starts as {0}. */
typedef struct {
    struct {
        int64_t time_ns;
        double total_ns;
    } * readings;
    size_t count, capacity;
} medea_descheduling;

/** The run's counter, or MEDEA_NONE. */
uint32_t medea_descheduled_metric(const medea_run *run);

/** Adds a reading of that counter. False if memory runs out. */
bool medea_descheduling_add(medea_descheduling *all, const medea_event *reading);

/** What lies in `span`, taking it as even between two readings. */
double medea_descheduled_ns(const medea_descheduling *all, medea_span span);

/** A profile knows only each thread's whole life. Gives `location` and `descheduled`, in rows. */
MEDEA_MUST_USE medea_status medea_descheduled_totals(medea_store *store, const medea_run *run,
                                                     medea_table **out, medea_error *err);

#endif
