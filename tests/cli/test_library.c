#include "base/memory.h"
#include "shell.h"
#include <medea/medea.h>
#include <unistd.h>

static void the_library_answers_as_the_commands_do(void **state)
{
    (void)state;
    medea_study *study = medea_study_create(scratch_path("public.db"));
    medea_answer *answer = NULL;
    assert_ok(
        medea_study_add(study, project_path("datasets/heat-hybrid"), "heat", &answer, &test_error));
    assert_string_equal(medea_answer_text(answer, "runs", 0, "name"), "heat");
    medea_answer_destroy(answer);
    const char *const questions[] = {"profile",       "waits",    "check", "efficiency",
                                     "critical-path", "describe", "pca",   "cluster"};
    for (size_t i = 0; i < MEDEA_COUNT(questions); i++) {
        assert_ok(medea_study_ask(study, questions[i], "heat", &answer, &test_error));
        assert_string_equal(
            medea_answer_finding(answer, 0),
            json_string(medea_json("%s heat --db public.db", questions[i]), "findings/0"));
        medea_answer_destroy(answer);
    }
    assert_ok(medea_study_ask(study, "fit", project_path("tests/data/weibull.csv"), &answer,
                              &test_error));
    assert_close(
        medea_answer_number(answer, "fits", 0, "aic"),
        json_number(medea_json("fit %s", project_path("tests/data/weibull.csv")), "fits/0/aic"), 0);
    medea_answer_destroy(answer);
    medea_study_destroy(study);
}

static void it_takes_the_options_of_the_commands(void **state)
{
    (void)state;
    const char *table = project_path("tests/data/versions.csv");
    medea_study *study = medea_study_create(scratch_path("options.db"));
    medea_answer *answer = NULL;
    assert_ok(medea_study_command(study,
                                  (const char *[]){"describe", table, "--by", "version",
                                                   "--where=seconds > 11", "--save", "kept", NULL},
                                  &answer, &test_error));
    assert_int_equal(medea_answer_rows(answer, "columns"), 3);
    assert_close(medea_answer_number(answer, "columns", 0, "mean"), 12, 0);
    assert_false(medea_answer_gate_tripped(answer));
    medea_answer_destroy(answer);
    assert_ok(medea_study_ask(study, "export", "kept", &answer, &test_error));
    assert_string_equal(medea_answer_text(answer, "rows", 1, "group"), "1.10");
    medea_answer_destroy(answer);

    const char *fast = scratch_file("fast.folded", "# metric: time (ns)\nmain 100\n");
    const char *slow = scratch_file("slow.folded", "# metric: time (ns)\nmain 200\n");
    assert_ok(medea_study_command(
        study, (const char *[]){"compare", fast, slow, "--fail-above", "5", NULL}, &answer,
        &test_error));
    assert_true(medea_answer_gate_tripped(answer));
    medea_answer_destroy(answer);

    static const char *const refused[][5] = {{"unknown option", "cluster", "kept", "--kk=3"},
                                             {"SQLite", "export", "kept", "--output=options.db"},
                                             {"no --db", "runs", "--db=other.db"},
                                             {"no 'record'", "record", "true"},
                                             {"needs SOURCE", "describe"}};
    assert_int_equal(chdir(scratch_path("")), 0);
    for (size_t i = 0; i < MEDEA_COUNT(refused); i++)
        assert_fails(medea_study_command(study, refused[i] + 1, &answer, &test_error),
                     refused[i][0]);
    medea_study_destroy(study);
}

static void what_is_not_there_is_nan_or_null(void **state)
{
    (void)state;
    medea_study *study = medea_study_create(scratch_path("public.db"));
    medea_answer *answer = NULL;
    assert_fails(medea_study_ask(study, "dance", "heat", &answer, &test_error), "'dance'");
    assert_fails(medea_study_ask(study, "waits", "absent", &answer, &test_error), "absent");
    assert_int_not_equal(medea_study_ask(study, "sql", "SELEC", &answer, NULL), MEDEA_OK);
    assert_null(answer);
    assert_ok(medea_study_ask(study, "sql", "SELECT 6 * 7 AS n, 'x' AS t", &answer, &test_error));
    medea_study_destroy(study);
    assert_close(medea_answer_number(answer, "rows", 0, "n"), 42, 0);
    assert_true(isnan(medea_answer_number(answer, "rows", 0, "t")) &&
                isnan(medea_answer_number(answer, "rows", 1, "n")) &&
                isnan(medea_answer_summary(answer, "k")));
    assert_null(medea_answer_text(answer, "rows", 0, "n"));
    assert_null(medea_answer_warning(answer, 0));
    assert_int_equal(medea_answer_rows(answer, "other"), 0);
    medea_answer_destroy(answer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_library_answers_as_the_commands_do),
                                       cmocka_unit_test(it_takes_the_options_of_the_commands),
                                       cmocka_unit_test(what_is_not_there_is_nan_or_null)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
