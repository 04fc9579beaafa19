/* Folded stacks, perf script, TAU and Extra-P. */
#include "profile_checks.h"

static void folded_stacks_add_up(void **state)
{
    (void)state;
    import_anew(
        scratch_file("a.txt", "main;f(int, int) 3\nmain 1\nmain;g;g 2\nmain;f(int, int) 4.5\n"));
    assert_near(profile_sum("exclusive", "main/f(int, int)", "samples"), 7.5, 0);
    assert_near(profile_sum("inclusive", "main", "samples"), 10.5, 0);
    import_anew(scratch_file("b.txt", "# metric: time (ms)\nmain 1500\n"));
    assert_near(profile_sum("inclusive", "main", "time"), 1.5, 0);
    assert_contains(import_anew(scratch_file("c.txt", "a;b 1\na;c 2\na;")), "cut off");
    scratch_file("d.txt", "a;b 1\na;c\na;d 2\na;e 2\n");
    assert_refused(1, "line 2", "import d.txt");
    scratch_file("e.txt", "a;b 1 2\na;c 3 4\n");
    assert_refused(1, "two counts", "import e.txt");
}

#define STACK                                                                                      \
    "\t 4011 std::vector<int>::at(long) const+0x1f (/bin/a (deleted))\n\t 40 [unknown] "           \
    "(/lib/libc.so)\n\t 4a main (/bin/a)\n"
#define LEAF "main/[libc.so]/std::vector<int>::at(long) const"

static void perf_headers_have_any_fields(void **state)
{
    (void)state;
    const char *const headers[] = {
        "V8 Worker 2 7/8 [001] 5.5: 2000000 cpu-clock:u: ", "dd 8 5.5:   2000000 task-clock: ",
        "a 8 [001] U 5.5: 2000000 cpu-clock:", "a 7/8 2000000 cpu-clock:",
        " 5.5: 2000000 cpu-clock:"};
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        const char *text = test_format("%s\n" STACK "\n%s\n" STACK "\n", headers[i], headers[i]);
        assert_string_equal(import_anew(scratch_file("a.txt", text)), "");
        assert_near(profile_sum("exclusive", LEAF, "time"), 0.004, 1e-15);
        assert_near(profile_sum("inclusive", "main", "samples"), 2, 0);
    }
}

static void perf_events_are_kept_apart(void **state)
{
    (void)state;
    import_anew(scratch_file("a.txt", "     cc1 7 1.0: 100 cycles:  4a f+0x1 (/a)\n"
                                      "     cc1 8 1.1:  30 instructions:  4a f (/a)\n"
                                      "     cc1 7 1.2: PERF_RECORD_EXIT(7:7):(1:1)\n"
                                      "     cc1 8 1.3: 200 cycles:  4b f+0x2 (/a)\n"));
    assert_near(profile_sum("exclusive", "f", "cycles"), 300, 0);
    assert_near(profile_sum("exclusive", "f", "instructions samples"), 1, 0);
    assert_near(sql_number("SELECT count(*) FROM locations"), 2, 0);
}

static void a_cut_sample_is_dropped(void **state)
{
    (void)state;
    assert_contains(
        import_anew(scratch_file("a.txt", "a 8 5.5: cycles:\n" STACK
                                          "\na 8 5.6: cycles:\n\t 4a f (/a)\n\t 4b ma")),
        "cut off");
    assert_near(sql_number("SELECT sum(exclusive) FROM profile"), 1, 0);
    scratch_file("b.txt", "a 8 5.5: cycles:\n" STACK "\nsome words\n\n");
    assert_refused(1, "line 6", "import b.txt");
}

/* FlameGraph's folding lacks the last sample, which no blank line follows. */
static void perf_agrees_with_flamegraph(void **state)
{
    (void)state;
    import_anew(shared_path("public/perf/script-iperf-pidtid.txt"));
    shell_ok("medea import %s --run folded", shared_path("public/perf/script-iperf-pidtid.folded"));
    assert_near(
        sql_number(
            "SELECT sum(abs(d)) FROM (SELECT sum(iif(run = 'folded', -exclusive, exclusive)) d "
            "FROM profile GROUP BY replace(region, '_[k]', ''))"),
        1, 0);
}

