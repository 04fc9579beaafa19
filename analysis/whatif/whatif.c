#include "analysis/cores/cores.h"
#include "analysis/waits/gaps.h"
#include "analysis/whatif/changes.h"
#include "analysis/whatif/save.h"
#include "analysis/whatif/sweep.h"
#include "base/text.h"
#include "trace/match/devices/work.h"
#include <string.h>

static const double longest_saved_ns = 0x1p62;

static void add_warnings(const medea_inquiry *inquiry, const medea_whatif_changes *changes,
                         medea_result *result)
{
    const char *blind_spot = medea_inquiry_blind_spot(inquiry);
    if (changes->phrase_count == 0)
        return;
    if (blind_spot)
        medea_warn(result,
                   "%s: the time in calls with unknown partners was kept as measured, so the true "
                   "change may be quite different",
                   blind_spot);
    else
        medea_warn_of_gaps(inquiry->blocks, result);
    uint64_t inferred = 0;
    const medea_device_work *work = inquiry->blocks->devices;
    for (size_t i = 0; work && i < work->process_count; i++)
        inferred += work->processes[i].inferred_count;
    if (inferred > 0)
        medea_warn(result,
                   "the trace does not say which streams wait for which, so %s such waits were "
                   "inferred from the order and times of the launches",
                   medea_show_number(inferred));
}

static void add_findings(const medea_whatif_changes *changes, const char *phrase, double seconds,
                         double measured, medea_result *result)
{
    if (changes->phrase_count == 0)
        medea_headline(result, "With nothing changed the replay takes %s, against %s measured.",
                       medea_show_seconds(seconds), medea_show_seconds(measured));
    else if (fabs(seconds - measured) < 1e-4 * measured)
        medea_headline(result, "With %s, the run would still take %s.", phrase,
                       medea_show_seconds(seconds));
    else if (strcmp(medea_show_seconds(seconds), medea_show_seconds(measured)) == 0)
        medea_headline(result, "With %s, the run would still take about %s: %s %s.", phrase,
                       medea_show_seconds(seconds), medea_show_share(fabs(seconds / measured - 1)),
                       seconds < measured ? "less" : "more");
    else if (seconds > 2 * measured)
        medea_headline(result, "With %s, the run would take %s instead of %s: %s times as long.",
                       phrase, medea_show_seconds(seconds), medea_show_seconds(measured),
                       medea_show_number(round(10 * seconds / measured) / 10));
    else
        medea_headline(result, "With %s, the run would take %s instead of %s: %s %s.", phrase,
                       medea_show_seconds(seconds), medea_show_seconds(measured),
                       medea_show_share(fabs(seconds / measured - 1)),
                       seconds < measured ? "less" : "more");
    const medea_network *line = &changes->fit.network;
    if (changes->fit.is_separable && line->byte_seconds > 0)
        medea_finding(result, "The measured transfers fit a latency of %s and a bandwidth of %s/s.",
                      medea_show_seconds(line->latency_seconds),
                      medea_show_bytes(1 / line->byte_seconds));
    medea_result_value(result, "seconds", medea_real(seconds), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "measured", medea_real(measured), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "speedup", medea_real(seconds > 0 ? measured / seconds : NAN),
                       MEDEA_UNIT_NONE);
}

/* The mean useful time of a thread, as measured and as replayed. */
static void mean_work(const medea_replay *replay, double seconds[2])
{
    const medea_pieces *pieces = replay->graph->pieces;
    const medea_scenario *scenario = replay->scenario;
    double threads = 0;
    for (size_t i = 0; i < pieces->lane_count; i++) {
        const medea_lane *lane = &pieces->lanes[i];
        threads += lane->count > 0;
        for (size_t j = 0; j < lane->count; j++) {
            const uint32_t place = lane->pieces[j].place;
            const double work_ns = replay->graph->places->items[place].use == MEDEA_USE_WORK
                                       ? (double)medea_lane_overlap(lane, j, pieces->span.start_ns,
                                                                    pieces->span.end_ns)
                                       : 0;
            seconds[0] += work_ns;
            seconds[1] += work_ns * scenario->factors[place] *
                          (scenario->weights ? scenario->weights[i][j] : 1);
        }
    }
    seconds[0] /= threads * 1e9;
    seconds[1] /= threads * 1e9;
}

