#include "base/unit.h"
#include "check.h"
#include <stdio.h>

static void reals_agree_with_strtod(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        char text[64];
        const double value = test_normal(&seed) * pow(10, (int)(test_uniform(&seed) * 60) - 30);
        const int length = i % 2 ? snprintf(text, sizeof text, "%.*g", i % 23, value)
                                 : snprintf(text, sizeof text, "%.*f", i % 19, value);
        double parsed = 0;
        assert_true(medea_parse_real(text, (size_t)length, &parsed));
        assert_near(parsed, strtod(text, NULL), 0);
    }
}

static void what_is_no_number_is_refused(void **state)
{
    (void)state;
    const char *texts[] = {"", "-", ".", "1e", "e5", "1 ", "0x10", "nan", "inf", "1e999", "1.2.3"};
    double real;
    int64_t integer;
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        assert_false(medea_parse_real(texts[i], strlen(texts[i]), &real));
    assert_false(medea_parse_integer("9223372036854775808", 19, &integer));
    assert_true(medea_parse_integer("9223372036854775807", 19, &integer));
    assert_int_equal(integer, INT64_MAX);
}

static void scaling_keeps_nanoseconds_that_a_double_loses(void **state)
{
    (void)state;
    int64_t ns;
    assert_true(medea_parse_scaled("1700000000000000.051", 20, 3, &ns));
    assert_int_equal(ns, INT64_C(1700000000000000051));
    assert_true(medea_parse_scaled("1700000000000000.0516", 21, 3, &ns));
    assert_int_equal(ns, INT64_C(1700000000000000052));
    assert_true(medea_parse_scaled("-2.5e-3", 7, 3, &ns));
    assert_int_equal(ns, -3);
    assert_false(medea_parse_scaled("1e17", 4, 3, &ns));
}

static void written_reals_read_back(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        const double value = test_normal(&seed) * pow(10, i % 600 - 300);
        assert_near(strtod(medea_real_text(value).text, NULL), value, 0);
    }
    assert_string_equal(medea_real_text(0.1).text, "0.1");
}

static void people_get_handy_units(void **state)
{
    (void)state;
    assert_string_equal(medea_show_seconds(0.01234), "12.3 ms");
    assert_string_equal(medea_show_seconds(0.9999), "1 s");
    assert_string_equal(medea_show_seconds(9000), "2.5 h");
    assert_string_equal(medea_show_seconds(40 * 86400), "40 days");
    assert_string_equal(medea_show_count(1, "processor"), "1 processor");
    assert_string_equal(medea_show_count(1024, "processor"), "1,024 processors");
    assert_string_equal(medea_show_roughly(2.1949), "2.19");
    assert_string_equal(medea_show_roughly(999.4), "999");
    assert_string_equal(medea_show_roughly(999.6), "1,000");
    assert_string_equal(medea_show_bytes(4096), "4 KiB");
    assert_string_equal(medea_show_bytes(1023), "1,023 B");
    assert_string_equal(medea_show_share(0.612), "61.2%");
    assert_string_equal(medea_show_share(0.99996), "99.996%");
    assert_string_equal(medea_show_number(243306), "243,306");
    assert_string_equal(medea_show_number(NAN), "unknown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_agree_with_strtod),
        cmocka_unit_test(what_is_no_number_is_refused),
        cmocka_unit_test(scaling_keeps_nanoseconds_that_a_double_loses),
        cmocka_unit_test(written_reals_read_back),
        cmocka_unit_test(people_get_handy_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
