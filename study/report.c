#include "study/report.h"
#include "analysis/benchmarks/report.h"
#include "analysis/calls/calls.h"
#include "analysis/components/components.h"
#include "analysis/describe/means.h"
#include "analysis/dynamics/dynamics.h"
#include "analysis/jobs/jobs.h"
#include "analysis/node/node.h"
#include "analysis/overview/overview.h"
#include "analysis/profile/profile.h"
#include "analysis/workload/workload.h"
#include "base/draft.h"
#include "plots/plots.h"
#include "study/causes.h"
#include "study/compare.h"
#include "study/internal.h"
#include "study/window_command.h"
#include <string.h>
#include <unistd.h>

enum { MOST_REGIONS = 100 };

static void add_title(const medea_stored_run *stored, medea_result *result)
{
    const medea_run *run = stored->run;
    medea_text subtitle = {0};
    medea_text_format(&subtitle, "%s (%s)", medea_kind_phrase(stored->kind), run->format);
    for (size_t i = 0; i < run->parameters.count; i++)
        medea_text_format(&subtitle, "%s%s=%s", i ? ", " : ": ", run->parameters.items[i].name,
                          run->parameters.items[i].value);
    medea_result_title(result, run->name, medea_text_string(&subtitle));
    medea_text_release(&subtitle);
}

/* Statistics of the workload answer none of a reader's first questions, except about a table. */
static void put_in_background(medea_result *result, size_t first_item)
{
    for (size_t i = first_item; i < result->item_count; i++) {
        result->items[i].headline = false;
        if (result->items[i].kind == MEDEA_ITEM_SECTION)
            result->items[i].show = MEDEA_SHOW_DETAIL;
    }
}

/* A replay and the devices' analysis give better leads, where they apply. */
static medea_status add_overview(const medea_stored_run *stored, const char *rules,
                                 medea_result *result, medea_error *err)
{
    const bool is_parallel = medea_result_find(result, MEDEA_ITEM_SECTION, "efficiency") != NULL;
    const medea_status status = medea_overview(stored, rules, result, err);
    if (status != MEDEA_OK || medea_result_find(result, MEDEA_ITEM_SECTION, "gains") ||
        medea_has_streams(stored->run))
        return status;
    const medea_status led = medea_overview_leads(stored->inquiry, is_parallel, result, err);
    return led == MEDEA_ERR_DATA ? MEDEA_OK : led;
}

/* The series of the monitors that watched a run's nodes. */
typedef struct {
    const medea_stored_run *series;
    size_t count;
} monitors;

static void report_run(const medea_stored_run *stored, monitors beside,
                       const medea_report_options *options, medea_outline *outline)
{
    medea_result *result = outline->result;
    medea_error *err = &outline->error;
    const bool is_trace = strcmp(stored->kind, "trace") == 0;
    if (is_trace && stored->run->callpath_count == 0) {
        medea_headline(result,
                       "The trace has no calls or states, so it does not tell where time goes. Its "
                       "counters are a SOURCE with --from counter_readings.");
        outline->answered++;
        return;
    }
    const medea_dynamics_options over_time = {{.rules = options->rules}, .in_report = true};
    if (strcmp(stored->kind, "series") == 0) {
        (void)MEDEA_STEP(outline, "resources", "Which resource was saturated?",
                         medea_saturation(stored, result, err));
        (void)MEDEA_STEP(outline, "overview", "Overview", medea_series_means(stored, result, err));
    }
    if (strcmp(stored->kind, "profile") == 0 &&
        medea_run_find_metric(stored->run, "time") == MEDEA_NONE)
        (void)MEDEA_STEP(outline, "regions", "The heaviest regions",
                         medea_profile(stored->store, stored->run,
                                       &(medea_profile_options){.top = MOST_REGIONS}, result, err));
    if (is_trace || strcmp(stored->kind, "profile") == 0) {
        medea_report_causes(stored, options->rules, options->seed, outline);
        (void)MEDEA_STEP(outline, "overview", "Where does the time go?",
                         add_overview(stored, options->rules, result, err));
        (void)MEDEA_STEP(outline, "calls", "Flame graph: which calls take the time?",
                         medea_call_view(&(medea_call_side){stored->run->name, stored, 1}, 1, NULL,
                                         result, err));
        (void)MEDEA_STEP(outline, "dynamics", "What changes over time?",
                         medea_dynamics_of_run(stored, &over_time, result, err));
        if (beside.count > 0)
            (void)MEDEA_STEP(
                outline, "node", "What did the node do meanwhile?",
                medea_node_during(stored->inquiry, beside.series, beside.count, result, err));
    }
    medea_dataset data = {0};
    if (outline->status == MEDEA_OK)
        outline->status = medea_load_run_rows(stored, options->rules, &data, err);
    if (outline->status != MEDEA_OK)
        return;
    if (medea_is_benchmark_run(stored->run)) {
        (void)MEDEA_STEP(outline, "benchmarks", "Benchmarks",
                         medea_suite_describe(data.table, result, err));
        medea_dataset_release(&data);
        return;
    }
    if (strcmp(stored->kind, "jobs") == 0)
        medea_jobs_report(&data, outline);
    if (strcmp(stored->kind, "series") == 0 &&
        medea_workload_choose(&data, stored->kind, NULL, NULL) == MEDEA_OK)
        (void)MEDEA_STEP(outline, "dynamics", "What changes over time?",
                         medea_dynamics_of_columns(&data, &over_time, result, err));
    if (strcmp(stored->kind, "table") == 0)
        medea_introduce(result, "The table has %s rows and %zu columns.",
                        medea_show_number(data.table->row_count), data.table->column_count);
    const size_t first_statistic = result->item_count;
    medea_workload_characterize(&data, stored->kind, options->seed, outline);
    if (strcmp(stored->kind, "table") != 0)
        put_in_background(result, first_statistic);
    medea_dataset_release(&data);
}

