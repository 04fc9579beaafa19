#include "analysis/components/internal.h"
#include <string.h>

static bool is_time(const medea_metric *metric)
{
    return strcmp(metric->name, "time") == 0;
}

void medea_tally_clear(const medea_run *run, double *tally)
{
    memset(tally, 0, MEDEA_ACTIVITY_COUNT * sizeof *tally);
    for (size_t i = 0; i < run->metric_count; i++) {
        const medea_metric_kind kind = run->metrics[i].kind;
        tally[MEDEA_ACTIVITY_COUNT + i] =
            kind == MEDEA_METRIC_LEVEL || kind == MEDEA_METRIC_MINIMUM ? NAN : 0;
    }
}

void medea_tally_add(const medea_run *run, double *tally, uint32_t metric, double value)
{
    if (metric == MEDEA_NONE)
        return;
    double *total = &tally[MEDEA_ACTIVITY_COUNT + metric];
    const medea_metric_kind kind = run->metrics[metric].kind;
    *total = kind == MEDEA_METRIC_LEVEL     ? fmax(*total, value)
             : kind == MEDEA_METRIC_MINIMUM ? fmin(*total, value)
                                            : *total + value;
}

static void add_seconds(medea_table *table, const char *name)
{
    medea_table_add_column(table, name, MEDEA_REAL, MEDEA_UNIT_SECONDS);
}

void medea_tally_add_columns(const medea_run *run, bool by_activity, medea_table *table)
{
    add_seconds(table, "execution");
    for (medea_activity activity = 0; by_activity && activity < MEDEA_ACTIVITY_COUNT; activity++) {
        if (activity == MEDEA_SEND)
            add_seconds(table, "communication");
        add_seconds(table, medea_activity_name(activity));
    }
    for (size_t i = 0; table && i < run->metric_count; i++) {
        const medea_metric *metric = &run->metrics[i];
        const char *name = metric->name;
        while (medea_table_find(table, name) && !table->pool.failed)
            name = medea_pool_format(&table->pool, "%s_metric", name);
        const medea_unit unit = strcmp(metric->unit, "s") == 0       ? MEDEA_UNIT_SECONDS
                                : strcmp(metric->unit, "bytes") == 0 ? MEDEA_UNIT_BYTES
                                                                     : MEDEA_UNIT_NONE;
        if (!is_time(metric))
            medea_table_add_column(table, name, MEDEA_REAL, unit);
    }
}

medea_value *medea_tally_values(const medea_run *run, bool by_activity, const double *tally,
                                medea_value *values)
{
    bool has_time = false;
    for (size_t i = 0; i < run->metric_count && !has_time; i++)
        has_time = is_time(&run->metrics[i]);
    double execution = has_time ? 0 : NAN, communication = execution;
    for (medea_activity activity = 0; activity < MEDEA_ACTIVITY_COUNT; activity++) {
        execution += tally[activity];
        communication += medea_is_communication(activity) ? tally[activity] : 0;
    }
    *values++ = medea_real(execution);
    for (medea_activity activity = 0; by_activity && activity < MEDEA_ACTIVITY_COUNT; activity++) {
        if (activity == MEDEA_SEND)
            *values++ = medea_real(communication);
        *values++ = medea_real(has_time ? tally[activity] : NAN);
    }
    for (size_t i = 0; i < run->metric_count; i++)
        if (!is_time(&run->metrics[i]))
            *values++ = medea_real(tally[MEDEA_ACTIVITY_COUNT + i]);
    return values;
}