static void write_tau(const char *name, const char *metric, const char *timers)
{
    scratch_file(
        name, test_format(
                  "1 templated_functions_MULTI_%s\n# Name Calls Subrs Excl Incl ProfileCalls #\n%s"
                  "0 aggregates\n1 userevents\n# eventname numevents max min mean sumsqr\n"
                  "\"Message size sent to all nodes\" 4 8 2 5 100\n",
                  metric, timers));
}

#define TOTALS                                                                                     \
    "\"main [{a.c} {3,1}-{9,1}]\" 1 2 1E+06 1E+07 0 GROUP=\"U\" \n\"f\" 1 1 2000000 5000000 0 "    \
    "GROUP=\"U\"\n"                                                                                \
    "\"MPI_Send()  \" 3 0 7000000 7000000 0 GROUP=\"MPI\"\n"
#define FROM_MAIN                                                                                  \
    "\"main [{a.c} {3,1}-{9,1}] => f\" 1 1 2000000 5000000 0 GROUP=\"TAU_CALLPATH\"\n"             \
    "\"main [{a.c} {3,1}-{9,1}] => MPI_Send()  \" 2 0 4000000 4000000 0 GROUP=\"TAU_CALLPATH\"\n"

static void tau_totals_hold_at_any_path_depth(void **state)
{
    (void)state;
    const char *const forms[] = {
        TOTALS, TOTALS FROM_MAIN "\"f => MPI_Send()  \" 1 0 3000000 3000000 0\n",
        TOTALS FROM_MAIN
        "\"main [{a.c} {3,1}-{9,1}] => f => MPI_Send()  \" 1 0 3000000 3000000 0\n"};
    shell_ok("mkdir flat");
    for (size_t i = 0; i < 3; i++) {
        write_tau("flat/profile.0.0.0", "TIME", forms[i]);
        assert_int_equal(strstr(import_anew("flat"), "TAU_CALLPATH_DEPTH") != NULL, i == 1);
        assert_string_equal(
            sql_text("SELECT group_concat(x, ' ') FROM (SELECT printf('%s=%g/%g', region, "
                     "sum(inclusive), "
                     "sum(exclusive)) x FROM profile WHERE metric = 'time' GROUP BY region)"),
            "MPI_Send()=7/7 f=5/2 main=10/1");
    }
    assert_near(profile_sum("exclusive", "main/f/MPI_Send()", "time"), 3, 0);
}

static void tau_metrics_share_their_counts(void **state)
{
    (void)state;
    shell_ok("mkdir -p multi/MULTI__TIME multi/MULTI__PAPI_FP_OPS");
    for (int thread = 0; thread < 2; thread++) {
        write_tau(test_format("multi/MULTI__TIME/profile.0.0.%d", thread), "TIME", TOTALS);
        write_tau(test_format("multi/MULTI__PAPI_FP_OPS/profile.0.0.%d", thread), "PAPI_FP_OPS",
                  TOTALS);
    }
    assert_string_equal(import_anew("multi"), "");
    assert_near(profile_sum("exclusive", "main/MPI_Send()", "visits"), 6, 0);
    assert_near(profile_sum("exclusive", "main/f", "PAPI_FP_OPS"), 4e6, 0);
    assert_near(profile_sum("inclusive", "main", "bytes_sent"), 40, 0);
    assert_string_equal(sql_text("SELECT paradigm FROM regions WHERE region LIKE 'MPI%'"), "mpi");
}

