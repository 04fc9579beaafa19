/* The account as a sentence, two tables and a figure. */
#include "analysis/efficiency/efficiency.h"
#include "base/sort.h"
#include "base/text.h"

enum { MOST_BARS = 32 };
static const double least_told = 0.0005; /* a smaller share would read as 0% */

static void tell_shares(const medea_inquiry *inquiry, medea_result *result)
{
    const medea_times total = medea_account_total(&inquiry->account, inquiry->run);
    const double all_ns = medea_times_sum_ns(&total);
    size_t order[MEDEA_TIME_KIND_COUNT], count = 0;
    if (!(all_ns > 0))
        return;
    medea_order_descending(total.ns, MEDEA_TIME_KIND_COUNT, order);
    while (count < MEDEA_TIME_KIND_COUNT && total.ns[order[count]] >= least_told * all_ns)
        count++;
    medea_text text = {0};
    for (size_t i = 0; i < count; i++) {
        medea_text_add_separator(&text, i, count);
        medea_text_format(&text, "%s%s %s", medea_show_share(total.ns[order[i]] / all_ns),
                          i == 0 ? " is" : "", medea_time_kind_name((medea_time_kind)order[i]));
    }
    medea_finding(result, "Of the threads' time, %s.", medea_text_string(&text));
    medea_text_release(&text);
}

static void add_callpaths(const medea_inquiry *inquiry, medea_result *result)
{
    const medea_places *places = &inquiry->places;
    medea_pool pool = {0};
    const char **paths = medea_place_paths(places, &pool);
    double *lost_ns = medea_pool_take(&pool, places->count, sizeof *lost_ns);
    size_t *order = medea_pool_take(&pool, places->count, sizeof *order);
    medea_table *table = medea_result_table(
        result, "account_callpaths", "The account by call path, most time lost first",
        MEDEA_SHOW_DETAIL,
        "callpath:text seconds:seconds useful:seconds waiting:seconds transfer:seconds "
        "overhead:seconds idle:seconds unknown:seconds");
    const size_t count = paths && lost_ns && order ? places->count : 0;
    for (size_t i = 0; i < count; i++)
        lost_ns[i] = medea_times_sum_ns(&inquiry->account.places[i]) -
                     inquiry->account.places[i].ns[MEDEA_TIME_USEFUL];
    medea_order_descending(lost_ns, count, order);
    for (size_t i = 0; i < count; i++) {
        const medea_times *times = &inquiry->account.places[order[i]];
        medea_value row[2 + MEDEA_TIME_KIND_COUNT] = {medea_string(paths[order[i]]),
                                                      medea_real(medea_times_sum_ns(times) / 1e9)};
        for (size_t kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
            row[2 + kind] = medea_real(times->ns[kind] / 1e9);
        if (medea_times_sum_ns(times) != 0)
            medea_table_append(table, row, MEDEA_COUNT(row));
    }
    result->pool.failed |= pool.failed;
    medea_pool_release(&pool);
}

/* Beyond MOST_BARS, neighbouring locations share a bar. */
static void draw_locations(const medea_inquiry *inquiry, medea_result *result)
{
    static const int colours[MEDEA_TIME_KIND_COUNT] = {
        0, 1, 2, 3, MEDEA_COLOUR_LIGHT, MEDEA_COLOUR_GREY};
    const medea_run *run = inquiry->run;
    size_t count = 0, seen = 0;
    for (size_t i = 0; i < run->location_count; i++)
        count += medea_times_sum_ns(&inquiry->account.locations[i].times) > 0;
    if (count == 0 || !result->wants_figures)
        return;
    const size_t width = (count - 1) / MOST_BARS + 1, bars = (count - 1) / width + 1;
    const char *names[MOST_BARS];
    double seconds[MEDEA_TIME_KIND_COUNT][MOST_BARS] = {0};
    for (size_t i = 0; i < run->location_count; i++) {
        const medea_times *times = &inquiry->account.locations[i].times;
        if (!(medea_times_sum_ns(times) > 0))
            continue;
        const size_t bar = seen / width, members = MEDEA_MIN(width, count - bar * width);
        if (seen % width == 0)
            names[bar] = run->locations[i].name;
        else if (seen % width == members - 1)
            names[bar] =
                medea_pool_format(&result->pool, "%s to %s", names[bar], run->locations[i].name);
        for (size_t kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
            seconds[kind][bar] += times->ns[kind] / 1e9 / (double)members;
        seen++;
    }
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){
                    .name = "account",
                    .title = "Where each thread's time goes",
                    .caption = width > 1 ? "Each bar is the mean of neighbouring threads." : NULL,
                    .leads = true,
                    .x = {"time", MEDEA_UNIT_SECONDS, .from_zero = true},
                    .y = {.categories = names, .category_count = bars}});
    const medea_times total = medea_account_total(&inquiry->account, run);
    for (medea_time_kind kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
        if (total.ns[kind] >= least_told * medea_times_sum_ns(&total))
            medea_figure_add(figure,
                             &(medea_layer){MEDEA_MARK_STACKED_BARS, medea_time_kind_name(kind),
                                            colours[kind], .count = bars, .y = seconds[kind]});
}

void medea_account_present(const medea_inquiry *inquiry, medea_result *result)
{
    tell_shares(inquiry, result);
    draw_locations(inquiry, result);
    medea_result_adopt_table(result, "account", "The account of each thread's time",
                             MEDEA_SHOW_HEAD, medea_account_table(inquiry));
    add_callpaths(inquiry, result);
}
