/* Profiles whose threads' use of the cores is given, as `medea record` writes it. */
#include "shell.h"

typedef struct {
    int process, thread;
    const char *cores;
    double descheduled;
} thread;

/* Each thread lasts 10 s, and works for `seconds`. */
static const char *profile(const char *name, const char *facts, double seconds,
                           const thread *threads, size_t count)
{
    const char *text =
        test_format("medea-profile\t2\n%sregion\twork\tuser\tfunction\t\t0\npath\t-1\t0\n", facts);
    for (size_t i = 0; i < count; i++)
        text = test_format("%slocation\t%d\t%d\trank %d thread %d\tnode\noutside\t%zu\n0\t1\t%.0f\n"
                           "thread\t%zu\tseconds\t10\nthread\t%zu\tcpu_time\t%g\nthread\t%"
                           "zu\tdescheduled\t%g\nthread\t%zu\tcores\t%s\n",
                           text, threads[i].process, threads[i].thread, threads[i].process,
                           threads[i].thread, i, seconds * 1e9, i, i, 10 - threads[i].descheduled,
                           i, threads[i].descheduled, i, threads[i].cores);
    scratch_file(name, test_format("%sburst\nend\n", text));
    return name;
}

static const char *first_finding(const thread *threads, size_t count)
{
    return json_string(medea_json("efficiency %s", profile("run.bursts", "metadata\tcores\t4\n", 10,
                                                           threads, count)),
                       "findings/0");
}

static void the_cause_and_its_remedy_are_the_first_finding(void **state)
{
    (void)state;
    const char *found =
        first_finding((thread[]){{0, 0, "2", 5}, {1, 0, "2", 5}, {2, 0, "3", 0}}, 3);
    assert_contains(found, "2 busy threads are bound to core 2");
    assert_contains(found, "33.3% of their time");
    assert_contains(found, "--bind-to core");
    found = first_finding(
        (thread[]){{0, 0, "0", 5}, {0, 1, "0", 5}, {1, 0, "1", 5}, {1, 1, "1", 5}}, 4);
    assert_contains(found, "PE=2");
    found = first_finding((thread[]){{0, 0, "0-3", 2},
                                     {1, 0, "0-3", 2},
                                     {2, 0, "0-3", 2},
                                     {3, 0, "0-3", 2},
                                     {4, 0, "0,1", 2}},
                          5);
    assert_contains(found, "5 busy threads share 4 cores");
    assert_contains(first_finding((thread[]){{0, 0, "0", 4}, {1, 0, "1", 0}}, 2), "Other programs");
    assert_contains(first_finding((thread[]){{0, 0, "0", 0.2}, {1, 0, "1", 0}}, 2),
                    "Parallel efficiency");
}

static const char *sized_run(int size, double descheduled)
{
    return profile(test_format("n%d-%g.bursts", size, descheduled),
                   test_format("parameter\tn\t%d\n", size), size * (1 + descheduled),
                   &(thread){0, 0, "0", descheduled}, 1);
}

static void a_model_does_without_a_crowded_run_or_says_that_it_cannot(void **state)
{
    (void)state;
    const char *few = test_format("%s %s %s", sized_run(1, 0), sized_run(2, 0), sized_run(4, 0));
    yajl_val found =
        medea_json("scaling %s %s %s --at n=32", few, sized_run(8, 0), sized_run(16, 5));
    assert_contains(json_lines(found, "warnings"), "left out n16-5");
    assert_close(json_number(found, "predictions/0/value"), 32, 0.01);
    found = medea_json("scaling %s %s %s --at n=32", few, sized_run(8, 5), sized_run(16, 5));
    assert_contains(json_string(found, "findings/0"), "not to be trusted: in n8-5 and n16-5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cause_and_its_remedy_are_the_first_finding),
        cmocka_unit_test(a_model_does_without_a_crowded_run_or_says_that_it_cannot)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
