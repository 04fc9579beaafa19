/* Input beyond a stated limit is refused by name, before it takes much memory or processor time. */
#include "shell.h"
#include <stdio.h>
#include <zstd.h>

/* A sanitizer reserves terabytes of addresses. */
#ifdef __SANITIZE_ADDRESS__
#define CAPPED "prlimit --cpu=60"
#else
#define CAPPED "prlimit --cpu=10 --as=500000000"
#endif

static void assert_limit(const char *message, const char *arguments)
{
    const shell_result done = shell(CAPPED " medea %s --threads 1", arguments);
    assert_contains(done.err, message);
    assert_int_equal(done.status, 1);
    shell_ok("test ! -e medea.db");
}

/* `start`, and then 16 GiB of `filler`, as one frame repeated. */
static void write_bomb(const char *name, const char *start, char filler)
{
    enum { FRAME_BYTES = 8 << 20, FRAMES = 2048 };
    static char plain[FRAME_BYTES], packed[4096];
    FILE *file = fopen(scratch_path(name), "w");
    assert_non_null(file);
    fwrite(packed, 1, ZSTD_compress(packed, sizeof packed, start, strlen(start), 1), file);
    const size_t size =
        ZSTD_compress(packed, sizeof packed, memset(plain, filler, sizeof plain), sizeof plain, 1);
    assert_false(ZSTD_isError(size));
    for (int i = 0; i < FRAMES; i++)
        fwrite(packed, 1, size, file);
    assert_int_equal(fclose(file), 0);
}

static void endless_lines_and_values(void **state)
{
    (void)state;
    write_bomb("first.csv.zst", "a", 'a');
    assert_limit("line 1 is longer than the limit of 4 MiB", "import first.csv.zst");
    write_bomb("later.zst", "main;solve 3\nmain;", 'a');
    assert_limit("limit of 64 MiB", "import later.zst --format folded");
    write_bomb("value.zst", "{\"traceEvents\": [{\"name\": \"", 'a');
    assert_limit("a value is longer than the limit of 64 MiB", "import value.zst");
}

static void a_long_value_within_the_limit_is_read(void **state)
{
    (void)state;
    shell_ok("{ printf '{\"traceEvents\": [{\"args\": {\"x\": \"'; head -c 5000000 /dev/zero | tr "
             "'\\0' a; "
             "echo '\"}, \"name\": \"f\", \"ph\": \"X\", \"ts\": 0, \"dur\": 2000000, \"pid\": 1, "
             "\"tid\": 1}]}'; } > long.json");
    assert_near(json_number(medea_json("profile long.json"), "regions/0/inclusive"), 2, 0);
}

static void files_that_unpack_without_end(void **state)
{
    (void)state;
    write_bomb("blank.zst", "{\"traceEvents\": [", ' ');
    assert_limit("blank.zst: it unpacks to more than the limit of 500 times", "import blank.zst");
}

static void too_many_columns(void **state)
{
    (void)state;
    shell_ok("seq -s, 100001 > wider.csv && seq -s, 100001 >> wider.csv && seq -s, -f c%%g 2001 > "
             "wide.csv && seq -s, 2001 >> wide.csv");
    assert_limit("limit of 100000", "import wider.csv");
    assert_limit("a table holds 1 to 2000", "import wide.csv");
}

static void deep_nesting(void **state)
{
    (void)state;
    shell_ok("{ printf '{\"traceEvents\": [{\"args\": '; head -c 900000 /dev/zero | tr '\\0' '['; "
             "} > deep.json");
    assert_limit("nests deeper than 1000", "import deep.json");
    assert_limit("nested too deeply", "synth deep.json -o drawn.csv");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(endless_lines_and_values),
                                       cmocka_unit_test(a_long_value_within_the_limit_is_read),
                                       cmocka_unit_test(files_that_unpack_without_end),
                                       cmocka_unit_test(too_many_columns),
                                       cmocka_unit_test(deep_nesting)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
