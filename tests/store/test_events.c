/* Random traces go in, and the same events, visits and sums come out. */
#include "base/sort.h"
#include "store/events.h"
#include "store/sketch.h"
#include "trace_builder.h"

enum { RANKS = 3, REGIONS = 5, DEEPEST = 6, MOST_EVENTS = 150000 };

typedef struct {
    uint32_t region;
    size_t depth;
    int64_t enter_ns, leave_ns;
} visit;

typedef struct {
    medea_event events[MOST_EVENTS + DEEPEST];
    visit visits[MOST_EVENTS]; /* in order of their leaves */
    size_t event_count, visit_count;
} script;

static script scripts[RANKS];

/* Of any magnitude up to `bits`. */
static uint64_t any_number(uint64_t *seed, unsigned bits)
{
    const unsigned width = 1 + (unsigned)(test_uniform(seed) * bits);
    return medea_mix((uint64_t)(test_uniform(seed) * 0x1p53)) >> (64 - width);
}

static medea_event any_other_event(uint64_t *seed)
{
    static const double values[] = {0, -7, 0.1, 1e300, -0x1p62, 0x1p63, INFINITY, 123456789012};
    const uint64_t request = test_uniform(seed) < 0.3 ? MEDEA_NO_REQUEST : any_number(seed, 64);
    const uint64_t bytes = test_uniform(seed) < 0.1 ? MEDEA_UNKNOWN_BYTES : any_number(seed, 40);
    const uint32_t peer = (uint32_t)(test_uniform(seed) * RANKS),
                   small = (uint32_t)any_number(seed, 32);
    const medea_event choices[] = {
        {.kind = MEDEA_EVENT_SEND, .peer = peer, .tag = small, .bytes = bytes, .request = request},
        {.kind = MEDEA_EVENT_SEND_COMPLETE, .request = request},
        {.kind = MEDEA_EVENT_RECEIVE_POST, .request = request},
        {.kind = MEDEA_EVENT_CANCEL, .request = request},
        {.kind = MEDEA_EVENT_COLLECTIVE,
         .operation = MEDEA_OPERATION_OTHER,
         .communicator = MEDEA_NONE,
         .peer = MEDEA_NONE,
         .bytes = bytes,
         .bytes_received = small,
         .request = MEDEA_NO_REQUEST},
        {.kind = MEDEA_EVENT_FORK, .team_size = small},
        {.kind = MEDEA_EVENT_JOIN},
        {.kind = MEDEA_EVENT_LOCK_RELEASE, .lock = small, .sequence = request},
        {.kind = MEDEA_EVENT_COUNTER, .value = values[small % MEDEA_COUNT(values)]},
        {.kind = MEDEA_EVENT_IO, .bytes = small, .bytes_received = bytes},
        {.kind = MEDEA_EVENT_ITERATION, .sequence = small}};
    return choices[(size_t)(test_uniform(seed) * 1e6) % MEDEA_COUNT(choices)];
}

static void write_script(script *self, size_t length, uint64_t *seed)
{
    visit open[DEEPEST];
    size_t depth = 0;
    self->event_count = self->visit_count = 0;
    for (int64_t now_ns = 0; self->event_count < length || depth > 0;
         now_ns += (int64_t)any_number(seed, 30)) {
        const double choice = self->event_count < length ? test_uniform(seed) : 1;
        medea_event event = any_other_event(seed);
        if (choice < 0.35 && depth < DEEPEST) {
            const uint32_t region = (uint32_t)(test_uniform(seed) * REGIONS);
            event = (medea_event){.kind = MEDEA_EVENT_ENTER, .region = region};
            open[depth] = (visit){region, depth, now_ns, 0};
            depth++;
        } else if (choice > 0.65 && depth > 0) {
            open[--depth].leave_ns = now_ns;
            self->visits[self->visit_count++] = open[depth];
            event = (medea_event){.kind = MEDEA_EVENT_LEAVE, .region = open[depth].region};
        }
        event.time_ns = now_ns;
        self->events[self->event_count++] = event;
    }
}

