/* calibrate, and the hardware file. */
#include "analysis/whatif/machine.h"
#include "shell.h"
#include <unistd.h>

static void need_program(const char *name)
{
    if (access(build_path(test_format("record/%s", name)), F_OK) != 0)
        skip();
}

/* With the plain network model and no backward traffic, a route of two links costs twice their
 * latency, plus the size over their bandwidth. */
static void a_simulated_platform_gives_back_its_numbers(void **state)
{
    (void)state;
    need_program("medea-calibrate-smpi");
    scratch_file(
        "platform.xml",
        "<?xml version=\"1.0\"?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
        "<platform version=\"4.1\">\n<cluster id=\"c\" prefix=\"n\" suffix=\"\" radical=\"0-2\" "
        "speed=\"1Gf\" bw=\"100MBps\" lat=\"10us\"/>\n</platform>");
    yajl_val found = json_parse(shell_ok(
        "medea calibrate --json -o simulated.json -- smpirun -np 3 -platform platform.xml "
        "--cfg=smpi/simulate-computation:no --cfg=smpi/bw-factor:0:1 --cfg=smpi/lat-factor:0:1 "
        "--cfg=network/crosstraffic:0"));
    assert_close(json_number(found, "summary/latency"), 2e-5, 0.02);
    assert_close(json_number(found, "summary/bandwidth"), 1e8, 0.02);
    assert_true(isnan(json_number(found, "summary/compute_rate")));
    medea_machine machine;
    assert_ok(medea_machine_read(scratch_path("simulated.json"), &machine, &test_error));
    assert_int_equal(machine.network.collective_count, 8 + 7);
    assert_int_equal(machine.network.collectives[14].processes, 3);
    medea_machine_release(&machine);
}

/* On one core no ranks are started. */
static void a_processor_alone_is_measured(void **state)
{
    (void)state;
    need_program("medea-calibrate");
    yajl_val found = json_parse(
        shell_ok("taskset -c $(taskset -pc $$ | sed 's/.*[ ,-]//') medea calibrate --json"));
    assert_true(json_number(found, "summary/compute_rate") > 0);
    assert_int_equal(json_length(found, "memory"), 15);
    assert_contains(json_lines(found, "warnings"), "messages were not measured");
}

static void a_failed_launcher_leaves_the_old_file(void **state)
{
    (void)state;
    need_program("medea-calibrate-mpi");
    const char *path = scratch_file("kept.json", "old");
    assert_refused(1, "cannot run no-such-launcher", "calibrate -o kept.json -- no-such-launcher");
    assert_refused(1, "no whole hardware file", "calibrate -o kept.json -- true");
    assert_string_equal(read_file(path, NULL), "old");
}

static void assert_damaged(const char *json, const char *message)
{
    medea_machine machine;
    assert_fails(medea_machine_read(scratch_file("bad.json", json), &machine, &test_error),
                 message);
    assert_contains(test_error.message, "bad.json");
    medea_machine_release(&machine);
}

static void version_1_is_read_and_damage_is_named(void **state)
{
    (void)state;
    medea_machine machine;
    assert_ok(
        medea_machine_read(project_path("tests/data/machine-v1.json"), &machine, &test_error));
    assert_near(machine.compute_rate, 2e9, 0);
    assert_near(machine.memory_rate, 1e10, 0);
    assert_near(machine.network.messages.points[1].seconds, 0.00101, 0);
    medea_machine_release(&machine);
    assert_damaged("", "not JSON");
    assert_damaged("{\"medea_machine\": 1, ", "cut off");
    assert_damaged("{\"medea_machine\": 2}", "version 2");
    assert_damaged("{\"medea_machine\": 1}", "neither");
    assert_damaged("{\"medea_machine\": 1, \"compute_rate\": 0}", "above 0");
    assert_damaged("{\"medea_machine\": 1, \"memory\": [{\"bytes\": 1}]}", "item 1 of \"memory\"");
    assert_damaged("{\"medea_machine\": 1, \"messages\": [{\"bytes\": 8, \"seconds\": 1}, "
                   "{\"bytes\": 8, \"seconds\": 2}]}",
                   "must rise");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_simulated_platform_gives_back_its_numbers),
        cmocka_unit_test(a_processor_alone_is_measured),
        cmocka_unit_test(a_failed_launcher_leaves_the_old_file),
        cmocka_unit_test(version_1_is_read_and_damage_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
