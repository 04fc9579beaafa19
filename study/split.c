/* A job log, before and since a date. */
#include "analysis/jobs/log.h"
#include "base/zone.h"
#include "ingest/dates.h"
#include "study/distributions.h"
#include <fnmatch.h>
#include <stdio.h>
#include <time.h>

/* How a log's submit times go with dates. */
typedef struct {
    double start; /* Unix time of a submit_time of 0; NaN if the log has no dates */
    medea_zone zone;
} log_calendar;

/* No log runs for this long, so larger submit times are dates themselves, as in a CSV file. */
static const double least_unix_time = 5e8;

static void find_calendar(const medea_dataset *jobs, double first_submit, log_calendar *out)
{
    const char *zone = jobs->run ? medea_facts_find(&jobs->run->metadata, "time_zone") : NULL;
    out->start = jobs->run ? medea_facts_number(&jobs->run->metadata, "start_time") : NAN;
    out->start = isnan(out->start) && first_submit > least_unix_time ? 0 : out->start;
    medea_zone_load(zone ? zone : "UTC", &out->zone, NULL);
}

static medea_label show_time(const log_calendar *calendar, double submit)
{
    medea_label label = medea_real_text(submit);
    const double instant = calendar->start + submit;
    struct tm local;
    if (fabs(instant) < 1e11 &&
        gmtime_r(&(time_t){(time_t)(instant + medea_zone_offset(&calendar->zone, instant))},
                 &local))
        strftime(label.text, sizeof label.text, "%F %R", &local);
    return label;
}

static medea_status parse_split(const char *text, const log_calendar *calendar,
                                const medea_source *source, double *out, medea_error *err)
{
    medea_date date;
    medea_date_order order;
    if (medea_parse_real(text, strlen(text), out))
        return MEDEA_OK;
    const medea_status status = medea_date_order_asked(&source->read, &order, err);
    if (status != MEDEA_OK)
        return status;
    char month[sizeof "2024-03-01"] = "";
    if (fnmatch("[12][0-9][0-9][0-9]-[01][0-9]", text, 0) == 0)
        snprintf(month, sizeof month, "%.7s-01", text);
    if (!medea_parse_date(medea_field_of(*month ? month : text), &date))
        return medea_fail(
            err, MEDEA_ERR_USAGE,
            "--split takes a date such as 2024-03-01 or 2024-03-01T08:00, not '%.60s'", text);
    const double seconds = medea_date_seconds(date, order);
    if (isnan(seconds))
        return medea_fail(
            err, MEDEA_ERR_USAGE,
            "--split: the day of %s could come first or second; write it as 2024-03-01", text);
    if (isnan(calendar->start))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has no dates; give --split a submit_time in seconds", source->text);
    *out = (date.has_zone ? seconds : medea_zone_instant(&calendar->zone, seconds, NAN)) -
           calendar->start;
    return MEDEA_OK;
}

/* Replaces the table by one with the column `period`, and the earlier jobs first. */
static medea_status add_periods(medea_dataset *jobs, double split, medea_error *err)
{
    medea_pool pool = {0};
    const medea_column *submit = medea_table_find(jobs->table, "submit_time");
    size_t *rows = medea_pool_take(&pool, jobs->table->row_count, sizeof *rows), count = 0,
           before = 0;
    for (size_t side = 0; rows && side < 2; side++) {
        before = count;
        for (size_t row = 0; row < jobs->table->row_count; row++)
            if (side ? medea_job_number(submit, row) >= split
                     : medea_job_number(submit, row) < split)
                rows[count++] = row;
    }
    medea_table *table = rows ? medea_table_select(jobs->table, rows, count) : NULL;
    medea_pool_release(&pool);
    if (!table)
        return medea_fail_memory(err);
    table->name = medea_pool_text(&table->pool, jobs->table->name);
    medea_table_destroy(jobs->table);
    jobs->table = table;
    const medea_column *period = medea_table_find(table, "period");
    if (period)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s already has a column called period; compare it with --by",
                          table->name);
    if (medea_table_add_column(table, "period", MEDEA_TEXT, MEDEA_UNIT_NONE))
        for (size_t row = 0; row < count; row++)
            medea_table_set(table, row, table->column_count - 1,
                            medea_string(row < before ? "before" : "since"));
    return table->failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status split_jobs(medea_dataset *jobs, const medea_source *source, const char *date,
                               medea_result *result, medea_error *err)
{
    const medea_column *submit = medea_table_find(jobs->table, "submit_time");
    double first = NAN, last = NAN, split = NAN;
    log_calendar calendar;
    for (size_t row = 0; row < jobs->table->row_count; row++) {
        first = fmin(first, medea_job_number(submit, row));
        last = fmax(last, medea_job_number(submit, row));
    }
    if (isnan(first))
        return medea_fail(err, MEDEA_ERR_DATA, "--split needs a job log, and %s has no submit_time",
                          jobs->table->name);
    find_calendar(jobs, first, &calendar);
    const medea_status status = parse_split(date, &calendar, source, &split, err);
    if (status != MEDEA_OK)
        return status;
    if (!(split > first && split <= last))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "no job of %s was submitted %s %s; the log runs from %s to %s",
                          jobs->table->name, split > first ? "since" : "before", date,
                          show_time(&calendar, first).text, show_time(&calendar, last).text);
    medea_result_title(
        result,
        medea_pool_format(&result->pool, "Before and since %s", show_time(&calendar, split).text),
        jobs->table->name);
    return add_periods(jobs, split, err);
}

medea_status medea_study_compare_split(medea_study *study, medea_source source, const char *date,
                                       uint64_t seed, medea_result *result, medea_error *err)
{
    medea_dataset jobs = {0};
    source.any_columns = true;
    medea_status status = medea_study_load(study, &source, result, &jobs, err);
    if (status == MEDEA_OK)
        status = split_jobs(&jobs, &source, date, result, err);
    if (status == MEDEA_OK)
        status = medea_dataset_choose(&jobs, source.columns, NULL, err);
    if (status == MEDEA_OK)
        status = medea_compare_job_groups(&jobs, "period", date, seed, result, err);
    medea_dataset_release(&jobs);
    return status;
}
