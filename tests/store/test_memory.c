/* Allocations fail in turn, medea's (through the linker's --wrap) and SQLite's: a spread of them,
 * or with MEDEA_EXHAUSTIVE=1 all. The operation must say so and change nothing, or else succeed.
 * Under the sanitizers this also finds leaks. */
#include "study/profile.h"
#include "study_steps.h"
#include <omp.h>
#include <sqlite3.h>

enum { MOST_TRIALS = 100 };

typedef struct {
    long count, failing; /* 0: none fails */
    long tried; /* the first so many open the store, and need not fail again for each operation */
} allocator;

static allocator own, sqlite;
static sqlite3_mem_methods plain;

static bool fails(allocator *self)
{
    return ++self->count == self->failing;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size), *__wrap_realloc(void *old, size_t size);

void *__wrap_malloc(size_t size)
{
    return fails(&own) ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails(&own) ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return fails(&own) ? NULL : __real_realloc(old, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *sqlite_malloc(int size)
{
    return fails(&sqlite) ? NULL : plain.xMalloc(size);
}

static void *sqlite_realloc(void *old, int size)
{
    return fails(&sqlite) ? NULL : plain.xRealloc(old, size);
}

static int skip_sync(sqlite3 *db, char **message, const sqlite3_api_routines *routines)
{
    (void)message, (void)routines;
    sqlite3_exec(db, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
    return SQLITE_OK;
}

static int set_up(void **state)
{
    (void)state;
    omp_set_num_threads(1);
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plain);
    sqlite3_mem_methods failing = plain;
    failing.xMalloc = sqlite_malloc;
    failing.xRealloc = sqlite_realloc;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
    sqlite3_auto_extension((void (*)(void))skip_sync);
    shell_ok("medea import '%s' --run old", project_path("tests/data/subcomm"));
    return 0;
}

/* Memory may also run out after the commit, while the answer is put together. */
static void try_with_failure(allocator *which, long failing, study_step *step, const char *argument,
                             const snapshot *before, const snapshot *after)
{
    which->count = 0;
    which->failing = failing;
    const medea_status status = take_step(before->path, step, argument);
    which->failing = 0;
    const char *whose = which == &own ? "medea's" : "SQLite's";
    if (status != MEDEA_OK && status != MEDEA_ERR_NOMEM)
        fail_now("%s allocation %ld for %s: %s", whose, failing, argument, test_error.message);
    if (status != MEDEA_OK && is_unchanged(before))
        return;
    if (!is_unchanged(after)) { /* unused bytes may differ */
        const shell_result compared = shell("sqlite3 medea.db .dump | diff whole.sql -");
        if (compared.status != 0)
            fail_now("%s allocation %ld for %s left half a change:\n%s", whose, failing, argument,
                     compared.out);
    }
    restore(before);
}

static long stride_over(long count)
{
    return getenv("MEDEA_EXHAUSTIVE") ? 1 : count / MOST_TRIALS + 1;
}

static void fail_each(study_step *step, const char *argument)
{
    const snapshot before = take_snapshot(scratch_path("medea.db"));
    own.count = sqlite.count = 0;
    assert_ok(take_step(before.path, step, argument));
    const long own_count = own.count, sqlite_count = sqlite.count;
    const snapshot after = take_snapshot(before.path);
    shell_ok("sqlite3 medea.db .dump > whole.sql");
    restore(&before);
    assert_true(own_count > own.tried && sqlite_count > sqlite.tried);
    for (long i = own.tried + 1; i <= own_count; i += stride_over(own_count - own.tried))
        try_with_failure(&own, i, step, argument, &before, &after);
    for (long i = sqlite.tried + 1; i <= sqlite_count;
         i += stride_over(sqlite_count - sqlite.tried))
        try_with_failure(&sqlite, i, step, argument, &before, &after);
}

static medea_status open_step(medea_study *study, const char *name, medea_result *result)
{
    (void)name, (void)result;
    medea_store *store;
    return medea_study_store(study, MEDEA_STORE_EXISTING, &store, &test_error);
}

static void in_opening(void **state)
{
    (void)state;
    fail_each(open_step, "the store");
    own.count = sqlite.count = 0;
    assert_ok(take_step(scratch_path("medea.db"), open_step, NULL));
    own.tried = own.count;
    sqlite.tried = sqlite.count;
}

static medea_status profile_step(medea_study *study, const char *name, medea_result *result)
{
    result->wants_figures = true;
    const medea_profile_options options = {.view = MEDEA_VIEW_CALLPATH};
    return medea_study_profile(study, name, &(medea_read_options){0}, &options, result,
                               &test_error);
}

static void in_an_import(void **state)
{
    (void)state;
    fail_each(import_step, project_path("tests/data/subcomm"));
    fail_each(import_step, project_path("tests/data/header-and-unknowns.swf"));
    fail_each(import_step, project_path("tests/data/duplicates.csv"));
}

static void in_a_removal(void **state)
{
    (void)state;
    fail_each(remove_step, "old");
}

static void in_a_query(void **state)
{
    (void)state;
    fail_each(sql_step, "SELECT callpath, median(duration) FROM visits GROUP BY 1");
}

static void in_a_profile(void **state)
{
    (void)state;
    fail_each(profile_step, "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_opening),   cmocka_unit_test(in_an_import),
        cmocka_unit_test(in_a_removal), cmocka_unit_test(in_a_query),
        cmocka_unit_test(in_a_profile),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
