/* The sides' total times, and the gate on them. */
#include "analysis/compare/compare.h"
#include "analysis/compare/sections.h"

enum { MOST_DRAWN_TOTALS = 40 };

static medea_repeated_ratio ratio_of(const medea_lineup *lineup, size_t side)
{
    return medea_repeated_compare(medea_lineup_total(lineup, side), medea_lineup_total(lineup, 0));
}

/* "12% less", "40% more", "3.1 times as much" */
static const char *ratio_phrase(medea_pool *pool, double ratio)
{
    if (ratio >= 2)
        return medea_pool_format(pool, "%s times as much", medea_show_roughly(ratio));
    return medea_pool_format(pool, "%s %s", medea_show_share(fabs(ratio - 1)),
                             ratio > 1 ? "more" : "less");
}

static void say(medea_comparison *self, size_t side)
{
    const medea_repeated total = medea_lineup_total(self->lineup, side),
                         baseline = medea_lineup_total(self->lineup, 0);
    const medea_repeated_ratio ratio = ratio_of(self->lineup, side);
    const char *noise =
        side == self->ranked[0] ? " Each ran once, so the noise between runs is unknown." : "";
    if (!isnan(ratio.p))
        noise = medea_pool_format(&self->pool,
                                  " Over %zu and %zu runs, the difference is %s: the ratio is %s "
                                  "to %s, with 95%% confidence.",
                                  total.count, baseline.count,
                                  ratio.p < MEDEA_SIGNIFICANCE ? "real" : "within their noise",
                                  medea_show_roughly(ratio.low), medea_show_roughly(ratio.high));
    (self->opens_report ? medea_introduce : medea_headline)(
        self->result, "%s takes %s, against %s for %s: %s.%s", medea_side_name(self, side),
        medea_lineup_show(self->lineup, total.mean, &self->pool),
        medea_lineup_show(self->lineup, baseline.mean, &self->pool), medea_side_name(self, 0),
        ratio.ratio == 1 ? "the same" : ratio_phrase(&self->pool, ratio.ratio), noise);
}

/* The number of locations that a side's means are over, unless its runs disagree. */
static medea_value locations_of(medea_comparison *self, const medea_side *side)
{
    const size_t count = medea_counted_locations(self->lineup->runs[side->first].run);
    for (size_t i = side->first; i < side->first + side->count; i++) {
        if (medea_counted_locations(self->lineup->runs[i].run) != count) {
            medea_warn(
                self->result,
                "the runs of %s are taken as repetitions, but differ in their number of locations",
                side->name);
            return medea_null();
        }
    }
    return medea_integer(count);
}

static void add_table(medea_comparison *self)
{
    const medea_lineup *lineup = self->lineup;
    medea_table *table = medea_result_table(
        self->result, "sides", lineup->counted ? "Totals" : "Total time", MEDEA_SHOW_HEAD,
        medea_pool_format(&self->pool,
                          "run:text repetitions:int locations:int %s margin:%s "
                          "ratio:real ratio_low:real ratio_high:real p:real",
                          medea_lineup_column(lineup), lineup->counted ? "real" : "seconds"));
    for (size_t side = 0; side < lineup->side_count; side++) {
        const medea_repeated total = medea_lineup_total(lineup, side);
        const medea_repeated_ratio ratio =
            side ? ratio_of(lineup, side) : (medea_repeated_ratio){1, NAN, NAN, NAN};
        MEDEA_ROW(table, medea_string(medea_side_name(self, side)), medea_integer(total.count),
                  locations_of(self, &lineup->sides[side]), medea_real(total.mean),
                  medea_real(medea_repeated_margin(total)), medea_real(ratio.ratio),
                  medea_real(ratio.low), medea_real(ratio.high), medea_real(ratio.p));
    }
}

