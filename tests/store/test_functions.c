/* median, percentile and stddev. */
#include "trace_builder.h"

static medea_store *store;

static int open_store(void **state)
{
    (void)state;
    return medea_store_open("", MEDEA_STORE_TEMPORARY, &store, &test_error);
}

static int close_store(void **state)
{
    (void)state;
    medea_store_close(store);
    return 0;
}

static double over(const char *function, const char *values)
{
    return store_number(store,
                        test_format("WITH t(x) AS (VALUES %s) SELECT %s FROM t", values, function));
}

/* R 4.2.2: median, quantile and sd of head(rivers, 8). */
static void they_agree_with_r(void **state)
{
    (void)state;
    const char *rivers = "(735), (320), (325), (392), (NULL), (524), (450), (1459), (135)";
    assert_close(over("median(x)", rivers), 421, 0);
    assert_close(over("percentile(x, 90)", rivers), 952.2, 1e-14);
    assert_close(over("stddev(x)", rivers), 409.08364495715125, 1e-14);
}

static void they_agree_with_plain_sql(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (size_t count = 2; count < 3000; count += count / 2 + 1) {
        medea_table *table = medea_table_create("t", "x:real");
        for (size_t i = 0; i < count; i++)
            MEDEA_ROW(table, medea_real(round(100 * test_normal(&seed)) / 8));
        assert_ok(medea_store_lend(store, "t", table, &test_error));
        const double percent = 100 * test_uniform(&seed),
                     position = percent / 100 * (double)(count - 1);
        const char *nth = "SELECT x FROM t ORDER BY x LIMIT 1 OFFSET";
        const double below = store_number(store, test_format("%s %zu", nth, (size_t)position));
        const double above = store_number(store, test_format("%s %zu", nth, (size_t)position + 1));
        assert_near(store_number(store, test_format("SELECT percentile(x, %.17g) FROM t", percent)),
                    below + (position - floor(position)) * (above - below), 1e-10);
        assert_close(
            store_number(store, "SELECT stddev(x) FROM t"),
            store_number(
                store,
                "SELECT sqrt(sum(power(x - (SELECT avg(x) FROM t), 2)) / (count(*) - 1)) FROM t"),
            1e-12);
        assert_ok(medea_store_lend(store, "t", NULL, &test_error));
        medea_table_destroy(table);
    }
}

static void edges_give_null_or_an_error(void **state)
{
    (void)state;
    assert_true(isnan(over("median(x)", "(NULL)")));
    assert_true(isnan(over("stddev(x)", "(4)")));
    assert_close(over("stddev(x)", "(1e15 + 1), (1e15 + 2), (1e15 + 3)"), 1, 1e-15);
    assert_close(over("percentile(x, 0) + 10 * percentile(x, 100)", "(2), (3), (1)"), 31, 0);
    assert_fails(medea_store_execute(store, "SELECT median('NA')", NULL, 0, NULL, &test_error),
                 "needs numbers");
    assert_fails(
        medea_store_execute(store, "SELECT percentile(1, 101)", NULL, 0, NULL, &test_error),
        "0 to 100");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_agree_with_r),
        cmocka_unit_test(they_agree_with_plain_sql),
        cmocka_unit_test(edges_give_null_or_an_error),
    };
    return cmocka_run_group_tests(tests, open_store, close_store);
}
