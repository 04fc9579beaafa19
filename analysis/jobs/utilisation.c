#include "analysis/jobs/jobs.h"
#include <string.h>

enum { BINS = 200 };

typedef struct {
    const medea_column *submit, *wait, *run_time, *processors;
    size_t count, placed, without_wait;
    double first, last, used, busy[BINS + 1];
} timeline;

/* When the job at `row` started, or NaN if it cannot be placed. */
static double start_of(const timeline *self, size_t row)
{
    const double used =
        medea_column_number(self->run_time, row) * medea_column_number(self->processors, row);
    return used > 0 ? medea_column_number(self->submit, row) +
                          fmax(medea_column_number(self->wait, row), 0)
                    : NAN;
}

static void find_span(timeline *self)
{
    self->first = self->last = NAN;
    for (size_t row = 0; row < self->count; row++) {
        const double start = start_of(self, row);
        self->first = fmin(self->first, start);
        self->last = fmax(self->last, start + medea_column_number(self->run_time, row));
        self->placed += !isnan(start);
        self->without_wait += !isnan(start) && isnan(medea_column_number(self->wait, row));
    }
}

static void fill_bins(timeline *self)
{
    const double width = (self->last - self->first) / BINS;
    for (size_t row = 0; row < self->count; row++) {
        const double from = (start_of(self, row) - self->first) / width;
        if (isnan(from))
            continue;
        const double to = from + medea_column_number(self->run_time, row) / width;
        const double processors = medea_column_number(self->processors, row);
        self->used += processors * medea_column_number(self->run_time, row);
        for (size_t bin = (size_t)from; bin < BINS && (double)bin < to; bin++)
            self->busy[bin] += processors * (fmin(to, (double)bin + 1) - fmax(from, (double)bin));
    }
    self->busy[BINS] = self->busy[BINS - 1];
}

static void draw(const timeline *self, double machine, medea_result *result)
{
    const double span = self->last - self->first;
    double times[BINS + 1];
    for (size_t bin = 0; bin <= BINS; bin++)
        times[bin] = span * (double)bin / BINS;
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){.name = "utilisation",
                                .title = "Processors in use",
                                .caption = medea_pool_format(&result->pool,
                                                             "Each step is the mean over %s.",
                                                             medea_show_seconds(span / BINS)),
                                .x = {"time since the first job", MEDEA_UNIT_SECONDS, .max = span},
                                .y = {"processors", .from_zero = true},
                                .leads = true});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STACKED_AREA, "in use", .count = BINS + 1,
                                            .x = times, .y = self->busy});
    if (machine > 0)
        medea_figure_add(figure,
                         &(medea_layer){MEDEA_MARK_LINE, "machine", MEDEA_COLOUR_BLACK,
                                        .dashed = true, .count = 2, .x = (double[]){0, span},
                                        .y = (double[]){machine, machine}});
}

medea_status medea_jobs_utilisation(const medea_dataset *jobs, medea_result *result,
                                    medea_error *err)
{
    const medea_table *table = jobs->table;
    timeline self = {medea_table_find(table, "submit_time"), medea_table_find(table, "wait_time"),
                     medea_table_find(table, "run_time"), medea_table_find(table, "processors"),
                     .count = table->row_count};
    find_span(&self);
    const double span = self.last - self.first;
    if (!(span > 0) || !isfinite(span))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "utilisation needs jobs with a submit time, a run time and processors");
    fill_bins(&self);
    const double machine = jobs->run ? medea_facts_number(&jobs->run->metadata, "processors") : NAN;
    if (machine > 0)
        medea_lead(result, &(medea_lead_facts){.figure = "utilisation"},
                   "On average %s of the machine's %s were in use: a utilisation of %s.",
                   medea_show_number(round(10 * self.used / span) / 10),
                   medea_show_count(machine, "processor"),
                   medea_show_share(self.used / span / machine));
    else
        medea_finding(result,
                      "The jobs used %s on average; the log does not give the machine's size.",
                      medea_show_count(round(10 * self.used / span) / 10, "processor"));
    medea_result_value(result, "utilisation", medea_real(self.used / span / machine),
                       MEDEA_UNIT_SHARE);
    if (self.without_wait > 0)
        medea_note(
            result,
            "%s of the %s jobs that ran have no wait time, and are placed at their submit time.",
            medea_show_number(self.without_wait), medea_show_number(self.placed));
    draw(&self, machine, result);
    return MEDEA_OK;
}
