/* Events and profiles through the sink, and back out through SQL. */
#include "store/sketch.h"
#include "trace_builder.h"

#define assert_query(trace, sql, want) assert_string_equal(store_text((trace)->store, sql), want)

static void visits_and_profile_have_the_known_answer(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "known", 2);
    trace_script(trace, 1, "102 +main 103 +solve 104 +solve 106 - 107 - 110 -");
    trace_enter(trace, 0, 100, "main");
    trace_send(trace, 0, 101, 103, 1, 7, 4096);
    trace_leave(trace, 0, 108);
    trace_end(trace);
    assert_query(trace, "SELECT name || kind || events || ' ' || seconds FROM runs",
                 "knowntrace11 10.0");
    assert_query(trace,
                 "SELECT group_concat(printf('%d %s %g %g %g', location, callpath, enter, "
                 "duration, exclusive), '; ') FROM visits",
                 "0 main/MPI_Send 1 2 2; 0 main 0 8 6; 1 main/solve/solve 4 2 2; "
                 "1 main/solve 3 4 2; 1 main 2 8 4");
    assert_query(trace,
                 "SELECT group_concat(printf('%s %g %g', metric, inclusive, exclusive), '; ') "
                 "FROM profile WHERE location = 0 AND region = 'main' AND iteration IS NULL",
                 "time 8 6; visits 2 1; messages_sent 1 0; bytes_sent 4096 0");
    trace_destroy(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(visits_and_profile_have_the_known_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
