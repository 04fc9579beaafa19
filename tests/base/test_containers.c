#include "base/dataset.h"
#include "base/result.h"
#include "base/sort.h"
#include "check.h"

static void a_map_agrees_with_an_array(void **state)
{
    (void)state;
    uint64_t seed = 1, plain[500] = {0};
    medea_map map = {0};
    for (uint64_t step = 1; step < 50000; step++) {
        const size_t key = (size_t)(test_uniform(&seed) * 500);
        const uint64_t *found = medea_map_find(&map, key);
        assert_int_equal(found ? *found : 0, plain[key]);
        plain[key] = test_uniform(&seed) < 0.5 ? 0 : step;
        if (plain[key])
            *medea_map_insert(&map, key, 0) = step;
        else
            medea_map_remove(&map, key);
    }
    medea_map_release(&map);
}

static void names_keep_their_ids(void **state)
{
    (void)state;
    medea_names names = {0};
    for (uint32_t i = 0; i < 3000; i++) {
        const char *name = test_format("region %u", i % 1000);
        assert_int_equal(medea_names_add(&names, name, strlen(name)), i % 1000);
    }
    assert_int_equal(medea_names_find(&names, "region 12", 8), 1);
    assert_int_equal(medea_names_find(&names, "region", 6), MEDEA_NONE);
    medea_names_release(&names);
}

static void sorting_orders_and_loses_nothing(void **state)
{
    (void)state;
    uint64_t seed = 3;
    double values[5000], sum = 0;
    for (size_t i = 0; i < 5000; i++)
        sum += values[i] = round(test_normal(&seed) * 1000) / 8;
    medea_sort(values, 5000);
    for (size_t i = 0; i < 5000; i++) {
        assert_true(i == 0 || values[i - 1] <= values[i]);
        sum -= values[i];
    }
    assert_near(sum, 0, 0);
    /* R: quantile(c(1, 2, 4, 8), 0.9) */
    assert_close(medea_quantile((double[]){1, 2, 4, 8}, 4, 0.9), 6.8, 1e-15);
}

static void a_column_widens_to_hold_a_value(void **state)
{
    (void)state;
    medea_table *table = medea_table_create("t", "x:int");
    MEDEA_ROW(table, medea_integer(1));
    MEDEA_ROW(table, medea_null());
    MEDEA_ROW(table, medea_real(2.5));
    assert_near(table->columns[0].reals[0], 1, 0);
    MEDEA_ROW(table, medea_string("many"));
    assert_string_equal(medea_column_value(table->columns, 2).text, "2.5");
    assert_int_equal(medea_column_value(table->columns, 1).type, MEDEA_NULL);
    medea_label label;
    assert_string_equal(medea_value_text(medea_integer(-INT64_MAX), &label),
                        "-9223372036854775807");
    assert_string_equal(medea_value_text(medea_integer(0), &label), "0");
    medea_table_destroy(table);
}

static void a_dataset_chooses_measurements(void **state)
{
    (void)state;
    medea_dataset data = {.table = medea_table_create("t", "rank:id name:text n:int none:real")};
    MEDEA_ROW(data.table, medea_integer(0), medea_string("a"), medea_integer(7));
    assert_ok(medea_dataset_choose(&data, NULL, NULL, &test_error));
    assert_int_equal(data.chosen_count, 1);
    assert_near(data.chosen[0]->reals[0], 7, 0);
    assert_fails(medea_dataset_choose(&data, "name", NULL, &test_error), "row 1 has 'a'");
    assert_fails(medea_dataset_choose(&data, "size", NULL, &test_error), "it has rank, name");
    medea_dataset_release(&data);
}

static void a_result_keeps_keys_apart_and_warns_once(void **state)
{
    (void)state;
    medea_result result = {0};
    medea_result_table(&result, "regions", "", MEDEA_SHOW_ALL, "");
    medea_result_section(&result, "path", "");
    medea_result_table(&result, "regions", "", MEDEA_SHOW_ALL, "");
    medea_warn(&result, "twice");
    medea_warn(&result, "twice");
    assert_non_null(medea_result_find(&result, MEDEA_ITEM_TABLE, "path_regions"));
    assert_int_equal(result.item_count, 4);
    medea_result_release(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(names_keep_their_ids),
        cmocka_unit_test(sorting_orders_and_loses_nothing),
        cmocka_unit_test(a_column_widens_to_hold_a_value),
        cmocka_unit_test(a_dataset_chooses_measurements),
        cmocka_unit_test(a_result_keeps_keys_apart_and_warns_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
