#include "study/jobs.h"
#include "analysis/jobs/jobs.h"
#include "base/text.h"
#include <string.h>

medea_status medea_study_run_or_jobs(medea_study *study, medea_source source, medea_result *result,
                                     medea_stored_run *run, medea_dataset *jobs, medea_error *err)
{
    source.whole_run = run;
    source.any_columns = true;
    const medea_status status = medea_study_load(study, &source, result, jobs, err);
    if (status != MEDEA_OK)
        return status;
    if (run->run)
        return source.where ? medea_fail(err, MEDEA_ERR_USAGE, "--where is for job logs")
                            : MEDEA_OK;
    const medea_column *runs = medea_table_find(jobs->table, "run");
    size_t others = 0;
    for (size_t row = 1; runs && runs->type == MEDEA_TEXT && row < jobs->table->row_count; row++)
        others += runs->codes[row] != runs->codes[0];
    if (others > 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s stands for %zu runs (%s, %s%s); name one",
                          source.text, runs->words.count, runs->words.strings[0],
                          runs->words.strings[runs->words.count > 1],
                          runs->words.count > 2 ? "..." : "");
    if (!medea_is_job_log(jobs->table))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s is no trace, no profile, and no job log with the columns "
                          "submit_time, run_time and processors",
                          jobs->table->name);
    return MEDEA_OK;
}

/* "120", or "+20%" of the log's own. */
static bool parse_setting(const char *text, double most, medea_job_setting *out)
{
    const bool is_factor = (*text == '+' || *text == '-') && medea_ends_with(text, "%");
    double number = NAN;
    medea_parse_real(text, strlen(text) - is_factor, &number);
    *out = (medea_job_setting){is_factor ? 1 + number / 100 : number, is_factor};
    return out->value >= 1e-6 && out->value <= (is_factor ? 1000 : most);
}

static bool set_policy(const char *text, medea_job_change *change)
{
    change->has_policy = true;
    change->policy = strcasecmp(text, "fcfs") == 0 ? MEDEA_POLICY_FCFS : MEDEA_POLICY_EASY;
    return change->policy == MEDEA_POLICY_FCFS || strcasecmp(text, "easy") == 0;
}

static bool set_processors(const char *text, medea_job_change *change)
{
    const medea_job_setting *size = &change->processors;
    return parse_setting(text, MEDEA_MOST_PROCESSORS, &change->processors) &&
           (size->is_factor || (size->value == floor(size->value) && *text != '+'));
}

static bool set_load(const char *text, medea_job_change *change)
{
    return parse_setting(text, 1000, &change->load);
}

static bool set_limits(const char *text, medea_job_change *change)
{
    change->exact_limits = strcasecmp(text, "exact") == 0;
    return change->exact_limits || strcasecmp(text, "logged") == 0;
}

typedef struct {
    const char *list, *usage;
    bool (*set)(const char *text, medea_job_change *change);
} job_option;

/* Replaces each of the changes by one for every item of the option's list. */
static medea_status combine(const job_option *option, medea_job_change *changes, size_t *count,
                            medea_pool *pool, medea_error *err)
{
    size_t item_count;
    const char **items = medea_split(pool, option->list, ',', &item_count);
    if (item_count == 0)
        return pool->failed ? medea_fail_memory(err)
                            : medea_fail(err, MEDEA_ERR_USAGE, "%s", option->usage);
    if (*count * item_count > MEDEA_MOST_CONFIGURATIONS)
        return medea_fail(err, MEDEA_ERR_USAGE, "the lists make more than %d configurations",
                          MEDEA_MOST_CONFIGURATIONS);
    *count *= item_count;
    for (size_t i = *count; i-- > 0;) {
        changes[i] = changes[i / item_count];
        if (!option->set(items[i % item_count], &changes[i]))
            return medea_fail(err, MEDEA_ERR_USAGE, "%s, not '%.40s'", option->usage,
                              items[i % item_count]);
    }
    return MEDEA_OK;
}

medea_status medea_study_job_whatif(const medea_dataset *jobs,
                                    const medea_job_whatif_options *options, medea_result *result,
                                    medea_error *err)
{
    const job_option lists[] = {
        {options->policies, "--policy takes easy or fcfs", set_policy},
        {options->processors, "--processors takes whole numbers from 1, or changes such as +20%",
         set_processors},
        {options->loads, "--load takes shares of the machine such as 0.9, or changes such as +20%",
         set_load},
        {options->limits, "--limits takes logged or exact", set_limits}};
    medea_job_change changes[MEDEA_MOST_CONFIGURATIONS] = {{.speed = options->speed}};
    size_t count = 1;
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(lists); i++)
        if (lists[i].list)
            status = combine(&lists[i], changes, &count, &result->pool, err);
    medea_result_title(result, "What if", jobs->table->name);
    return status == MEDEA_OK ? medea_jobs_whatif(jobs, changes, count, options->seed, result, err)
                              : status;
}

medea_status medea_study_job_efficiency(const medea_dataset *jobs, medea_result *result,
                                        medea_error *err)
{
    medea_result_title(result, "Waste and waiting", jobs->table->name);
    medea_status status = medea_jobs_waste(jobs, result, err);
    if (status != MEDEA_OK)
        return status;
    const size_t item_count = result->item_count;
    medea_result_section(result, "waits", "Who waits");
    status = medea_jobs_waits(jobs, result, err);
    if (status != MEDEA_ERR_DATA)
        return status;
    medea_result_truncate(result, item_count);
    medea_finding(result, "The log gives no wait times.");
    return MEDEA_OK;
}