/* One run of a program, if all the others are series; else NULL. It copies those to `series`. */
static const medea_stored_run *watched_run(const medea_selection *selection,
                                           medea_stored_run *series)
{
    const medea_stored_run *watched = NULL;
    size_t count = 0;
    for (const medea_stored_run *run = selection->runs;
         run < selection->runs + selection->run_count; run++) {
        if (strcmp(run->kind, "series") == 0)
            series[count++] = *run;
        else if (medea_has_profile(run))
            watched = run;
    }
    return count + 1 == selection->run_count ? watched : NULL;
}

static medea_status report_runs(const medea_selection *selection,
                                const medea_report_options *options, medea_result *result,
                                medea_error *err)
{
    result->wants_figures = true;
    medea_stored_run *series = medea_pool_take(&result->pool, selection->run_count, sizeof *series);
    if (!series)
        return medea_fail_memory(err);
    const medea_stored_run *subject =
        selection->run_count == 1 ? selection->runs : watched_run(selection, series);
    if (!subject)
        return medea_compare_all(selection,
                                 &(medea_compare_options){.rules = options->rules,
                                                          .seed = options->seed,
                                                          .weak = options->weak},
                                 result, err);
    medea_outline outline = {.result = result};
    add_title(subject, result);
    medea_stored_run stored = *subject;
    medea_inquiry inquiry = {stored.store, stored.run, options->rules,
                             .iteration = options->part.iteration};
    stored.inquiry = &inquiry;
    report_run(&stored, (monitors){series, selection->run_count - 1}, options, &outline);
    medea_inquiry_release(&inquiry);
    return medea_outline_finish(&outline, err);
}

static medea_status import_and_report(medea_study *study, medea_store *store,
                                      const medea_import *import,
                                      const medea_report_options *options, medea_result *result,
                                      medea_error *err)
{
    medea_intake intake = {0};
    const medea_stored_run *runs = NULL;
    size_t count = 0;
    medea_status status = medea_intake_read(&intake, store, import, result, err);
    medea_study_choose_part(study, options->part);
    if (status == MEDEA_OK)
        status = medea_store_spare_memory(store, err);
    if (status == MEDEA_OK)
        status = medea_study_added_runs(study, store, &intake, result, &runs, &count, err);
    if (status == MEDEA_OK)
        status = count
                     ? report_runs(&(medea_selection){(medea_stored_run *)runs, .run_count = count},
                                   options, result, err)
                     : medea_fail(err, MEDEA_ERR_DATA, "%s holds no run", import->paths[0]);
    if (status == MEDEA_OK)
        medea_offer_window_command(runs->run->name, medea_study_path(study), options, result);
    for (size_t i = 0; status == MEDEA_OK && i < result->item_count; i++)
        status = medea_item_collect(&result->items[i], err);
    medea_intake_release(&intake);
    if (status == MEDEA_OK)
        status = medea_result_check(result, err);
    return status == MEDEA_OK ? medea_report_write(result, options->folder, err) : status;
}

/* The store is part of the report, so it keeps the new runs only once their page is written. */
medea_status medea_analyze(const medea_import *import, const medea_report_options *options,
                           medea_result *result, medea_error *err)
{
    medea_store *store = NULL;
    const bool is_new = access(options->folder, F_OK) != 0;
    medea_study *study =
        medea_study_create(medea_pool_format(&result->pool, "%s/medea.db", options->folder));
    medea_status status = study && !result->pool.failed ? medea_folder_make(options->folder, err)
                                                        : medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = medea_study_store(study, MEDEA_STORE_CREATE, &store, err);
    if (status == MEDEA_OK)
        status = medea_store_begin(store, err);
    if (status == MEDEA_OK)
        status = medea_store_end(
            store, import_and_report(study, store, import, options, result, err), err);
    medea_study_destroy(study);
    if (status != MEDEA_OK && is_new)
        rmdir(options->folder);
    return status;
}

medea_status medea_study_report(medea_study *study, const char *const *texts, size_t count,
                                const medea_read_options *read, const medea_report_options *options,
                                medea_result *result, medea_error *err)
{
    medea_selection selection = {0};
    medea_status status =
        medea_study_select(study, texts, count, options->where, read, result, &selection, err);
    if (status == MEDEA_OK)
        status = report_runs(&selection, options, result, err);
    if (status == MEDEA_OK && selection.runs->store == study->temporary)
        medea_offer_window_command(texts[0], NULL, options, result);
    else if (status == MEDEA_OK)
        medea_offer_window_command(selection.runs->run->name, medea_study_path(study), options,
                                   result);
    medea_selection_release(&selection);
    return status;
}
