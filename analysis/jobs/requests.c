#include "analysis/jobs/jobs.h"
#include "base/sort.h"
#include <stdlib.h>

enum { BINS = 20 };

/* `shares` are sorted; the last bar holds the jobs that reached their request. */
static void draw(const double *shares, size_t count, medea_result *result)
{
    double left[BINS + 1], right[BINS + 1], zeros[BINS + 1] = {0}, heights[BINS + 1] = {0};
    for (size_t bin = 0; bin <= BINS; bin++) {
        left[bin] = (double)bin / BINS;
        right[bin] = (double)(bin + 1) / BINS;
    }
    for (size_t i = 0; i < count; i++)
        heights[(size_t)(fmin(shares[i], 1) * BINS)] += 1 / (double)count;
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "requests",
                        .title = "Run time as a share of the time requested",
                        .caption = "Exact requests would put every job just left of 100%.",
                        .x = {"run time / requested time", MEDEA_UNIT_SHARE, .max = 1 + 1.0 / BINS},
                        .y = {"share of the jobs", MEDEA_UNIT_SHARE, .from_zero = true}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BOXES, "ended in time", 0, .count = BINS,
                                            .x = left, .y = zeros, .x2 = right, .y2 = heights});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BOXES, "reached the request", 1, .count = 1,
                                            .x = left + BINS, .y = zeros, .x2 = right + BINS,
                                            .y2 = heights + BINS});
}

static void report(const double *shares, size_t count, medea_result *result)
{
    double tiny = 0, reached = 0;
    for (size_t i = 0; i < count; i++) {
        tiny += shares[i] < 0.1;
        reached += shares[i] >= 1;
    }
    const double median = medea_quantile(shares, count, 0.5);
    medea_headline(
        result,
        "The median job used %s of the time that it asked for. %s used under a tenth, and %s "
        "reached their request.",
        medea_show_share(median), medea_show_share(tiny / (double)count),
        medea_show_share(reached / (double)count));
    medea_result_value(result, "median_request_used", medea_real(median), MEDEA_UNIT_SHARE);
    medea_result_value(result, "reached_request", medea_real(reached / (double)count),
                       MEDEA_UNIT_SHARE);
    draw(shares, count, result);
}

/* Used CPU time over allocated time, for the jobs that give both. */
static void report_cpu_efficiency(const medea_table *jobs, medea_result *result)
{
    const medea_column *cpu_time = medea_table_find(jobs, "cpu_time"),
                       *run_time = medea_table_find(jobs, "run_time");
    const medea_column *processors = medea_table_find(jobs, "processors");
    double used = 0, allocated = 0;
    for (size_t row = 0; row < jobs->row_count; row++) {
        const double held =
            medea_column_number(run_time, row) * medea_column_number(processors, row);
        if (held > 0 && !isnan(medea_column_number(cpu_time, row))) {
            used += medea_column_number(cpu_time, row);
            allocated += held;
        }
    }
    if (allocated <= 0)
        return;
    medea_finding(result, "Jobs kept the processors that they held busy for %s of the time.",
                  medea_show_share(used / allocated));
    medea_result_value(result, "cpu_efficiency", medea_real(used / allocated), MEDEA_UNIT_SHARE);
}

medea_status medea_jobs_requests(const medea_dataset *jobs, medea_result *result, medea_error *err)
{
    const medea_column *run_time = medea_table_find(jobs->table, "run_time");
    const medea_column *requested = medea_table_find(jobs->table, "requested_time");
    double *shares = calloc(jobs->table->row_count + 1, sizeof *shares);
    if (!shares)
        return medea_fail_memory(err);
    size_t count = 0;
    const size_t items_before = result->item_count;
    for (size_t row = 0; row < jobs->table->row_count; row++) {
        const double share =
            medea_column_number(run_time, row) / medea_column_number(requested, row);
        if (share > 0 && isfinite(share))
            shares[count++] = share;
    }
    medea_sort(shares, count);
    if (count > 0)
        report(shares, count, result);
    free(shares);
    report_cpu_efficiency(jobs->table, result);
    return result->item_count > items_before
               ? MEDEA_OK
               : medea_fail(err, MEDEA_ERR_DATA, "the log gives no requested times");
}
