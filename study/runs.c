/* Resolving a RUN. */
#include "store/runs.h"
#include "study/intake.h"
#include "study/internal.h"
#include <fnmatch.h>
#include <glob.h>
#include <string.h>

static medea_status load_listed(medea_study *study, medea_store *store, const medea_table *listing,
                                size_t row, medea_stored_run *out, medea_error *err)
{
    if (!medea_reserve(study->runs, study->run_capacity, study->run_count + 1))
        return medea_fail_memory(err);
    medea_run *run = NULL;
    const char *name = medea_table_value(listing, "name", row).text;
    const medea_status status = medea_store_load_run(store, name, &run, err);
    if (status != MEDEA_OK)
        return status;
    if (!run)
        return medea_fail(err, MEDEA_ERR_STORE, "the run '%s' has just been removed", name);
    study->runs[study->run_count++] = run;
    *out = (medea_stored_run){
        store, run,
        .kind = medea_pool_text(&study->pool, medea_table_value(listing, "kind", row).text)};
    return study->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

/* A monitor's series may come with a trace, and stays whole. */
static medea_status choose_parts(medea_study *study, medea_stored_run *runs, size_t count,
                                 medea_result *result, medea_error *err)
{
    bool has_trace = false;
    for (size_t i = 0; i < count; i++)
        has_trace |= medea_is_trace(&runs[i]);
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        if (!has_trace || medea_has_profile(&runs[i]))
            status = medea_part_choose(runs[i].store, runs[i].run, &study->part, &study->pool,
                                       count == 1 ? result : NULL, &runs[i].run, err);
    return status;
}

/* Loads the runs that are among `names`, or else whose name is `text` or matches it as a glob. */
static medea_status load_matching(medea_study *study, medea_store *store, const medea_names *names,
                                  const char *text, medea_result *result,
                                  const medea_stored_run **out, size_t *count, medea_error *err)
{
    medea_table *listing = NULL;
    medea_status status = medea_store_list_runs(store, &listing, err);
    if (status != MEDEA_OK)
        return status;
    const bool exact = text && medea_names_find(&medea_table_find(listing, "name")->words, text,
                                                strlen(text)) != MEDEA_NONE;
    medea_stored_run *runs = medea_pool_take(&study->pool, listing->row_count, sizeof *runs);
    if (!runs)
        status = medea_fail_memory(err);
    *count = 0;
    for (size_t row = 0; status == MEDEA_OK && row < listing->row_count; row++) {
        const char *name = medea_table_value(listing, "name", row).text;
        const bool wanted = !text   ? medea_names_find(names, name, strlen(name)) != MEDEA_NONE
                            : exact ? strcmp(text, name) == 0
                                    : fnmatch(text, name, 0) == 0;
        if (wanted)
            status = load_listed(study, store, listing, row, &runs[(*count)++], err);
    }
    if (status == MEDEA_OK && medea_part_is_chosen(&study->part))
        status = choose_parts(study, runs, *count, result, err);
    *out = runs;
    medea_table_destroy(listing);
    return status;
}

medea_status medea_study_find_runs(medea_study *study, const char *text, medea_result *result,
                                   const medea_stored_run **out, size_t *count, medea_error *err)
{
    medea_store *store;
    *count = 0;
    medea_status status = medea_study_store_for(study, text, &store, err);
    if (status == MEDEA_OK && store)
        status = load_matching(study, store, NULL, text, result, out, count, err);
    if (status != MEDEA_OK)
        return status;
    if (*count > 0 && medea_is_input(text))
        medea_warn(result, "'%s' is taken as the stored run; write ./%s for the path", text, text);
    for (size_t i = 0; i < *count; i++)
        medea_warn_repairs(result, (*out)[i].run);
    return MEDEA_OK;
}

medea_status medea_study_added_runs(medea_study *study, medea_store *store,
                                    const medea_intake *intake, medea_result *result,
                                    const medea_stored_run **out, size_t *count, medea_error *err)
{
    return load_matching(study, store, &intake->names, NULL, result, out, count, err);
}

medea_status medea_study_read_runs(medea_study *study, const char *text,
                                   const medea_read_options *options, medea_intake *intake,
                                   medea_result *result, const medea_stored_run **out,
                                   size_t *count, medea_error *err)
{
    medea_import import = {.paths = &text, .path_count = 1, .read = *options};
    glob_t paths = {0};
    if (!medea_is_input(text)) {
        if (glob(text, 0, NULL, &paths) != 0)
            return medea_fail(err, MEDEA_ERR_IO, "%s: no such file, and %s %s", text,
                              medea_study_has_store(study) ? "nothing of that name in"
                                                           : "there is no store at",
                              study->path);
        import.paths = (const char *const *)paths.gl_pathv;
        import.path_count = paths.gl_pathc;
    }
    medea_store *store = NULL;
    intake->renames = true;
    medea_status status = medea_study_store(study, MEDEA_STORE_TEMPORARY, &store, err);
    if (status == MEDEA_OK)
        status = medea_intake_read(intake, store, &import, result, err);
    if (status == MEDEA_OK)
        status = medea_study_added_runs(study, store, intake, result, out, count, err);
    if (status == MEDEA_OK && *count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s holds no run", text);
    globfree(&paths);
    return status;
}

medea_status medea_study_runs(medea_study *study, const char *text,
                              const medea_read_options *options, medea_result *result,
                              const medea_stored_run **out, size_t *count, medea_error *err)
{
    medea_status status = medea_study_find_runs(study, text, result, out, count, err);
    if (status != MEDEA_OK || *count > 0)
        return status;
    medea_intake intake = {0};
    status = medea_study_read_runs(study, text, options, &intake, result, out, count, err);
    medea_intake_release(&intake);
    return status;
}

medea_status medea_study_run(medea_study *study, const char *text,
                             const medea_read_options *options, medea_result *result,
                             medea_stored_run *out, medea_error *err)
{
    const medea_stored_run *runs = NULL;
    size_t count = 0;
    const medea_status status = medea_study_runs(study, text, options, result, &runs, &count, err);
    if (status != MEDEA_OK)
        return status;
    if (count > 1)
        return medea_fail(err, MEDEA_ERR_DATA, "%s stands for %zu runs (%s, %s%s); name one", text,
                          count, runs[0].run->name, runs[1].run->name, count > 2 ? "..." : "");
    *out = runs[0];
    return MEDEA_OK;
}
