#include "analysis/describe/means.h"
#include "base/text.h"
#include <string.h>

enum { METRIC, ENTITY, HOST, UNIT, SAMPLES, MEAN, MOST_NAMED = 4 };

/* What people look at first comes first. Samples of unknown length weigh as the others' mean. */
static const char means_query[] =
    "SELECT metric, entity, host, unit, count(value) AS samples,"
    " (total(value * interval) + total(iif(interval IS NULL, value, 0)) * ifnull(avg(interval), 1))"
    " / (total(interval) + total(interval IS NULL) * ifnull(avg(interval), 1)) AS mean,"
    " min(value) AS min, max(value) AS max%s"
    " FROM samples WHERE run = %s AND value IS NOT NULL GROUP BY host, entity, metric"
    " ORDER BY host,"
    " metric NOT IN ('%%user', '%%usr', '%%system', '%%sys', '%%iowait', 'us', 'sy', 'wa',"
    " 'usr', 'sys', 'wai', 'utilization.gpu', 'task-clock', 'cycles', 'instructions'),"
    " ifnull(entity, 'all') <> 'all', entity, mean DESC, metric";

static void add_amount(const medea_table *means, size_t row, size_t column, medea_text *text)
{
    const medea_value entity = medea_column_value(&means->columns[ENTITY], row),
                      unit = medea_column_value(&means->columns[UNIT], row);
    const char *metric = medea_column_value(&means->columns[METRIC], row).text;
    medea_text_add(text, metric);
    if (entity.type == MEDEA_TEXT && strcmp(entity.text, "all") != 0)
        medea_text_format(text, " of %s", entity.text);
    medea_text_format(text, " %s",
                      medea_show_number(medea_column_number(&means->columns[column], row)));
    if (unit.type == MEDEA_TEXT && strcmp(unit.text, "1/s") == 0)
        medea_text_add(text, medea_ends_with(metric, "/s") ? "" : "/s");
    else if (unit.type == MEDEA_TEXT)
        medea_text_format(text, "%s%s", *unit.text == '%' ? "" : " ", unit.text);
}

static void say(const medea_table *means, bool are_counts, medea_result *result)
{
    const medea_value host = medea_column_value(&means->columns[HOST], 0);
    size_t count = 1;
    while (count < MEDEA_MIN(means->row_count, MOST_NAMED) &&
           medea_column_value(&means->columns[HOST], count).text == host.text)
        count++;
    medea_text text = {0};
    for (size_t row = 0; row < count; row++) {
        medea_text_add_separator(&text, row, count);
        add_amount(means, row, are_counts ? means->column_count - 1 : MEAN, &text);
    }
    medea_headline(result, "%s%s%s: %s.", are_counts ? "In all" : "On average over time",
                   host.type == MEDEA_TEXT ? " on " : "", host.type == MEDEA_TEXT ? host.text : "",
                   medea_text_string(&text));
    medea_text_release(&text);
}

static medea_status introduce(const medea_stored_run *series, size_t count, medea_result *result,
                              medea_error *err)
{
    const medea_value name = medea_string(series->run->name);
    medea_table *extent = NULL;
    const medea_status status =
        medea_store_execute(series->store,
                            "SELECT max(time) - min(time - ifnull(interval, 0)), count(DISTINCT "
                            "host) FROM samples WHERE run = ?1",
                            &name, 1, &extent, err);
    if (status != MEDEA_OK)
        return status;
    const double seconds = medea_column_number(&extent->columns[0], 0),
                 hosts = medea_column_number(&extent->columns[1], 0);
    medea_introduce(
        result, "The monitor recorded %s series%s%s%s.", medea_show_number(count),
        hosts > 1 ? medea_pool_format(&result->pool, " on %s hosts", medea_show_number(hosts)) : "",
        seconds > 0 ? " over " : "", seconds > 0 ? medea_show_seconds(seconds) : "");
    medea_table_destroy(extent);
    return MEDEA_OK;
}

medea_status medea_series_means(const medea_stored_run *series, medea_result *result,
                                medea_error *err)
{
    const bool are_counts = strcmp(series->run->format, "perf-stat") == 0;
    medea_text name = {0};
    medea_text_add_quoted(&name, series->run->name, '\'');
    const char *query =
        medea_pool_format(&result->pool, means_query, are_counts ? ", total(value) AS total" : "",
                          medea_text_keep(&name, &result->pool));
    medea_rows *rows = NULL;
    medea_table *means = NULL;
    medea_status status = medea_store_query(series->store, query, true, &rows, err);
    if (status == MEDEA_OK)
        status = medea_rows_collect(rows, &means, err);
    medea_rows_close(rows);
    if (status != MEDEA_OK)
        return status;
    if (means->row_count == 0) {
        medea_table_destroy(means);
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no value", series->run->name);
    }
    const size_t count = means->row_count;
    say(means, are_counts, result);
    medea_result_adopt_table(result, "means", "Each series, with its mean weighted by interval",
                             MEDEA_SHOW_HEAD, means);
    return introduce(series, count, result, err);
}
