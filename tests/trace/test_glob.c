#include "base/map.h"
#include "base/memory.h"
#include "check.h"
#include "trace/regions/glob.h"
#include <fnmatch.h>

static const char *draw(const char *const *parts, size_t count, uint64_t *seed)
{
    const char *text = "";
    for (uint64_t length = medea_mix(++*seed) % 6; length > 0; length--)
        text = test_format("%s%s", text, parts[medea_mix(++*seed) % count]);
    return text;
}

static void the_shortcut_agrees_with_fnmatch(void **state)
{
    (void)state;
    static const char *const globs[] = {"a",       "B",          "ab",    "*",    "?",
                                        "@(a|bb)", "?(a|b)",     "*(ab)", "+(b)", "!(a)",
                                        "[ab]",    "@(a?(b)|c)", "@(|c)", "\\a",  "@(c|b*)"};
    static const char *const letters[] = {"a", "A", "b", "c", "("};
    uint64_t seed = 1;
    size_t matched = 0;
    for (int i = 0; i < 20000; i++) {
        const char *glob = draw(globs, MEDEA_COUNT(globs), &seed);
        const char *text = draw(letters, MEDEA_COUNT(letters), &seed);
        const bool matches = fnmatch(glob, text, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
        if (medea_glob_matches(glob, text) != matches)
            fail_msg("'%s' and '%s'", glob, text);
        matched += matches;
    }
    assert_true(matched > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_shortcut_agrees_with_fnmatch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
