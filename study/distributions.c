#include "study/distributions.h"
#include "analysis/benchmarks/report.h"
#include "analysis/jobs/change.h"

/* Each group is a side, with the baseline first. */
static medea_status compare_timings(const medea_dataset *data, const char *time,
                                    const medea_group_options *options, medea_result *result,
                                    medea_error *err)
{
    medea_suite suite = {0};
    medea_compared_groups grouping;
    medea_timing_columns columns;
    medea_status status = medea_grouping_find(data, &options->groups, &suite.pool, &grouping, err);
    if (status == MEDEA_OK)
        status = medea_timing_columns_find(data->table, time, grouping.by, &columns, err);
    suite.side_count = status == MEDEA_OK ? grouping.groups.count : 0;
    const char **names = medea_pool_take(&suite.pool, suite.side_count, sizeof *names);
    suite.sides = names;
    for (size_t side = 0; names && side < suite.side_count; side++) {
        const medea_group *group =
            &grouping.groups
                 .items[side == 0 ? grouping.baseline : side - (side <= grouping.baseline)];
        names[side] = group->name;
        medea_suite_add(&suite, side, data->table, &columns, group);
    }
    if (status == MEDEA_OK)
        status = medea_suite_compare(&suite, options->gate_percent, result, err);
    medea_suite_release(&suite);
    return status;
}

medea_status medea_study_compare_groups(medea_study *study, medea_source source,
                                        const medea_group_options *options, medea_result *result,
                                        medea_error *err)
{
    medea_dataset data = {0};
    source.except = options->groups.by;
    medea_status status = medea_study_load(study, &source, result, &data, err);
    if (status == MEDEA_OK) {
        medea_result_title(
            result, medea_pool_format(&result->pool, "Distributions by %s", options->groups.by),
            data.table->name);
        status = isnan(options->gate_percent)
                     ? medea_distributions_compare(&data, &options->groups, result, err)
                     : compare_timings(&data, source.columns, options, result, err);
    }
    medea_dataset_release(&data);
    return status;
}

/* The table `mix` goes last, so that `tests` stays the first. */
static void move_to_end(medea_result *result, const char *table)
{
    medea_item *item = medea_result_find(result, MEDEA_ITEM_TABLE, table);
    if (!item)
        return;
    const medea_item moved = *item;
    memmove(item, item + 1, (size_t)(result->items + result->item_count - item - 1) * sizeof *item);
    result->items[result->item_count - 1] = moved;
}

medea_status medea_compare_job_groups(const medea_dataset *jobs, const char *by, const char *date,
                                      uint64_t seed, medea_result *result, medea_error *err)
{
    const medea_distribution_options options = {by, .seed = seed};
    medea_pool pool = {0};
    medea_compared_groups grouping;
    medea_status status = medea_grouping_find(jobs, &options, &pool, &grouping, err);
    if (status == MEDEA_OK)
        status = medea_jobs_explain_change(jobs, &grouping.groups, date, seed, result, err);
    if (status == MEDEA_OK)
        status = medea_distributions_compare(jobs, &options, result, err);
    move_to_end(result, "mix");
    medea_pool_release(&pool);
    return status;
}
