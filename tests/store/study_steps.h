/* Whole operations on the store at a path, as the commands do them, but in this process. */
#ifndef MEDEA_TESTS_STUDY_STEPS_H
#define MEDEA_TESTS_STUDY_STEPS_H
#include "shell.h"
#include "study/manage.h"
#include <stdio.h>

typedef medea_status study_step(medea_study *study, const char *argument, medea_result *result);

static inline medea_status import_step(medea_study *study, const char *input, medea_result *result)
{
    const medea_import import = {.paths = &input, .path_count = 1, .name = "new", .replace = true};
    return medea_study_import(study, &import, result, &test_error);
}

static inline medea_status remove_step(medea_study *study, const char *name, medea_result *result)
{
    return medea_study_remove(study, &name, 1, result, &test_error);
}

static inline medea_status sql_step(medea_study *study, const char *sql, medea_result *result)
{
    const medea_status status =
        medea_study_sql(study, sql, &(medea_import){0}, result, &test_error);
    if (status != MEDEA_OK || result->pool.failed)
        return status;
    return medea_item_collect(medea_result_find(result, MEDEA_ITEM_TABLE, NULL), &test_error);
}

static inline medea_status take_step(const char *path, study_step *step, const char *argument)
{
    medea_study *study = medea_study_create(path);
    medea_result result = {0};
    medea_status status = study ? step(study, argument, &result) : medea_fail_memory(&test_error);
    if (status == MEDEA_OK)
        status = medea_result_check(&result, &test_error);
    medea_result_release(&result);
    medea_study_destroy(study);
    return status;
}

/** A file's bytes, to compare it with and to put back. */
typedef struct {
    const char *path, *bytes;
    size_t size;
} snapshot;

static inline snapshot take_snapshot(const char *path)
{
    snapshot taken = {.path = path};
    taken.bytes = read_file(path, &taken.size);
    return taken;
}

static inline bool is_unchanged(const snapshot *before)
{
    char *bytes = malloc(before->size + 1);
    FILE *file = fopen(before->path, "r");
    const bool same = bytes && file && fread(bytes, 1, before->size + 1, file) == before->size &&
                      memcmp(bytes, before->bytes, before->size) == 0;
    if (file)
        fclose(file);
    free(bytes);
    return same;
}

static inline void restore(const snapshot *before)
{
    FILE *file = fopen(before->path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(before->bytes, 1, before->size, file), before->size);
    assert_int_equal(fclose(file), 0);
}

#endif