static void add_comparison(const medea_replay *replay, const double totals[2], medea_result *result)
{
    static const char *const names[] = {"measured", "replayed"};
    double work[2] = {0}, rest[2];
    mean_work(replay, work);
    medea_table *table = medea_result_table(
        result, "times", "The average thread's time", MEDEA_SHOW_ALL,
        "case:text seconds:seconds useful:seconds lost:seconds efficiency:share");
    for (size_t i = 0; i < 2; i++) {
        rest[i] = fmax(totals[i] - work[i], 0);
        MEDEA_ROW(table, medea_string(names[i]), medea_real(totals[i]), medea_real(work[i]),
                  medea_real(rest[i]), medea_real(work[i] / totals[i]));
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "whatif",
                        .title = "Measured and replayed",
                        .x = {"time of the average thread", MEDEA_UNIT_SECONDS, .from_zero = true},
                        .y = {.categories = names, .category_count = 2}});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_STACKED_BARS, "useful", 0, .count = 2, .y = work});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_STACKED_BARS, "communicating, waiting or idle", 1,
                                    .count = 2, .y = rest});
}

static medea_status report(const medea_inquiry *inquiry, const medea_whatif_changes *changes,
                           const medea_replay *replay, medea_result *result, medea_error *err)
{
    const medea_whatif_options *options = changes->options;
    const double totals[2] = {medea_pieces_seconds(&inquiry->pieces), replay->part_ns / 1e9};
    medea_text phrase = {0};
    for (size_t i = 0; i < changes->phrase_count; i++) {
        medea_text_add_separator(&phrase, i, changes->phrase_count);
        medea_text_add(&phrase, changes->phrases[i]);
    }
    medea_status status = phrase.failed ? medea_fail_memory(err) : MEDEA_OK;
    if (status == MEDEA_OK && options->save_name)
        status = replay->length_ns < longest_saved_ns
                     ? medea_replay_save(replay, inquiry->store, options->save_store,
                                         options->save_name, medea_text_string(&phrase), err)
                     : medea_fail(err, MEDEA_ERR_DATA,
                                  "the replay lasts over a century, which no run can hold");
    if (status == MEDEA_OK) {
        add_warnings(inquiry, changes, result);
        add_findings(changes, medea_text_string(&phrase), totals[1], totals[0], result);
        if (options->save_name)
            medea_finding(result, "The replay is stored as the run %s.", options->save_name);
        add_comparison(replay, totals, result);
        status = medea_sweep(replay,
                             options->latency || options->bandwidth ||
                                 changes->machine.network.messages.count > 0,
                             result, err);
    }
    medea_text_release(&phrase);
    return status;
}

medea_status medea_whatif(medea_store *store, const medea_run *run,
                          const medea_whatif_options *options, medea_result *result,
                          medea_error *err)
{
    medea_inquiry inquiry = {.store = store, .run = run, .rules = options->rules};
    medea_whatif_changes changes;
    medea_replay replay = {0};
    medea_status status = medea_changes_read(options, &changes, err);
    if (status == MEDEA_OK)
        status = medea_inquire(&inquiry, MEDEA_PART_ACCOUNT | MEDEA_PART_GRAPH, err);
    if (status == MEDEA_OK)
        status = medea_cores_tell(store, run, false, result, err);
    if (status == MEDEA_OK)
        status = medea_changes_apply(&changes, &inquiry.graph, result, err);
    if (status == MEDEA_OK)
        status = medea_replay_run(&inquiry.graph, &changes.scenario, &replay, err);
    if (status == MEDEA_OK)
        status = report(&inquiry, &changes, &replay, result, err);
    medea_replay_release(&replay);
    medea_changes_release(&changes);
    medea_inquiry_release(&inquiry);
    return status;
}
