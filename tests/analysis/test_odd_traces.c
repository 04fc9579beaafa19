/* Traces of random events, which no program could write, still give sane results. */
#include "analysis/check/check.h"
#include "analysis/waits/waits.h"
#include "call_builder.h"

enum { RANKS = 3, LOCATIONS = 5, COMMUNICATORS = 5, EVENTS = 150, SEEDS = 60 };

static uint32_t below(uint64_t *seed, size_t limit)
{
    return (uint32_t)(test_uniform(seed) * (double)limit);
}

static uint32_t below_or_none(uint64_t *seed, size_t limit)
{
    return below(seed, 12) == 0 ? MEDEA_NONE : below(seed, limit);
}

static medea_event random_event(test_trace *trace, uint64_t *seed)
{
    static const char *const regions[] = {
        "work",         "MPI_Recv",       "MPI_Waitall",   "MPI_Test",       "MPI_Scan",
        "MPI_Finalize", "!$omp parallel", "!$omp barrier", "!$omp critical", "omp_set_lock"};
    const uint32_t kind = below(seed, MEDEA_EVENT_LOCK_RELEASE + 9);
    if (kind <= MEDEA_EVENT_LEAVE || kind > MEDEA_EVENT_LOCK_RELEASE)
        return kind % 2 ? (medea_event){.kind = MEDEA_EVENT_LEAVE, .region = MEDEA_NONE}
                        : (medea_event){.region = trace_region(
                                            trace, regions[below(seed, MEDEA_COUNT(regions))])};
    medea_event event = {.kind = (uint8_t)kind};
    event.operation =
        below(seed, 2) ? MEDEA_OPERATION_SCAN : (uint8_t)below(seed, MEDEA_OPERATION_COUNT);
    event.communicator = below_or_none(seed, below(seed, 2) ? 1 : COMMUNICATORS);
    event.peer = below_or_none(seed, RANKS);
    event.bytes = below(seed, 3);
    event.bytes_received = below(seed, 3);
    event.request = below(seed, 2) ? MEDEA_NO_REQUEST : below(seed, 3);
    return event;
}

static test_trace *random_trace(uint64_t seed)
{
    test_trace *trace = trace_begin(NULL, "odd", RANKS);
    const uint32_t team[] = {0, trace_thread(trace, 0), trace_thread(trace, 0)};
    add_group(trace, MEDEA_COMMUNICATOR_PROCESSES, (uint32_t[]){2, 0}, 2);
    add_group(trace, MEDEA_COMMUNICATOR_SELF, NULL, 0);
    add_group(trace, MEDEA_COMMUNICATOR_TEAM, team, 3);
    add_group(trace, MEDEA_COMMUNICATOR_TEAM, team, 2);
    for (uint32_t location = 0; location < LOCATIONS; location++) {
        double time = below(&seed, 20);
        for (uint32_t left = below(&seed, 8) == 0 ? 0 : EVENTS; left > 0; left--) {
            time += below(&seed, 3);
            trace_event(trace, location, time, random_event(trace, &seed));
        }
    }
    trace_end(trace);
    return trace;
}

static void no_location_waits_for_longer_than_it_runs(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        test_trace *trace = random_trace(seed);
        medea_result result = {.wants_figures = true};
        medea_inquiry inquiry = {.store = trace->store, .run = trace->run};
        assert_ok(medea_check(&inquiry, &result, &test_error));
        assert_ok(medea_waits(&inquiry, &result, &test_error));
        medea_inquiry_release(&inquiry);
        assert_ok(medea_result_check(&result, &test_error));
        assert_near(
            trace_number(
                trace, "SELECT count(*) FROM waits w WHERE loss = 'waiting' AND (seconds <= 0 OR "
                       "seconds > 1e-6 + "
                       "(WITH v AS MATERIALIZED (SELECT * FROM visits WHERE location = w.location) "
                       "SELECT total(duration) FROM v WHERE callpath_id = w.callpath_id))"),
            0, 0);
        medea_wait_totals saved;
        assert_ok(medea_wait_totals_load(trace->store, trace->run, &saved, &test_error));
        assert_near((double)saved.cells->row_count,
                    trace_number(trace, "SELECT count(*) FROM waits"), 0);
        medea_wait_totals_release(&saved);
        medea_result_release(&result);
        trace_destroy(trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_location_waits_for_longer_than_it_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
