#include "analysis/causes/critical_path.h"
#include "analysis/causes/blame.h"
#include "analysis/waits/gaps.h"

enum { MOST_BARS = 10 };

static double length_of(const medea_blames *blames)
{
    return medea_pieces_seconds(&blames->inquiry->pieces);
}

static void add_findings(const medea_blames *blames, medea_result *result)
{
    const medea_run *run = blames->inquiry->run;
    const medea_blame_groups *subjects = &blames->subjects;
    const double length = length_of(blames);
    size_t busiest = 0, uneven = 0;
    for (size_t i = 0; i < run->location_count; i++)
        busiest =
            blames->by_location[i].on_path > blames->by_location[busiest].on_path ? i : busiest;
    for (size_t i = 0; i < subjects->names.count; i++)
        uneven = medea_imbalance(&subjects->sums[i]) > medea_imbalance(&subjects->sums[uneven])
                     ? i
                     : uneven;
    medea_finding(result, "The critical path is %s long. It spends %s in %s, and %s on %s.",
                  medea_show_seconds(length),
                  medea_show_share(subjects->sums[subjects->order[0]].on_path / length),
                  subjects->names.strings[subjects->order[0]],
                  medea_show_share(blames->by_location[busiest].on_path / length),
                  run->locations[busiest].name);
    if (subjects->order[0] == subjects->of_place[blames->inquiry->places.idle])
        medea_finding(result,
                      "(not running) is time in which the next thread or kernel on the path has "
                      "not started yet, or a further thread is outside every region.");
    const double imbalance = medea_imbalance(&subjects->sums[uneven]);
    if (imbalance >= 0.02 * length)
        medea_finding(result,
                      "The path is in %s for %s longer than the average %s is: that imbalance "
                      "is %s of the run.",
                      subjects->names.strings[uneven], medea_show_seconds(imbalance),
                      medea_has_streams(run) ? "thread or device" : "thread",
                      medea_show_share(imbalance / length));
}

static void add_warnings(const medea_blames *blames, medea_result *result)
{
    static const double least_unknown = 0.01; /* of the path, to be worth a warning */
    const medea_inquiry *inquiry = blames->inquiry;
    medea_warn_of_gaps(inquiry->blocks, result);
    if (inquiry->stalls.presumed_ns > 0)
        medea_warn(result,
                   "the path also follows %s of presumed waiting, which has no delay cost: a call "
                   "that was blocked while a partner sent, posted a receive or ended is taken to "
                   "have waited for that",
                   medea_show_seconds((double)inquiry->stalls.presumed_ns / 1e9));
    if (blames->unknown_on_path >= least_unknown * length_of(blames))
        medea_warn(result,
                   "%s of the critical path is unknown time, where it may really run elsewhere",
                   medea_show_share(blames->unknown_on_path / length_of(blames)));
    size_t threads = 0;
    for (size_t i = 0; i < inquiry->pieces.lane_count; i++)
        threads += inquiry->pieces.lanes[i].count > 0;
    if (threads > 1 && inquiry->path.count == 1 && blames->waiting + blames->device_waiting == 0 &&
        !medea_has_streams(inquiry->run))
        medea_finding(
            result,
            "No thread is known to wait for another, so the path is the one that ends last.");
}

static void add_groups(const medea_blames *blames, const medea_blame_groups *groups,
                       medea_table *table)
{
    for (size_t i = 0; i < groups->names.count; i++) {
        const medea_blame *sum = &groups->sums[groups->order[i]];
        if (sum->on_path > 0 || sum->cost > 0)
            MEDEA_ROW(table, medea_string(groups->names.strings[groups->order[i]]),
                      medea_real(sum->on_path), medea_real(sum->on_path / length_of(blames)),
                      medea_real(sum->mean), medea_real(medea_imbalance(sum)),
                      medea_real(sum->cost));
    }
}

#define GROUP_COLUMNS                                                                              \
    ":text seconds:seconds share:share mean:seconds imbalance:seconds delay_cost:seconds"

