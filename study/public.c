/* The public interface, <medea/medea.h>. */
#include "study/causes.h"
#include "study/fit.h"
#include "study/manage.h"
#include "study/profile.h"
#include "study/statistics.h"
#include "study/waits.h"
#include <stdlib.h>

enum { SEED = 1 }; /* the command line's default */

struct medea_answer {
    medea_result result;
};

const char *medea_version(void)
{
    return MEDEA_VERSION;
}

/* Reads the answer's tables before the store closes, and hands it over unless something failed. */
static medea_status finish(medea_study *study, medea_answer *answer, medea_status status,
                           medea_answer **out, medea_error *err)
{
    if (status == MEDEA_OK)
        status = medea_result_check(&answer->result, err);
    for (size_t i = 0; status == MEDEA_OK && i < answer->result.item_count; i++)
        status = medea_item_collect(&answer->result.items[i], err);
    if (status == MEDEA_OK)
        *out = answer;
    else
        medea_answer_destroy(answer);
    medea_study_tidy(study);
    return status;
}

medea_status medea_study_add(medea_study *study, const char *path, const char *name,
                             medea_answer **out, medea_error *err)
{
    medea_answer *answer = calloc(1, sizeof *answer);
    if (!answer)
        return medea_fail_memory(err);
    const medea_import import = {.paths = &path, .path_count = 1, .name = name};
    return finish(study, answer, medea_study_import(study, &import, &answer->result, err), out,
                  err);
}

typedef enum {
    SQL,
    PROFILE,
    DESCRIBE,
    PCA,
    CLUSTER,
    FIT,
    WAITS,
    CHECK,
    EFFICIENCY,
    CRITICAL_PATH,
    QUESTION_COUNT
} question_kind;

static const char *const questions[QUESTION_COUNT] = {
    "sql", "profile", "describe", "pca",        "cluster",
    "fit", "waits",   "check",    "efficiency", "critical-path"};

static medea_status ask_of_trace(medea_study *study, question_kind kind, const char *subject,
                                 medea_result *result, medea_error *err)
{
    medea_stored_run run;
    const medea_status status =
        medea_study_run(study, subject, &(medea_read_options){0}, result, &run, err);
    if (status != MEDEA_OK)
        return status;
    switch (kind) {
    case WAITS:
        return medea_study_waits(&run, NULL, 0, result, err);
    case CHECK:
        return medea_study_check(&run, result, err);
    case EFFICIENCY:
        return medea_study_efficiency(&run, NULL, result, err);
    default:
        return medea_study_critical_path(&run, NULL, result, err);
    }
}

static medea_status ask(medea_study *study, question_kind kind, const char *subject,
                        medea_result *result, medea_error *err)
{
    const medea_source source = {.text = subject};
    switch (kind) {
    case SQL:
        return medea_study_sql(study, subject, &(medea_import){0}, result, err);
    case PROFILE:
        return medea_study_profile(study, subject, &source.read, &(medea_profile_options){0},
                                   result, err);
    case DESCRIBE:
        return medea_study_describe(study, source, &(medea_describe_options){0}, result, err);
    case PCA:
        return medea_study_pca(study, &source, &(medea_pca_options){0}, false, result, err);
    case CLUSTER:
        return medea_study_cluster(study, &source, &(medea_cluster_options){.seed = SEED}, false,
                                   result, err);
    case FIT:
        return medea_study_fit(study, source, &(medea_fit_options){.seed = SEED}, result, err);
    default:
        return ask_of_trace(study, kind, subject, result, err);
    }
}

medea_status medea_study_ask(medea_study *study, const char *question, const char *subject,
                             medea_answer **out, medea_error *err)
{
    question_kind kind = 0;
    while (kind < QUESTION_COUNT && strcmp(questions[kind], question) != 0)
        kind++;
    if (kind == QUESTION_COUNT)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "the library does not answer '%s'; <medea/medea.h> lists what it does",
                          question);
    medea_answer *answer = calloc(1, sizeof *answer);
    if (!answer)
        return medea_fail_memory(err);
    return finish(study, answer, ask(study, kind, subject, &answer->result, err), out, err);
}

void medea_answer_destroy(medea_answer *answer)
{
    if (answer)
        medea_result_release(&answer->result);
    free(answer);
}

static const char *sentence_at(const medea_answer *answer, medea_item_kind kind, size_t index)
{
    for (size_t i = 0; i < answer->result.item_count; i++)
        if (answer->result.items[i].kind == kind && index-- == 0)
            return answer->result.items[i].text;
    return NULL;
}

const char *medea_answer_finding(const medea_answer *answer, size_t index)
{
    return sentence_at(answer, MEDEA_ITEM_FINDING, index);
}

const char *medea_answer_warning(const medea_answer *answer, size_t index)
{
    return sentence_at(answer, MEDEA_ITEM_WARNING, index);
}

double medea_answer_summary(const medea_answer *answer, const char *name)
{
    const medea_item *item = medea_result_find(&answer->result, MEDEA_ITEM_SUMMARY, name);
    return item ? medea_value_number(item->value) : NAN;
}

static const medea_table *table_named(const medea_answer *answer, const char *name)
{
    const medea_item *item = medea_result_find(&answer->result, MEDEA_ITEM_TABLE, name);
    return item ? item->table : NULL;
}

size_t medea_answer_rows(const medea_answer *answer, const char *table)
{
    const medea_table *found = table_named(answer, table);
    return found ? found->row_count : 0;
}

static medea_value cell_at(const medea_answer *answer, const char *table, size_t row,
                           const char *column)
{
    const medea_table *found = table_named(answer, table);
    return found && row < found->row_count ? medea_table_value(found, column, row) : medea_null();
}

double medea_answer_number(const medea_answer *answer, const char *table, size_t row,
                           const char *column)
{
    return medea_value_number(cell_at(answer, table, row, column));
}

const char *medea_answer_text(const medea_answer *answer, const char *table, size_t row,
                              const char *column)
{
    const medea_value value = cell_at(answer, table, row, column);
    return value.type == MEDEA_TEXT ? value.text : NULL;
}
