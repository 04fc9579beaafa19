#include "study/causes.h"
#include "analysis/causes/critical_path.h"
#include "analysis/check/check.h"
#include "analysis/efficiency/efficiency.h"
#include "analysis/overview/timeline.h"
#include "analysis/overview/traffic.h"
#include "analysis/waits/waits.h"
#include "store/runs.h"

medea_status medea_study_efficiency(const medea_stored_run *stored, const char *rules,
                                    medea_result *result, medea_error *err)
{
    return medea_efficiency(stored->store, stored->run, &(medea_cause_options){.rules = rules},
                            result, err);
}

medea_status medea_study_critical_path(const medea_stored_run *stored, const char *rules,
                                       medea_result *result, medea_error *err)
{
    return medea_critical_path(stored->store, stored->run, &(medea_cause_options){.rules = rules},
                               result, err);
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

static medea_status report_waits(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    const medea_status status = medea_inquire(inquiry, MEDEA_PART_WAITS, err);
    const medea_waits_options options = {.blocks = inquiry->blocks, .found = &inquiry->found};
    return status == MEDEA_OK ? medea_waits(inquiry->store, inquiry->run, &options, result, err)
                              : status;
}

/* A large trace's parts are not all held at once, though some must then be made twice. */
static bool is_large(const medea_run *run)
{
    enum { MANY_EVENTS = 50000000 };
    return medea_run_event_count(run) > MANY_EVENTS;
}

static medea_status report_gains(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    if (is_large(inquiry->run)) {
        const medea_status status = medea_inquire(inquiry, MEDEA_PART_GRAPH, err);
        if (status != MEDEA_OK)
            return status;
        medea_blocks_empty(inquiry->blocks);
    }
    return medea_gains(inquiry->store, inquiry->run, &(medea_cause_options){.shared = inquiry},
                       result, err);
}

static medea_status match_again(medea_inquiry *inquiry, medea_error *err)
{
    medea_inquiry_release(inquiry);
    return medea_blocks_create(inquiry->store, inquiry->run, &inquiry->blocks, err);
}

/* The inquiry has its blocks. */
static void report_trace(medea_inquiry *inquiry, bool is_parallel, medea_outline *outline)
{
    medea_store *store = inquiry->store;
    const medea_run *run = inquiry->run;
    const medea_cause_options options = {.shared = inquiry};
    medea_result *result = outline->result;
    medea_error *err = &outline->error;
    if (is_large(run))
        medea_inquiry_drop_graph(inquiry);
    if (is_parallel) {
        (void)MEDEA_STEP(outline, "waits", "Waits", report_waits(inquiry, result, err));
        (void)MEDEA_STEP(outline, "causes", "Causes and the critical path",
                         medea_critical_path(store, run, &options, result, err));
        (void)MEDEA_STEP(outline, "gains", "What would help", report_gains(inquiry, result, err));
    }
    (void)MEDEA_STEP(outline, "timeline", "Timeline",
                     medea_timeline(store, run, &options, result, err));
    const medea_status matched =
        is_large(run) && outline->status == MEDEA_OK ? match_again(inquiry, err) : MEDEA_OK;
    if (matched == MEDEA_OK && inquiry->blocks->has_mpi)
        (void)MEDEA_STEP(outline, "messages", "Messages",
                         medea_traffic(inquiry->blocks, result, err));
    (void)MEDEA_STEP(outline, "check", "Can the trace be trusted?",
                     matched == MEDEA_OK
                         ? medea_check(store, run,
                                       &(medea_check_options){.blocks = inquiry->blocks}, result,
                                       err)
                         : matched);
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
    return threads > 1 && meets;
}

void medea_report_causes(const medea_stored_run *stored, const char *rules, medea_outline *outline)
{
    medea_inquiry inquiry = {.store = stored->store, .run = stored->run, .rules = rules};
    const bool is_trace = medea_has_events(stored->run);
    if (outline->status != MEDEA_OK)
        return;
    const medea_status status =
        medea_inquire(&inquiry, is_trace ? MEDEA_PART_BLOCKS : MEDEA_PART_PLACES, &outline->error);
    if (status != MEDEA_OK)
        (void)MEDEA_STEP(outline, "efficiency", "Parallel efficiency", status);
    else if (is_parallel(&inquiry))
        (void)MEDEA_STEP(outline, "efficiency", "Parallel efficiency",
                         medea_efficiency(stored->store, stored->run,
                                          &(medea_cause_options){.shared = &inquiry},
                                          outline->result, &outline->error));
    if (status == MEDEA_OK && is_trace)
        report_trace(&inquiry, is_parallel(&inquiry), outline);
    medea_inquiry_release(&inquiry);
}
