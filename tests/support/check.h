/* What every test uses: cmocka, comparisons that fail on NaN, and where files are. */
#ifndef MEDEA_TESTS_CHECK_H
#define MEDEA_TESTS_CHECK_H
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/fail.h"
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* cmocka leaves a failed test by longjmp, which the analyser cannot see without the abort. */
#define fail_now(...)                                                                              \
    do {                                                                                           \
        fail_msg(__VA_ARGS__);                                                                     \
        abort();                                                                                   \
    } while (0)

#undef assert_non_null
#define assert_non_null(pointer)                                                                   \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            fail_now("%s is NULL", #pointer);                                                      \
    } while (0)

/* Within `margin` of each other; written so that NaN fails. */
#define assert_near(got, want, margin)                                                             \
    do {                                                                                           \
        const double got_ = (got), want_ = (want);                                                 \
        if (!(fabs(got_ - want_) <= (margin)))                                                     \
            fail_now("%s is %.17g, expected %.17g", #got, got_, want_);                            \
    } while (0)

/* The same, relative to `want`. */
#define assert_close(got, want, tolerance) assert_near(got, want, fabs(want_) * (tolerance))

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *text_ = (text), *part_ = (part);                                               \
        if (!text_ || !strstr(text_, part_))                                                       \
            fail_now("expected '%s' in: %s", part_, text_ ? text_ : "NULL");                       \
    } while (0)

/* For calls that take &test_error: assert_ok(medea_thing(x, &test_error)). */
extern medea_error test_error;

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != MEDEA_OK)                                                                    \
            fail_now("%s failed: %s", #call, test_error.message);                                  \
    } while (0)

#define assert_fails(call, part_of_message)                                                        \
    do {                                                                                           \
        if ((call) == MEDEA_OK)                                                                    \
            fail_now("%s should have failed", #call);                                              \
        assert_contains(test_error.message, part_of_message);                                      \
    } while (0)

/* The strings below last until the program ends. */

MEDEA_PRINTF(1) const char *test_format(const char *format, ...);

/** A path in the project, such as "tests/data/weibull.csv"; and one in the build folder. */
const char *project_path(const char *relative);
const char *build_path(const char *relative);

/** A path under ../shared/data, such as "public/swf". Skips the test if that folder is absent. */
const char *shared_path(const char *relative);

/** A path in a folder of this program's own, which is removed when it ends. */
const char *scratch_path(const char *name);

/** Writes `text` to scratch_path(name), and returns that. */
const char *scratch_file(const char *name, const char *text);

/** The whole file, with a NUL after it. `length` may be NULL. */
const char *read_file(const char *path, size_t *length);

/** Repeatable random numbers: uniform in [0, 1), and standard normal. */
double test_uniform(uint64_t *seed);
double test_normal(uint64_t *seed);

#endif
