/* Replays the fuzzer's seeds and findings. A file's name is its target, a dot, and what it is. */
#include "check.h"
#include "targets.h"
#include <glob.h>
#include <unistd.h>

static bool is_target(const char *name)
{
    for (size_t i = 0; fuzz_target_name(i); i++)
        if (strcmp(fuzz_target_name(i), name) == 0)
            return true;
    return false;
}

static void every_kept_input_is_survived(void **state)
{
    (void)state;
    glob_t files;
    assert_int_equal(glob(project_path("tests/fuzz/inputs/*"), 0, NULL, &files), 0);
    assert_int_equal(chdir(scratch_path(".")), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = basename(files.gl_pathv[i]);
        const char *target = test_format("%.*s", (int)strcspn(name, "."), name);
        size_t length;
        const char *bytes = read_file(files.gl_pathv[i], &length);
        if (!is_target(target))
            fail_now("%s names no target", name);
        fuzz_target_feed(target, bytes, length, true);
    }
    globfree(&files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kept_input_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
