/* What the report's timeline and call tree keep of runs that are too large for them. */
#include "analysis/calls/merged_tree.h"
#include "analysis/timeline/excerpt.h"
#include "base/sort.h"
#include "trace_builder.h"

static void the_longest_are_those_that_sorting_finds(void **state)
{
    (void)state;
    enum { COUNT = 300 };
    uint64_t seed = 1;
    for (size_t most = 0; most < COUNT + 50; most += 1 + most / 2) {
        medea_longest longest = {.most = most};
        double lengths[COUNT], expected = 0, kept = 0;
        for (uint32_t i = 0; i < COUNT; i++) {
            const int64_t start = (int64_t)(1000 * test_uniform(&seed));
            lengths[i] = floor(100 * test_uniform(&seed));
            medea_longest_offer(&longest,
                                (medea_interval){{start, start + (int64_t)lengths[i]}, i, 0});
        }
        medea_longest_finish(&longest, NULL);
        medea_sort(lengths, COUNT);
        assert_int_equal(longest.count, MEDEA_MIN(most, COUNT));
        for (size_t i = 0; i < longest.count; i++) {
            assert_true(i == 0 ||
                        longest.items[i - 1].span.start_ns <= longest.items[i].span.start_ns);
            kept += (double)(longest.items[i].span.end_ns - longest.items[i].span.start_ns);
            expected += lengths[COUNT - 1 - i];
        }
        assert_close(kept, expected, 0);
        free(longest.items);
    }
}

enum { RANKS = 4200, STEPS = 14, LATE_RANK = 1235, LATE_STEP = 9 };

/* Steps of 1 s. The late rank works 0.9 s in one of them, and all work 0.5 s otherwise. */
static void many_ranks_keep_the_worst_wait_and_their_shares(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "many", RANKS);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        for (int step = 0; step < STEPS; step++) {
            const double work = rank == LATE_RANK && step == LATE_STEP ? 0.9 : 0.5;
            for (int part = 0; part < 3; part++)
                trace_visit(trace, rank, step + work * part / 3, step + work * (part + 0.5) / 3,
                            "work");
            trace_collective(trace, rank, step + work, step + 1, MEDEA_OPERATION_BARRIER, 0);
        }
    }
    medea_inquiry inquiry = {.store = trace->store, .run = trace_end(trace)};
    medea_excerpt excerpt;
    assert_ok(medea_inquire(&inquiry, MEDEA_PART_BLOCKS | MEDEA_PART_PATH, &test_error));
    assert_ok(medea_excerpt_make(&inquiry, &excerpt, &test_error));
    assert_in_range(excerpt.row_count, RANKS / 2, RANKS / 2 + 20);
    assert_int_not_equal(excerpt.row_of[LATE_RANK], MEDEA_NONE);
    assert_true(medea_excerpt_details(&excerpt, (medea_span){9700000000, 9700000000}));
    assert_true(excerpt.stretches[0].end_ns - excerpt.stretches[0].start_ns < 14000000000);

    const medea_excerpt_row *row = &excerpt.rows[excerpt.row_of[0]];
    double waiting = 0;
    for (size_t bin = 0; bin < excerpt.bin_count; bin++)
        waiting += row->shares[bin * MEDEA_TIME_KIND_COUNT + MEDEA_TIME_WAITING];
    assert_close(waiting / MEDEA_WHOLE_SHARE / (double)excerpt.bin_count * STEPS, 0.4, 0.01);
    assert_int_equal(row->waits.count, 1);
    assert_int_equal(row->waits.items[0].span.end_ns, 9900000000);
    medea_excerpt_release(&excerpt);
    medea_inquiry_release(&inquiry);
    trace_destroy(trace);
}

static void a_pruned_tree_keeps_each_callers_total(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "wide", 1);
    trace_enter(trace, 0, 0, "main");
    for (int i = 0; i < 100; i++) {
        trace_enter(trace, 0, i, test_format("f%d", i));
        trace_visit(trace, 0, i, i + (i + 1) / 200.0, "leaf");
        trace_leave(trace, 0, i + (i + 1) / 100.0);
    }
    trace_leave(trace, 0, 100);
    const medea_stored_run stored = {trace->store, trace_end(trace), .kind = "trace"};
    medea_merged_tree tree = {&(medea_call_side){"wide", &stored, 1}, 1, .metric = "time"};
    assert_ok(medea_merged_tree_load(&tree, 11, &test_error));
    assert_int_equal(tree.paths->callpath_count, 1 + 10 + 11);
    double totals[22] = {0};
    for (size_t i = MEDEA_COUNT(totals); i-- > 0;) {
        const medea_callpath *path = &tree.paths->callpaths[i];
        totals[i] += tree.amounts[i].self;
        if (path->parent != MEDEA_NONE)
            totals[path->parent] += totals[i];
        const char *name = tree.paths->regions[path->region].name;
        if (name[0] == 'f')
            assert_close(totals[i], (strtod(name + 1, NULL) + 1) / 100, 1e-6);
    }
    assert_close(totals[0], 100, 1e-9);
    medea_merged_tree_release(&tree);
    trace_destroy(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_are_those_that_sorting_finds),
        cmocka_unit_test(many_ranks_keep_the_worst_wait_and_their_shares),
        cmocka_unit_test(a_pruned_tree_keeps_each_callers_total)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
