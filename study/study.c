#include "study/internal.h"
#include "study/open.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

medea_study *medea_study_create(const char *store_path)
{
    medea_study *study = calloc(1, sizeof *study);
    if (study && !(study->path = strdup(store_path))) {
        free(study);
        return NULL;
    }
    return study;
}

void medea_study_tidy(medea_study *study)
{
    while (study->run_count > 0)
        medea_run_destroy(study->runs[--study->run_count]);
    medea_store_close(study->store);
    medea_store_close(study->temporary);
    medea_pool_release(&study->pool);
    study->store = study->temporary = NULL;
    study->part = (medea_part_choice){0};
}

void medea_study_choose_part(medea_study *study, medea_part_choice part)
{
    study->part = part;
}

void medea_study_destroy(medea_study *study)
{
    if (!study)
        return;
    medea_study_tidy(study);
    free(study->runs);
    free(study->path);
    free(study);
}

const char *medea_study_path(const medea_study *study)
{
    return study->path;
}

bool medea_study_has_store(const medea_study *study)
{
    return study->store || access(study->path, F_OK) == 0;
}

medea_status medea_study_store(medea_study *study, medea_store_mode mode, medea_store **out,
                               medea_error *err)
{
    medea_store **store = mode == MEDEA_STORE_TEMPORARY ? &study->temporary : &study->store;
    if (mode == MEDEA_STORE_EXISTING && !medea_study_has_store(study))
        return medea_fail(err, MEDEA_ERR_IO,
                          "there is no store at %s; `import` makes one, and --db names another",
                          study->path);
    const medea_status status =
        *store ? MEDEA_OK : medea_trace_store_open(study->path, mode, store, err);
    if (status == MEDEA_OK)
        *out = *store;
    return status;
}

bool medea_is_input(const char *text)
{
    return strcmp(text, "-") == 0 || access(text, F_OK) == 0;
}

medea_status medea_study_store_for(medea_study *study, const char *text, medea_store **out,
                                   medea_error *err)
{
    *out = NULL;
    if (!medea_study_has_store(study))
        return MEDEA_OK;
    const medea_status status = medea_study_store(study, MEDEA_STORE_EXISTING, out, err);
    return medea_is_input(text) ? MEDEA_OK : status;
}
