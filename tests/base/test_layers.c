/* Each folder includes only from those that it may use. */
#include "base/text.h"
#include "check.h"
#include <ftw.h>

static const struct {
    const char *folder, *may_use;
} layers[] = {
    {"base", ""},
    {"ingest", "base"},
    {"store", "base"},
    {"stats", "base"},
    {"plots", "base"},
    {"trace", "base store"},
    {"analysis", "base store trace stats"},
    {"study", "base ingest store trace stats plots analysis"},
    {"cli", "base study"},
    {"record", ""},
};

static size_t layer, include_count;

static int check_file(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)walk;
    if (type != FTW_F || !(medea_ends_with(path, ".c") || medea_ends_with(path, ".h")))
        return 0;
    const char *at = read_file(path, NULL);
    for (; (at = strstr(at, "#include \"")) != NULL; at++, include_count++) {
        const char *included = at + strlen("#include \"");
        assert_false(medea_starts_with(included, ".."));
        for (size_t i = 0; i < MEDEA_COUNT(layers); i++)
            if (i != layer && medea_starts_with(included, test_format("%s/", layers[i].folder)) &&
                !strstr(layers[layer].may_use, layers[i].folder))
                fail_now("%s must not include from %s/", path, layers[i].folder);
    }
    return 0;
}

static void includes_follow_the_layers(void **state)
{
    (void)state;
    for (layer = 0; layer < MEDEA_COUNT(layers); layer++) {
        include_count = 0;
        assert_int_equal(nftw(project_path(layers[layer].folder), check_file, 16, FTW_PHYS), 0);
        assert_true(include_count > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(includes_follow_the_layers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