static void draw(medea_comparison *self)
{
    const medea_lineup *lineup = self->lineup;
    const size_t count = lineup->side_count;
    size_t runs = 0;
    for (size_t side = 0; side < count; side++)
        runs += lineup->sides[side].count;
    if (runs == count || count > MOST_DRAWN_TOTALS)
        return;
    const char *names[MOST_DRAWN_TOTALS];
    double positions[MOST_DRAWN_TOTALS], means[MOST_DRAWN_TOTALS], lows[MOST_DRAWN_TOTALS],
        highs[MOST_DRAWN_TOTALS];
    double *x = medea_pool_take(&self->pool, runs, sizeof *x),
           *y = medea_pool_take(&self->pool, runs, sizeof *y);
    for (size_t side = 0, at = 0; x && y && side < count; side++) {
        const medea_repeated total = medea_lineup_total(lineup, side);
        const double margin = total.count > 1 ? medea_repeated_margin(total) : 0;
        names[side] = medea_side_name(self, side);
        positions[side] = (double)side;
        means[side] = total.mean;
        lows[side] = total.mean - margin;
        highs[side] = total.mean + margin;
        for (size_t i = 0; i < total.count; i++) {
            const size_t run = lineup->sides[side].first + i;
            x[at] = (double)side + 0.1;
            y[at++] = medea_breakdown_value(&lineup->views[MEDEA_LINEUP_TOTAL], run, 0);
        }
    }
    medea_figure *figure =
        !x || !y
            ? NULL
            : medea_result_figure(
                  self->result, &(medea_figure){.name = "totals",
                                                .title = "The total of each repetition",
                                                .x = {.categories = names, .category_count = count},
                                                .y = {lineup->counted ? lineup->counted : "time",
                                                      medea_lineup_unit(lineup)}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_POINTS, "a run", MEDEA_COLOUR_GREY,
                                            .count = runs, .x = x, .y = y});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_INTERVALS, "mean, with its 95% interval", 0,
                                            .count = count, .x = positions, .y = means, .y2 = lows,
                                            .y3 = highs});
}

void medea_compare_totals(medea_comparison *comparison)
{
    const size_t others = comparison->lineup->side_count - 1 - comparison->discussed;
    for (size_t i = 0; i < comparison->discussed; i++)
        say(comparison, comparison->ranked[i]);
    if (others > 0)
        medea_finding(comparison->result, "%s more side%s less from %s.", medea_show_number(others),
                      others == 1 ? " differs" : "s differ", medea_side_name(comparison, 0));
    add_table(comparison);
    draw(comparison);
}

static bool is_whole(const medea_run *run)
{
    for (size_t i = 0; i < run->location_count; i++)
        if (run->locations[i].state != MEDEA_LOCATION_WHOLE)
            return false;
    return !medea_run_repaired(run, "cut_off");
}

medea_status medea_compare_gate(const medea_lineup *lineup, double percent, medea_result *result,
                                medea_error *err)
{
    for (size_t i = 0; i < lineup->run_count; i++)
        if (!is_whole(lineup->runs[i].run))
            return medea_fail(err, MEDEA_ERR_DATA,
                              "--fail-above cannot judge %s: part of it is missing or cut off, so "
                              "its time is unknown",
                              lineup->runs[i].run->name);
    for (size_t side = 1; side < lineup->side_count; side++) {
        const medea_repeated_ratio ratio = ratio_of(lineup, side);
        const char *name = lineup->sides[side].name;
        if (ratio.ratio <= (1 + percent / 100) * (1 + 1e-12))
            continue;
        /* Each side is one more chance of a false alarm (Bonferroni). */
        if (ratio.p * (double)(lineup->side_count - 1) >= MEDEA_SIGNIFICANCE) {
            medea_warn(result,
                       "%s takes %s longer, but that could be noise, so the gate stays quiet; more "
                       "repetitions would tell",
                       name, medea_show_share(ratio.ratio - 1));
            continue;
        }
        result->gate_tripped = true;
        medea_headline(result, "The gate tripped: %s takes %s longer than %s, and %g%% is allowed.",
                       name, medea_show_share(ratio.ratio - 1), lineup->sides->name, percent);
    }
    if (!result->gate_tripped)
        medea_finding(result, "The gate passed: no side is clearly over %g%% slower than %s.",
                      percent, lineup->sides->name);
    return MEDEA_OK;
}