static void add_tables(medea_blames *blames, medea_result *result)
{
    const medea_inquiry *inquiry = blames->inquiry;
    add_groups(blames, &blames->regions,
               medea_result_table(result, "regions", "The critical path by region", MEDEA_SHOW_HEAD,
                                  "region" GROUP_COLUMNS));
    medea_delays_add_table(blames, result);
    add_groups(blames, &blames->callpaths,
               medea_result_table(result, "callpaths", "The critical path by call path",
                                  MEDEA_SHOW_DETAIL, "callpath" GROUP_COLUMNS));
    medea_table *table =
        medea_result_table(result, "locations", "The critical path by location", MEDEA_SHOW_DETAIL,
                           "location:id name:text seconds:seconds share:share delay_cost:seconds");
    for (size_t i = 0; i < inquiry->run->location_count; i++)
        if (inquiry->pieces.lanes[i].count > 0)
            MEDEA_ROW(table, medea_integer(i), medea_string(inquiry->run->locations[i].name),
                      medea_real(blames->by_location[i].on_path),
                      medea_real(blames->by_location[i].on_path / length_of(blames)),
                      medea_real(blames->by_location[i].cost));
}

static void draw_path(const medea_blames *blames, medea_result *result)
{
    const medea_blame_groups *subjects = &blames->subjects;
    const char *names[MOST_BARS];
    double seconds[2][MOST_BARS];
    size_t count = 0;
    for (; count < MEDEA_MIN(subjects->names.count, MOST_BARS); count++) {
        const medea_blame *sum = &subjects->sums[subjects->order[count]];
        if (count > 0 && sum->on_path < 0.002 * length_of(blames))
            break;
        names[count] = subjects->names.strings[subjects->order[count]];
        seconds[1][count] = medea_imbalance(sum);
        seconds[0][count] = sum->on_path - seconds[1][count];
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "critical-path",
                        .title = "The critical path by region",
                        .caption = "Only time on the path lengthens the run. Its imbalance is what "
                                   "it spends in a region beyond the average thread.",
                        .x = {"time on the path", MEDEA_UNIT_SECONDS, .from_zero = true},
                        .y = {.categories = names, .category_count = count}});
    for (int i = 0; i <= 1; i++)
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STACKED_BARS,
                                                i ? "imbalance" : "as on the average thread", i,
                                                .count = count, .y = seconds[i]});
}

medea_status medea_critical_path(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    medea_blames blames;
    medea_status status = medea_blames_sum(inquiry, &blames, err);
    if (status == MEDEA_OK) {
        const bool is_unknown =
            blames.waiting == 0 && medea_warn_of_gaps(inquiry->blocks, NULL) > 0;
        medea_delays_add_findings(&blames, result);
        add_findings(&blames, result);
        add_warnings(&blames, result);
        medea_result_value(result, "seconds", medea_real(length_of(&blames)), MEDEA_UNIT_SECONDS);
        medea_result_value(result, "waiting",
                           medea_real(is_unknown && blames.device_waiting == 0
                                          ? NAN
                                          : blames.waiting + blames.device_waiting),
                           MEDEA_UNIT_SECONDS);
        medea_result_value(result, "delay_cost", medea_real(is_unknown ? NAN : blames.explained),
                           MEDEA_UNIT_SECONDS);
        medea_delays_draw(&blames, result);
        draw_path(&blames, result);
        add_tables(&blames, result);
        status = blames.pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    }
    medea_blames_release(&blames);
    return status;
}

medea_status medea_tell_straggler(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    if (inquiry->blocks->stock.coverage[MEDEA_EVIDENCE_DEVICE_COLLECTIVES].known == 0)
        return MEDEA_OK;
    medea_blames blames;
    medea_status status = medea_blames_sum(inquiry, &blames, err);
    if (status == MEDEA_OK)
        medea_delays_add_findings(&blames, result);
    if (status == MEDEA_OK && blames.pool.failed)
        status = medea_fail_memory(err);
    medea_blames_release(&blames);
    return status;
}
