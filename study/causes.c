#include "study/causes.h"
#include "analysis/causes/critical_path.h"
#include "analysis/check/check.h"
#include "analysis/devices/devices.h"
#include "analysis/efficiency/efficiency.h"
#include "analysis/overview/traffic.h"
#include "analysis/timeline/timeline.h"
#include "analysis/waits/waits.h"
#include "analysis/workload/events.h"
#include "store/runs.h"
#include <stdlib.h>

static medea_status ask(medea_status (*analysis)(medea_inquiry *, medea_result *, medea_error *),
                        const medea_stored_run *stored, const char *rules, medea_result *result,
                        medea_error *err)
{
    medea_inquiry own;
    const medea_status status = analysis(medea_inquiry_for(stored, rules, &own), result, err);
    medea_inquiry_release(&own);
    return status;
}

medea_status medea_study_efficiency(const medea_stored_run *stored, const char *rules,
                                    medea_result *result, medea_error *err)
{
    return ask(medea_efficiency, stored, rules, result, err);
}

medea_status medea_study_critical_path(const medea_stored_run *stored, const char *rules,
                                       medea_result *result, medea_error *err)
{
    return ask(medea_critical_path, stored, rules, result, err);
}

static medea_status open_for_saving(medea_study *study, medea_whatif_options *options,
                                    medea_error *err)
{
    medea_run *taken = NULL;
    if (*options->save_name == '\0')
        return medea_fail(err, MEDEA_ERR_USAGE, "--save-run needs a name");
    medea_status status = medea_study_store(study, MEDEA_STORE_CREATE, &options->save_store, err);
    if (status == MEDEA_OK)
        status = medea_store_load_run(options->save_store, options->save_name, &taken, err);
    if (taken)
        status = medea_fail(err, MEDEA_ERR_DATA,
                            "%s already has a run %s; remove it, or choose another name",
                            medea_study_path(study), options->save_name);
    medea_run_destroy(taken);
    return status;
}

medea_status medea_study_whatif(medea_study *study, const medea_stored_run *stored,
                                medea_whatif_options options, medea_result *result,
                                medea_error *err)
{
    const medea_status status =
        options.save_name ? open_for_saving(study, &options, err) : MEDEA_OK;
    return status == MEDEA_OK ? medea_whatif(stored->store, stored->run, &options, result, err)
                              : status;
}

/* Threads that never meet, like a browser's, are no parallel program with an efficiency. */
static bool is_parallel(const medea_inquiry *inquiry)
{
    size_t threads = 0;
    bool meets = inquiry->blocks && (inquiry->blocks->has_mpi || inquiry->blocks->has_openmp);
    for (size_t i = 0; i < inquiry->run->location_count; i++)
        threads += medea_is_present_thread(&inquiry->run->locations[i]);
    for (size_t i = 0; i < inquiry->run->callpath_count; i++)
        meets |= inquiry->places.items[i].use != MEDEA_USE_WORK;
    return (threads > 1 && meets) || medea_has_streams(inquiry->run);
}

static void fit_sample(medea_event_sample sample, const char *step, const char *title,
                       const medea_inquiry *inquiry, medea_outline *outline)
{
    if (MEDEA_STEP(outline, step, title,
                   medea_sample_fit(&sample, inquiry->run->name, outline->result, &outline->error)))
        medea_outline_demote(outline);
    medea_table_destroy(sample.table);
}

/* What needs the blocks is computed first, since a large trace's graph takes their place. */
static void report_trace(medea_inquiry *inquiry, uint64_t seed, medea_outline *outline)
{
    medea_result *result = outline->result;
    medea_error *err = &outline->error;
    medea_traffic *traffic = NULL;
    medea_event_sample sizes = {0}, bursts = {0};
#pragma omp parallel sections if (medea_is_worth_threads(inquiry->run))
    {
#pragma omp section
        bursts = medea_sample_bursts(&inquiry->pieces, seed);
#pragma omp section
        {
            traffic = medea_traffic_count(inquiry->blocks);
            sizes = medea_sample_sizes(inquiry->blocks, seed);
        }
    }
    if (medea_has_streams(inquiry->run))
        (void)MEDEA_STEP(outline, "devices", "What do the GPUs do, and wait for?",
                         medea_devices(inquiry, result, err));
    (void)MEDEA_STEP(outline, "timeline", "Timeline: when, and on which rank?",
                     medea_timeline(inquiry, result, err));
    if (is_parallel(inquiry)) {
        (void)MEDEA_STEP(outline, "efficiency", "How well is the machine used?",
                         medea_efficiency(inquiry, result, err));
        (void)MEDEA_STEP(outline, "waits", "Who waits, and in which calls?",
                         medea_waits(inquiry, result, err));
        (void)MEDEA_STEP(outline, "causes", "What causes the waiting?",
                         medea_critical_path(inquiry, result, err));
        (void)MEDEA_STEP(outline, "gains", "What would help?", medea_gains(inquiry, result, err));
        medea_inquiry_drop_graph(inquiry);
    }
    if (inquiry->blocks->has_mpi)
        (void)MEDEA_STEP(outline, "messages", "Who sends what to whom?",
                         traffic ? medea_traffic_present(traffic, result, err)
                                 : medea_fail_memory(err));
    (void)MEDEA_STEP(outline, "check", "Can the trace be trusted?",
                     medea_check(inquiry, result, err));
    free(traffic);
    fit_sample(bursts, "bursts", "Bursts of computation", inquiry, outline);
    fit_sample(sizes, "sizes", "The distribution of message sizes", inquiry, outline);
}

void medea_report_causes(const medea_stored_run *stored, const char *rules, uint64_t seed,
                         medea_outline *outline)
{
    if (outline->status != MEDEA_OK)
        return;
    medea_inquiry own, *inquiry = medea_inquiry_for(stored, rules, &own);
    const bool is_trace = medea_has_events(inquiry->run);
    const medea_status status = medea_inquire(
        inquiry,
        is_trace ? MEDEA_PART_ITERATIONS | MEDEA_PART_PATH | MEDEA_PART_COSTS : MEDEA_PART_PLACES,
        &outline->error);
    if (status == MEDEA_OK && is_trace)
        report_trace(inquiry, seed, outline);
    else if (status != MEDEA_OK || is_parallel(inquiry))
        (void)MEDEA_STEP(outline, "efficiency", "How well is the machine used?",
                         status == MEDEA_OK
                             ? medea_efficiency(inquiry, outline->result, &outline->error)
                             : status);
    medea_inquiry_release(&own);
}