static void all_forms_of_extrap_agree(void **state)
{
    (void)state;
    const char *const forms[] = {
        "# by hand\nPARAMETER p n\nPOINTS ((2) (10)) ( 4 10 )\nREGION a->b\nMETRIC time\nDATA 1 "
        "2\nDATA 3\n",
        "{\"params\":{\"p\":2,\"n\":10},\"callpath\":\"a->b\",\"metric\":\"time\",\"value\":[1,2]}"
        "\n\n"
        "{\"value\":3,\"metric\":\"time\",\"params\":{\"n\":10,\"p\":4},\"callpath\":\"a->b\"}\n",
        "{\"parameters\":{\"p\":2,\"n\":10};\"metric\":\"time\";\"callpath\":\"a->b\";\"value\":1}"
        "\n"
        "{\"parameters\":{\"p\":4,\"n\":10};\"metric\":\"time\";\"callpath\":\"a->b\";\"value\":3}"
        "\n"
        "{\"parameters\":{\"p\":2,\"n\":10};\"metric\":\"time\";\"callpath\":\"a->b\";\"value\":2}",
        "{\"measurements\":{\"a->b\":{\"time\":[{\"values\":[1,2],\"point\":[2,10]},\n"
        "{\"point\":[4,10],\"values\":[3]}]}},\"parameters\":[\"p\",\"n\"]}",
        "{\"callpaths\":[{\"id\":5,\"name\":\"a->b\"}],\"coordinates\":["
        "{\"id\":1,\"parameter_value_pairs\":[{\"parameter_id\":2,\"parameter_value\":10},{"
        "\"parameter_id\":1,\"parameter_value\":2}]},"
        "{\"parameter_value_pairs\":[{\"parameter_id\":1,\"parameter_value\":4},{\"parameter_id\":"
        "2,\"parameter_value\":10}],\"id\":2}],"
        "\"measurements\":[{\"callpath_id\":5,\"coordinate_id\":1,\"metric_id\":1,\"value\":1},"
        "{\"callpath_id\":5,\"coordinate_id\":1,\"metric_id\":1,\"value\":2},{\"callpath_id\":5,"
        "\"coordinate_id\":2,\"metric_id\":1,\"value\":3}],"
        "\"metrics\":[{\"id\":1,\"name\":\"time\"}],\"parameters\":[{\"id\":1,\"name\":\"p\"},{"
        "\"id\":2,\"name\":\"n\"}]}"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        assert_string_equal(import_anew(scratch_file("e.txt", forms[i])), "");
        assert_string_equal(
            sql_text("SELECT group_concat(printf('%s:%g', run, exclusive), ' ') FROM profile "
                     "WHERE callpath = 'a/b' AND metric = 'time'"),
            "e/p=2.n=10.r1:1 e/p=2.n=10.r2:2 e/p=4.n=10.r1:3");
    }
    assert_near(sql_number("SELECT sum(number) FROM run_parameters"), 38, 0);
}

static void extrap_values_never_shift(void **state)
{
    (void)state;
    const char *const wrong[][2] = {
        {"PARAMETER p\nPOINTS 1 2\nREGION a\nDATA 1\nREGION b\nDATA 1\nDATA 2\n",
         "line 5: the region before"},
        {"PARAMETER p\nPOINTS 1\nDATA 1\nDATA 2\n", "line 4: more DATA"},
        {"PARAMETER p n\nPOINTS (1 2) (3)\n", "line 2: a point needs"},
        {"PARAMETER p\nPOINTS 1\nDATA 1,5\n", "line 3: '1,5'"},
        {"{\"params\":{\"p\":1},\"value\":1}\n{\"params\":{\"n\":1},\"value\":1}\n", "line 2"},
        {"{\"params\":{\"p\":1},\"value\":1}\n{\"params\":{\"p\":1}}\n", "line 2"}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_refused(1, wrong[i][1], "import %s", scratch_file("w.txt", wrong[i][0]));
    assert_contains(
        import_anew(scratch_file("n.txt", "[{\"params\":{\"p\":1},\"value\":[NaN,2]}]")),
        "not known");
    assert_near(sql_number("SELECT sum(exclusive) FROM profile"), 2, 0);
    const char *const cut[] = {
        "PARAMETER p\nPOINTS 1 2 3\nDATA 5\nDATA 1",
        "{\"params\":{\"p\":1},\"value\":5}\n{\"params\":{\"p\":2},\"value\":[1,2"};
    for (size_t i = 0; i < 2; i++) {
        assert_contains(import_anew(scratch_file("c.txt", cut[i])), "cut off");
        assert_near(sql_number("SELECT sum(exclusive) FROM profile"), 5, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(folded_stacks_add_up),
                                       cmocka_unit_test(perf_headers_have_any_fields),
                                       cmocka_unit_test(perf_events_are_kept_apart),
                                       cmocka_unit_test(a_cut_sample_is_dropped),
                                       cmocka_unit_test(perf_agrees_with_flamegraph),
                                       cmocka_unit_test(tau_totals_hold_at_any_path_depth),
                                       cmocka_unit_test(tau_metrics_share_their_counts),
                                       cmocka_unit_test(all_forms_of_extrap_agree),
                                       cmocka_unit_test(extrap_values_never_shift)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
