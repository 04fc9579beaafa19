/* tests/data/format-1.bursts must stay readable for good. */
#include "ingest/bursts/follow.h"
#include "memory_sink.h"
#include <stdio.h>
#include <sys/file.h>

static const char *fixture(void)
{
    return read_file(project_path("tests/data/format-1.bursts"), NULL);
}

static double value_of(const memory_run *kept, uint32_t path, const char *name, uint32_t iteration)
{
    const uint32_t metric = medea_run_find_metric(kept->run, name);
    for (const medea_profile_cell *cell = kept->cells; cell < kept->cells + kept->cell_count;
         cell++)
        if (cell->location == 0 && cell->callpath == path && cell->metric == metric &&
            cell->iteration == iteration)
            return cell->exclusive;
    return 0;
}

static void format_1_gives_iterations_and_totals(void **state)
{
    (void)state;
    const memory_run *kept = ingest_text("whole", fixture());
    const medea_run *run = kept->run;
    assert_string_equal(run->format, "bursts");
    assert_string_equal(medea_facts_find(&run->metadata, "phase"), "loop @ring.c:12");
    assert_string_equal(run->regions[3].role, "branch");
    assert_int_equal(run->sites[run->callpaths[2].site].line, 14);
    assert_int_equal(run->locations[1].state, MEDEA_LOCATION_CUT_OFF);
    assert_close(value_of(kept, 1, "time", 1), 0.003, 1e-12);
    assert_close(value_of(kept, 0, "time", MEDEA_NONE), 0.008, 1e-12);
    assert_close(value_of(kept, 1, "trips", MEDEA_NONE), 2, 0);
    assert_close(value_of(kept, 2, "bytes_sent", MEDEA_NONE), 1600, 0);
    assert_close(value_of(kept, 3, "taken", MEDEA_NONE), 4, 0);
    assert_close(value_of(kept, 1, "residual", MEDEA_NONE), 0.5, 0);
}

static void a_file_cut_anywhere_keeps_exactly_its_whole_bursts(void **state)
{
    (void)state;
    const char *text = fixture(), *mark = "\nburst\n";
    const char *first = strstr(text, mark) + strlen(mark);
    const char *second = strstr(first, mark) + strlen(mark);
    for (const char *end = text + 16; end < text + strlen(text) - 1; end += 3) {
        const char *path = scratch_file("cut", test_format("%.*s", (int)(end - text), text));
        if (end < first) {
            assert_contains(ingest_error(path, NULL), "no whole burst yet");
            continue;
        }
        const memory_run *kept = ingest_run(path, NULL);
        assert_close(value_of(kept, 1, "trips", MEDEA_NONE), end < second ? 1 : 2, 0);
        assert_true(repair_count(kept, "cut_off") > 0);
    }
}

static void mistakes_are_named_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"0\t1\n", "line 5: values come before their location"},
        {"outside\t1\n", "line 5: \"1\" is not a defined location"},
        {"outside\t0\n1\t1\n", "line 6: \"1\" is not a defined path"},
        {"outside\t0\n0\t1\t-5\n", "\"-5\" is not a count"},
        {"iteration\t0\t4\niteration\t0\t4\n", "\"4\" is not a later iteration"},
        {"location\t2\t0\tfar\t\n", "\"2\" is not the next process"},
        {"region\tshort\n", "region needs 5 fields"},
        {"end\nburst\n", "goes on after its end"},
        {"thread\t0\tpage_faults\tmany\n", "is not a count"},
        {"line\t9\t1\t1\ta.c\n", "is not a defined region"},
        {"medea-profile\t3\n", "format 3, and this medea reads up to 2"}};
    for (size_t i = 0; i < MEDEA_COUNT(cases); i++) {
        const char *text = test_format("medea-profile\t1\nlocation\t0\t0\tone\t\n"
                                       "region\tmain\t\t\t\t0\npath\t-1\t0\n%s",
                                       cases[i][0]);
        assert_contains(ingest_error(scratch_file("wrong", text), NULL), cases[i][1]);
    }
}

static FILE *begin_writing(const char *path)
{
    remove(path);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(flock(fileno(file), LOCK_EX), 0);
    setbuf(file, NULL);
    return file;
}

static medea_burst next_burst(medea_follower *follower)
{
    medea_burst burst;
    assert_ok(medea_follower_next(follower, &burst, &test_error));
    return burst;
}

static void a_follower_gets_each_burst_once_it_is_whole(void **state)
{
    (void)state;
    FILE *file = begin_writing(scratch_path("profile.bursts"));
    medea_follower *follower = NULL;
    assert_ok(medea_follower_open(scratch_path("."), &follower, &test_error));
    size_t counts[4] = {0}, bursts = 0;
    medea_burst burst = {0};
    for (const char *text = fixture(); *text; text++) {
        fputc(*text, file);
        burst = next_burst(follower);
        if (burst.state == MEDEA_BURST_READ)
            counts[bursts++ % 4] = burst.cell_count;
    }
    assert_int_equal(burst.state, MEDEA_BURST_ENDED);
    assert_memory_equal(counts, ((size_t[]){23, 13, 0, 0}), sizeof counts);
    medea_follower_close(follower);
    fclose(file);
}

static void a_follower_notices_a_restart_and_a_dead_writer(void **state)
{
    (void)state;
    const char *path = scratch_path("restarted");
    FILE *first = begin_writing(path);
    medea_follower *follower = NULL;
    assert_ok(medea_follower_open(path, &follower, &test_error));
    FILE *second = begin_writing(path);
    fputs("medea-profile\t1\nrestart\n", first);
    fputs("medea-profile\t1\n", second);
    assert_int_equal(next_burst(follower).state, MEDEA_BURST_RESTARTED);
    assert_int_equal(next_burst(follower).state, MEDEA_BURST_AWAITED);
    fclose(second);
    const medea_burst last = next_burst(follower);
    assert_int_equal(last.state, MEDEA_BURST_ENDED);
    assert_string_equal(last.run->repairs[0].kind, "cut_off");
    medea_follower_close(follower);
    fclose(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_1_gives_iterations_and_totals),
        cmocka_unit_test(a_file_cut_anywhere_keeps_exactly_its_whole_bursts),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(a_follower_gets_each_burst_once_it_is_whole),
        cmocka_unit_test(a_follower_notices_a_restart_and_a_dead_writer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
