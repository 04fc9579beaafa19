/* Which parameters describe a workload, when the user names none. */
#include "analysis/workload/workload.h"
#include <string.h>

enum { MOST_PARAMETERS = 16, MOST_COUNTERS = 3 };

/* A column with more gaps would cost the analysis too many rows. */
static const double least_share_known = 0.9;

static bool is_informative(const medea_table *table, const medea_column *column)
{
    size_t known = 0;
    double least = NAN, most = NAN;
    for (size_t row = 0; row < table->row_count; row++) {
        const double value = medea_column_number(column, row);
        known += !isnan(value);
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return least < most && (double)known >= least_share_known * (double)table->row_count;
}

/* Adds the column `name`: the sum of the listed columns that the table has. */
static void add_sum(medea_table *table, const char *name, const char *first, const char *second)
{
    if (medea_table_find(table, name) ||
        !medea_table_add_column(table, name, MEDEA_REAL, MEDEA_UNIT_BYTES))
        return;
    const medea_column *parts[] = {medea_table_find(table, first), medea_table_find(table, second)};
    double *sums = table->columns[table->column_count - 1].reals;
    for (size_t row = 0; row < table->row_count; row++)
        sums[row] = (parts[0] ? medea_column_number(parts[0], row) : 0) +
                    (parts[1] ? medea_column_number(parts[1], row) : 0);
}

static bool is_listed(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static size_t count_unqualified(const medea_dataset *data)
{
    size_t count = 0;
    for (size_t i = 0; i < data->chosen_count; i++)
        count +=
            !strchr(data->chosen[i]->name, ':') && is_informative(data->table, data->chosen[i]);
    return count;
}

/* Whether the column suits a run of that kind. Of a run's counters, only the first few do. */
static bool suits(const medea_dataset *data, const char *kind, const medea_column *column,
                  size_t *counters)
{
    static const char *const of_jobs[] = {"run_time", "processors", "wait_time", "memory", NULL};
    static const char *const of_regions[] = {"execution", "visits", "bytes", "io_bytes", NULL};
    if (strcmp(kind, "jobs") == 0)
        return is_listed(column->name, of_jobs);
    if (strcmp(kind, "trace") != 0 && strcmp(kind, "profile") != 0)
        return true;
    const uint32_t metric = data->run ? medea_run_find_metric(data->run, column->name) : MEDEA_NONE;
    return is_listed(column->name, of_regions) ||
           (metric != MEDEA_NONE && data->run->metrics[metric].kind <= MEDEA_METRIC_INCREMENT &&
            !strstr(column->name, "bytes_") && !medea_starts_with(column->name, "messages_") &&
            strcmp(column->name, "descheduled") != 0 && /* of the machine, not of the workload */
            ++*counters <= MOST_COUNTERS);
}

medea_status medea_workload_choose(medea_dataset *data, const char *kind, medea_result *result,
                                   medea_error *err)
{
    if (strcmp(kind, "trace") == 0 || strcmp(kind, "profile") == 0) {
        add_sum(data->table, "bytes", "bytes_sent", "bytes_received");
        add_sum(data->table, "io_bytes", "io_bytes_read", "io_bytes_written");
    }
    const medea_status status =
        data->table->failed ? medea_fail_memory(err) : medea_dataset_choose(data, NULL, NULL, err);
    if (status != MEDEA_OK)
        return status;
    /* A series per CPU or disk repeats the total, if there is one. */
    const bool skips_entities = strcmp(kind, "series") == 0 && count_unqualified(data) >= 2;
    const bool is_plain = strcmp(kind, "table") == 0; /* its user is told of each column left out */
    size_t kept = 0, counters = 0;
    for (size_t i = 0; i < data->chosen_count; i++) {
        const medea_column *column = data->chosen[i];
        if (is_plain || (is_informative(data->table, column) &&
                         !(skips_entities && strchr(column->name, ':')) &&
                         suits(data, kind, column, &counters)))
            data->chosen[kept++] = column;
    }
    if (kept > MOST_PARAMETERS)
        medea_warn(
            result,
            "the report uses the first %d of the %zu columns of %s; `cluster` and `fit` take any",
            MOST_PARAMETERS, kept, data->table->name);
    data->chosen_count = MEDEA_MIN(kept, MOST_PARAMETERS);
    return kept > 0 ? MEDEA_OK
                    : medea_fail(err, MEDEA_ERR_DATA, "no parameter varies from %s to %s",
                                 data->noun, data->noun);
}