/* The locations take turns, with batches of any size. */
static test_trace *store_scripts(size_t length, uint64_t seed)
{
    test_trace *trace = trace_begin(NULL, "random", RANKS);
    for (int i = 0; i < REGIONS; i++)
        assert_int_equal(trace_region(trace, test_format("f%d", i)), i);
    medea_run_add_metric(trace->run, &(medea_metric){"heat", "", MEDEA_METRIC_LEVEL});
    size_t given[RANKS] = {0};
    for (size_t rank = 0; rank < RANKS; rank++)
        write_script(&scripts[rank], rank == 0 ? length : length / 10 + 1, &seed);
    for (bool more = true; more;) {
        more = false;
        for (uint32_t rank = 0; rank < RANKS; rank++) {
            const size_t wanted = any_number(&seed, 12);
            const size_t count = MEDEA_MIN(wanted, scripts[rank].event_count - given[rank]);
            assert_ok(trace->sink->events(trace->sink, rank, scripts[rank].events + given[rank],
                                          count, &test_error));
            more |= (given[rank] += count) < scripts[rank].event_count;
        }
    }
    trace_end(trace);
    return trace;
}

static void assert_same_event(const medea_event *got, const medea_event *want)
{
    const bool has_callpath = want->kind == MEDEA_EVENT_ENTER || want->kind == MEDEA_EVENT_LEAVE;
    assert_true(got->time_ns == want->time_ns && got->kind == want->kind);
    assert_true(got->operation == want->operation && got->region == want->region);
    assert_true((has_callpath || got->peer == want->peer) && got->tag == want->tag);
    assert_true(got->bytes == want->bytes && got->bytes_received == want->bytes_received);
    assert_true(got->request == want->request);
}

static void events_come_back_as_they_went_in(void **state)
{
    (void)state;
    static const size_t lengths[] = {1, 2, 15, 16, 17, 512, 513, 4000, MOST_EVENTS};
    for (size_t round = 0; round < MEDEA_COUNT(lengths); round++) {
        test_trace *trace = store_scripts(lengths[round], round + 1);
        for (uint32_t rank = 0; rank < RANKS; rank++) {
            medea_events *cursor;
            assert_ok(medea_events_open(trace->store, trace->run, rank, &cursor, &test_error));
            size_t seen = 0, count = 0;
            do {
                const medea_event *events;
                assert_ok(medea_events_next(cursor, &events, &count, &test_error));
                for (size_t i = 0; i < count; i++)
                    assert_same_event(&events[i], &scripts[rank].events[seen++]);
            } while (count > 0);
            assert_int_equal(seen, scripts[rank].event_count);
            medea_events_close(cursor);
        }
        if (lengths[round] == MOST_EVENTS) /* several chunks */
            assert_true(
                trace_number(trace, "SELECT max(sequence) FROM medea_blobs WHERE kind = 'events'") >
                1);
        trace_destroy(trace);
    }
}

/* The slow way: look at every visit that ended before this one. */
static int64_t exclusive_ns(const script *self, size_t at)
{
    const visit *outer = &self->visits[at];
    int64_t own_ns = outer->leave_ns - outer->enter_ns;
    for (size_t i = at; i-- > 0 && self->visits[i].depth > outer->depth;)
        if (self->visits[i].depth == outer->depth + 1)
            own_ns -= self->visits[i].leave_ns - self->visits[i].enter_ns;
    return own_ns;
}

static void visits_equal_a_plain_version(void **state)
{
    (void)state;
    test_trace *trace = store_scripts(5000, 77);
    medea_table *got;
    assert_ok(medea_store_execute(
        trace->store,
        "SELECT location, depth, enter, leave, exclusive, substr(region, 2) + 0 FROM visits", NULL,
        0, &got, &test_error));
    size_t row = 0;
    for (size_t rank = 0; rank < RANKS; rank++) {
        for (size_t i = 0; i < scripts[rank].visit_count; i++, row++) {
            const visit *at = &scripts[rank].visits[i];
            const double want[] = {(double)rank,
                                   (double)at->depth,
                                   (double)at->enter_ns / 1e9,
                                   (double)at->leave_ns / 1e9,
                                   (double)exclusive_ns(&scripts[rank], i) / 1e9,
                                   at->region};
            for (size_t column = 0; column < MEDEA_COUNT(want); column++)
                assert_near(medea_column_number(&got->columns[column], row), want[column], 0);
        }
    }
    assert_int_equal(got->row_count, row);
    medea_table_destroy(got);
    assert_near(
        trace_number(
            trace,
            "SELECT max(abs(v.own - p.exclusive) + abs(v.whole - p.inclusive)) FROM profile p JOIN "
            "(SELECT location, callpath_id, sum(exclusive) AS own, sum(duration) AS whole FROM "
            "visits "
            "GROUP BY 1, 2) v USING (location, callpath_id) WHERE metric = 'time'"),
        0, 1e-9);
    trace_destroy(trace);
}

