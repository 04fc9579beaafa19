/* Each quick way through a trace gives what the plain way does. */
#include "call_builder.h"
#include "random_program.h"
#include "store/varint.h"
#include "trace/inquiry.h"
#include "trace/sql/tables.h"
#include <omp.h>
#include <stdlib.h>

static void varints_are_the_same_without_branches(void **state)
{
    (void)state;
    enum { COUNT = 5000 };
    uint64_t values[COUNT];
    static uint8_t bytes[2][(COUNT + 1) * MEDEA_VARINT_MAX_BYTES];
    medea_bytes plain = {.data = bytes[0]}, quick = {.data = bytes[1]};
    for (uint64_t i = 0; i < COUNT; i++) {
        const uint64_t power = UINT64_C(1) << i / 2 % 64;
        values[i] = i < 128 ? power - i % 2 : medea_mix(i) >> medea_mix(~i) % 64;
        medea_varint_put(&plain, values[i]);
        medea_varint_put_any(&quick, values[i]);
    }
    assert_int_equal(quick.size, plain.size);
    assert_memory_equal(quick.data, plain.data, plain.size);
    const uint8_t *at = plain.data, *any_at = plain.data;
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(medea_varint_take(&at), values[i]);
        assert_int_equal(medea_varint_take_any(&any_at), values[i]);
    }
    assert_ptr_equal(any_at, plain.data + plain.size);
}

static void a_piece_is_found_from_any_guess(void **state)
{
    (void)state;
    enum { COUNT = 1000 };
    int64_t starts_ns[COUNT + 1] = {0};
    medea_lane lane = {0};
    for (uint64_t i = 0; i < COUNT; i++) { /* some pieces last for several eras */
        medea_lane_add(&lane, starts_ns[i], 0, 0);
        starts_ns[i + 1] = starts_ns[i] + 1 + (int64_t)(medea_mix(i) >> (29 + medea_mix(~i) % 35));
    }
    assert_true(medea_lane_close(&lane, starts_ns[COUNT]));
    for (uint64_t i = 0; i < COUNT; i++) {
        assert_int_equal(medea_lane_start(&lane, i), starts_ns[i]);
        assert_int_equal(medea_lane_find_near(&lane, starts_ns[i], medea_mix(i) % COUNT), i);
        assert_int_equal(medea_lane_find_near(&lane, starts_ns[i + 1] - 1, medea_mix(~i) % COUNT),
                         i);
    }
    assert_int_equal(medea_lane_find_near(&lane, -1, COUNT - 1), 0);
    assert_int_equal(medea_lane_find_near(&lane, INT64_MAX, 0), COUNT - 1);
    medea_lane_release(&lane);
}

/* Returns the number of waits. */
static size_t compare_with_sql(const medea_inquiry *inquiry, const char *query, uint32_t kind)
{
    const medea_run *run = inquiry->run;
    medea_matches *lists = calloc(run->location_count, sizeof *lists);
    medea_rows *rows = NULL;
    assert_ok(medea_run_query(inquiry->store, run, query, &rows, &test_error));
    assert_ok(medea_matches_read(rows, run, MEDEA_NONE, lists, &test_error));
    medea_rows_close(rows);
    size_t count = 0;
    for (uint32_t i = 0; i < run->location_count; i++) {
        medea_matches quick = {0};
        medea_edges scratch = {0};
        assert_true(medea_matches_of_edges(inquiry->blocks, i, kind, &scratch, &quick));
        medea_matches_settle(&quick);
        medea_matches_settle(&lists[i]);
        assert_int_equal(quick.count, lists[i].count);
        assert_memory_equal(quick.items, lists[i].items, quick.count * sizeof *quick.items);
        count += quick.count;
        free(scratch.items);
        free(quick.items);
        free(lists[i].items);
    }
    free(lists);
    return count;
}

static void plain_patterns_find_what_their_queries_do(void **state)
{
    (void)state;
    size_t count = 0;
    for (uint32_t seed = 1; seed <= 4; seed++) {
        test_trace *trace = trace_begin(NULL, "run", 3 * seed);
        play_random_program(trace, seed, seed % 2);
        const medea_run *run = trace_end(trace);
        medea_inquiry inquiry = {trace->store, run, .rules = NULL};
        assert_ok(medea_inquire(&inquiry, MEDEA_PART_CATALOGUE, &test_error));
        for (size_t i = 0; i < inquiry.catalogue.count; i++) {
            const char *query = inquiry.catalogue.patterns[i].query;
            const uint32_t kind = medea_matches_plain_kind(query);
            count += kind == MEDEA_NONE ? 0 : compare_with_sql(&inquiry, query, kind);
            assert_int_equal(medea_matches_plain_kind(test_format("%s AND enter > 1", query)),
                             MEDEA_NONE);
        }
        medea_inquiry_release(&inquiry);
        trace_destroy(trace);
    }
    assert_true(count > 100);
}

/* Rank 0 is 1 s late in each step, and the other two wait for it in a chain. There are more waits
 * than one batch holds, and both of a step end at the same instant. */
static void delays_cost_the_same_in_threads(void **state)
{
    (void)state;
    enum { STEPS = 9001 };
    test_trace *trace = trace_begin(NULL, "run", 3);
    for (int step = 0; step < STEPS; step++) {
        const double start = step, end = step + 1;
        trace_visit(trace, 0, start, end, "work");
        trace_send(trace, 0, end, end, 1, 0, 8);
        trace_receive(trace, 1, start, end, 0, 0, 8);
        trace_send(trace, 1, end, end, 2, 0, 8);
        trace_receive(trace, 2, start, end, 1, 0, 8);
    }
    const medea_run *run = trace_end(trace);
    for (int threads = 1; threads <= 3; threads += 2) {
        omp_set_num_threads(threads);
        medea_inquiry inquiry = {trace->store, run, .rules = NULL};
        assert_ok(medea_inquire(&inquiry, MEDEA_PART_COSTS, &test_error));
        assert_int_equal(inquiry.costs.count, 1);
        assert_int_equal(inquiry.costs.items->location, 0);
        assert_close(inquiry.costs.items->direct_ns, STEPS * 1e9, 1e-12);
        assert_close(inquiry.costs.items->indirect_ns, STEPS * 1e9, 1e-12);
        medea_inquiry_release(&inquiry);
    }
    trace_destroy(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(varints_are_the_same_without_branches),
                                       cmocka_unit_test(a_piece_is_found_from_any_guess),
                                       cmocka_unit_test(plain_patterns_find_what_their_queries_do),
                                       cmocka_unit_test(delays_cost_the_same_in_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
