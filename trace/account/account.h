/* The account: each location's time, divided without remainder into useful, waiting, transfer,
 * overhead, idle and unknown. Times are whole nanoseconds in doubles, so that sums are exact. */
#ifndef MEDEA_TRACE_ACCOUNT_ACCOUNT_H
#define MEDEA_TRACE_ACCOUNT_ACCOUNT_H
#include "trace/account/pieces.h"

typedef struct {
    double ns[MEDEA_TIME_KIND_COUNT];
} medea_times;

static inline double medea_times_sum_ns(const medea_times *times)
{
    double sum_ns = 0;
    for (size_t kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
        sum_ns += times->ns[kind];
    return sum_ns;
}

/** The moments that bound the account. Each is a least value, so that several combine alike. */
typedef struct {
    int64_t initialised_ns;              /* the first end of MPI_Init, or INT64_MAX */
    int64_t minus_finalising_ns;         /* the last start of MPI_Finalize, negated; or above 0 */
    int64_t cut_ns;                      /* where the first location is cut off, or the run's end */
    int64_t waiting_ns, minus_waited_ns; /* the first wait's start, and the last's end, negated */
} medea_landmarks;

medea_landmarks medea_landmarks_find(const medea_pieces *pieces);

typedef struct {
    bool counts;       /* it is a thread with something recorded */
    medea_times times; /* over the account's span */
    bool knows_descheduled;
    double descheduled_ns; /* which cuts across those */

    /* Over the span of the efficiency factors. */
    double length_ns, use_ns[MEDEA_USE_NONE], paused_ns;
} medea_location_account;

typedef struct {
    /* The factors cover the time from MPI_Init to MPI_Finalize, or until a location is cut off. The
     * account covers the same, and further if a wait lies outside. Both keep to the window. */
    medea_span factor_span, span;
    bool from_init, to_finalize, is_cut;

    medea_location_account *locations;
    medea_times *places; /* by place, over the locations */
    medea_pool pool;
} medea_account;

/** Adds up marked pieces. False if memory runs out; release `*out` even then. */
bool medea_account_of_pieces(const medea_pieces *pieces, const medea_landmarks *landmarks,
                             medea_account *out);

/** A profile has no clock and shows no partners: the run is taken to last as long as its longest
 * location, and calls that can block are unknown. Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_account_of_profile(medea_store *store, const medea_places *places,
                                                     medea_account *out, medea_error *err);
void medea_account_release(medea_account *account);

/** Over all of `run`'s locations. */
medea_times medea_account_total(const medea_account *account, const medea_run *run);

/** The unknown time that is in calls, and not paused or lost. */
double medea_account_blind_ns(const medea_account *account, const medea_places *places);

/** A lane's times between two moments, such as those of an iteration. `*guess` is a piece near
 * them, or 0, and becomes their last. */
medea_times medea_lane_times(const medea_lane *lane, medea_span span, size_t *guess);

#endif