/* A copy in an ordinary table is filtered by SQLite alone. */
static void conditions_that_narrow_a_scan_lose_no_row(void **state)
{
    (void)state;
    static const char *const conditions[] = {
        "location = 1",
        "location = 1.0",
        "location = 1.5",
        "location = '1'",
        "location = 'x'",
        "location = NULL",
        "location > 0",
        "location >= 0.5",
        "location < 2",
        "location <= -1",
        "location < 'a'",
        "location > 'a'",
        "location = 1e300",
        "location > 1e300",
        "location IN (0, 2, 9)",
        "location BETWEEN 1 AND 1e19",
        "location = 1 AND location = 2",
        "location = 0 OR region = 'f1'",
        "region = 'f2'",
        "region = 'F2' COLLATE NOCASE",
        "region IN ('f0', 'f3')",
        "region = 'none'",
        "region = 2",
        "run = 'random'",
        "run = 'other'",
        "run = 7",
        "run IN ('random', 'other') AND location = 2 AND region = 'f4'",
        "run = 'RANDOM' COLLATE NOCASE"};
    test_trace *trace = store_scripts(600, 5);
    assert_ok(medea_store_execute(trace->store, "CREATE TEMP TABLE copy AS SELECT * FROM visits",
                                  NULL, 0, NULL, &test_error));
    for (size_t i = 0; i < MEDEA_COUNT(conditions); i++) {
        const double got = trace_number(
            trace, test_format("SELECT total(1 + enter) FROM visits WHERE %s", conditions[i]));
        const double want = trace_number(
            trace, test_format("SELECT total(1 + enter) FROM copy WHERE %s", conditions[i]));
        if (!(fabs(got - want) <= 1e-12 * want))
            fail_now("%s gives %g, expected %g", conditions[i], got, want);
    }
    trace_destroy(trace);
}

static void sketches_give_quantiles_within_their_bound(void **state)
{
    (void)state;
    test_trace *trace = store_scripts(20000, 9);
    medea_sketches stored;
    assert_ok(medea_sketches_load(trace->store, trace->run, &stored, &test_error));
    medea_sketch times = {0}, sizes = {0};
    for (size_t path = 0; path < stored.count; path++)
        assert_true(medea_sketch_merge(&sizes, &stored.message_bytes[path]) &&
                    (trace->run->callpaths[path].region != 2 ||
                     medea_sketch_merge(&times, &stored.visit_ns[path])));
    static double exact[MOST_EVENTS];
    size_t count = 0;
    for (size_t rank = 0; rank < RANKS; rank++)
        for (size_t i = 0; i < scripts[rank].visit_count; i++)
            if (scripts[rank].visits[i].region == 2)
                exact[count++] =
                    (double)(scripts[rank].visits[i].leave_ns - scripts[rank].visits[i].enter_ns);
    medea_sort(exact, count);
    assert_int_equal(medea_sketch_count(&times), count);
    for (size_t i = 0; i < count; i += 7)
        assert_close(medea_sketch_quantile(&times, ((double)i + 0.5) / (double)count), exact[i],
                     0.016);
    assert_true(medea_sketch_count(&sizes) > 100);
    medea_sketch_release(&times);
    medea_sketch_release(&sizes);
    medea_sketches_release(&stored);
    trace_destroy(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_back_as_they_went_in),
        cmocka_unit_test(visits_equal_a_plain_version),
        cmocka_unit_test(conditions_that_narrow_a_scan_lose_no_row),
        cmocka_unit_test(sketches_give_quantiles_within_their_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
