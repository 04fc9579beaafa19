/* The one list of granularities. */
#include "analysis/components/internal.h"
#include "base/text.h"
#include "trace/inquiry.h"
#include <string.h>

static medea_status open_jobs(const medea_component_source *source, medea_rows **out,
                              medea_error *err)
{
    medea_text sql = {0};
    medea_text_add(&sql, "SELECT * FROM jobs WHERE run = ");
    medea_text_add_quoted(&sql, source->run->name, '\'');
    const medea_status status = sql.failed
                                    ? medea_fail_memory(err)
                                    : medea_store_query(source->store, sql.data, true, out, err);
    medea_text_release(&sql);
    return status;
}

static const medea_granularity granularities[] = {
    {"run", "run", "trace profile", medea_open_sums, 0},
    {"location", "location", "trace profile", medea_open_sums, MEDEA_BY_LOCATION},
    {"region", "region", "trace profile", medea_open_sums, MEDEA_BY_REGION},
    {"callpath", "call path", "trace profile", medea_open_sums, MEDEA_BY_CALLPATH},
    {"region-location", "component", "trace profile", medea_open_sums,
     MEDEA_BY_REGION | MEDEA_BY_LOCATION},
    {"routine", "routine", "trace profile", medea_open_sums, MEDEA_BY_ROUTINE},
    {"routine-location", "component", "trace profile", medea_open_sums,
     MEDEA_BY_ROUTINE | MEDEA_BY_LOCATION},
    {"visit", "visit", "trace", medea_open_visits, 0},
    {"burst", "burst", "trace", medea_open_bursts, 0},
    {"message", "message", "trace", medea_open_sends, 0},
    {"kernel", "kernel", "trace", medea_open_kernels, 0},
    {"job", "job", "jobs", open_jobs, 0},
    {"interval", "interval", "series", medea_open_intervals, 0},
    {"iteration", "iteration", "trace profile", medea_open_iterations, 0},
    {"series", "value", "trace profile", medea_open_series, 0},
};

const medea_granularity *medea_granularity_find(const char *name)
{
    for (size_t i = 0; i < MEDEA_COUNT(granularities); i++)
        if (strcmp(granularities[i].name, name) == 0)
            return &granularities[i];
    return NULL;
}

const medea_granularity *medea_granularity_default(const char *kind)
{
    if (strcmp(kind, "table") == 0)
        return NULL;
    return medea_granularity_find(strcmp(kind, "jobs") == 0     ? "job"
                                  : strcmp(kind, "series") == 0 ? "interval"
                                                                : "region-location");
}

const char *medea_kind_phrase(const char *kind)
{
    static const char *const phrases[][2] = {{"trace", "a trace"},
                                             {"profile", "a profile"},
                                             {"series", "a time series"},
                                             {"jobs", "a job log"}};
    for (size_t i = 0; i < MEDEA_COUNT(phrases); i++)
        if (strcmp(phrases[i][0], kind) == 0)
            return phrases[i][1];
    return "a plain table";
}

static medea_status refuse(const medea_run *run, const char *kind,
                           const medea_granularity *granularity, medea_error *err)
{
    medea_text others = {0};
    for (size_t i = 0; i < MEDEA_COUNT(granularities); i++)
        if (strstr(granularities[i].kinds, kind))
            medea_text_format(&others, "%s%s", others.length ? ", " : "it has them by ",
                              granularities[i].name);
    medea_error_set(err, "%s is %s, which has no components by %s; %s", run->name,
                    medea_kind_phrase(kind), granularity->name,
                    others.length ? others.data : "its rows are a SOURCE as they are");
    medea_text_release(&others);
    return MEDEA_ERR_DATA;
}

medea_status medea_components_open(const medea_stored_run *run,
                                   const medea_granularity *granularity, const char *rules,
                                   medea_rows **out, medea_error *err)
{
    if (!strstr(granularity->kinds, run->kind))
        return refuse(run->run, run->kind, granularity, err);
    medea_regions activities = {0};
    medea_status status = medea_regions_classify(run->run, rules, &activities, err);
    if (status == MEDEA_OK)
        status = granularity->open(
            &(medea_component_source){run->store, run->run, granularity, &activities,
                                      run->inquiry ? run->inquiry->pieces.forks : NULL},
            out, err);
    medea_regions_release(&activities);
    return status;
}

medea_status medea_components_load(const medea_stored_run *run, const char *by, const char *rules,
                                   medea_table **out, medea_error *err)
{
    medea_rows *rows = NULL;
    medea_status status = medea_components_open(run, medea_granularity_find(by), rules, &rows, err);
    if (status == MEDEA_OK)
        status = medea_rows_collect(rows, out, err);
    medea_rows_close(rows);
    return status;
}
