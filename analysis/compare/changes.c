/* Any view of a lineup against its baseline: as a table, in words and as bars. */
#include "analysis/compare/sections.h"
#include "analysis/sampled/error.h"
#include "base/sort.h"
#include "base/text.h"
#include "stats/two_sample.h"

enum { MOST_NAMED = 3, MOST_BARS = 48, MOST_DRAWN_PARTS = 12, MOST_STACKED_SIDES = 40 };

/* A change is worth a mention from this share of the largest, and of the baseline's time. */
static const double least_of_largest = 0.1, least_of_total = 0.002;
static const double least_drawn = 0.01; /* of the largest change */

/* A share of a smaller difference than this would only magnify rounding. */
static const double least_difference = 1e-9;

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

/* Of a part's mean over the locations of a side's only run: 0 if that is exact. A call path ends in
 * its region's name. */
static double sampling_variance(const medea_lineup *lineup, size_t side, const char *name,
                                double mean)
{
    const medea_run *run = lineup->runs[lineup->sides[side].first].run;
    uint32_t region = medea_run_find_region(run, name, strlen(name));
    for (const char *slash = name; region == MEDEA_NONE && (slash = strchr(slash, '/'));) {
        slash++;
        region = medea_run_find_region(run, slash, strlen(slash));
    }
    if (region == MEDEA_NONE || !medea_is_estimated(&run->regions[region]))
        return 0;
    const double count = (double)medea_counted_locations(run);
    const double variance =
        medea_sampling_variance(run, mean * count, medea_lineup_total(lineup, side).mean * count);
    return variance > 0 ? variance / count / count : 0;
}

/* Repetitions show the error of sampling along with all other noise. */
static void add_sampling_error(const medea_lineup *lineup, medea_lineup_view view, size_t side,
                               uint32_t part, medea_change *change)
{
    if ((view != MEDEA_LINEUP_REGIONS && view != MEDEA_LINEUP_CALLPATHS) || lineup->counted ||
        !isnan(change->p) ||
        !medea_facts_find(&lineup->runs[lineup->sides[side].first].run->metadata, "samples"))
        return;
    const char *name = lineup->views[view].parts.strings[part];
    const double variance = sampling_variance(lineup, side, name, or_zero(change->seconds)) +
                            sampling_variance(lineup, 0, name, or_zero(change->baseline));
    if (variance > 0) {
        change->error = MEDEA_ERROR_DEVIATIONS * sqrt(variance);
        change->p = erfc(fabs(change->change) / sqrt(2 * variance));
    }
}

static bool is_within_error(const medea_change *change)
{
    return change->error > 0 && change->p >= MEDEA_SIGNIFICANCE;
}

static medea_change measure(const medea_lineup *lineup, medea_lineup_view view, size_t side,
                            uint32_t part)
{
    const medea_breakdown *parts = &lineup->views[view];
    const medea_repeated values = medea_lineup_at(lineup, view, side, part),
                         baseline = medea_lineup_at(lineup, view, 0, part);
    const medea_repeated_ratio ratio = medea_repeated_compare(values, baseline);
    medea_change change = {values.mean, baseline.mean,        NAN, NAN,
                           ratio.ratio, side ? ratio.p : NAN, NAN};
    if (side == 0 || medea_breakdown_is_unknown(parts, &lineup->sides[side], part) ||
        medea_breakdown_is_unknown(parts, lineup->sides, part))
        return change;
    const double total = medea_lineup_total(lineup, 0).mean,
                 difference = medea_lineup_total(lineup, side).mean - total;
    change.change = or_zero(values.mean) - or_zero(baseline.mean);
    if (fabs(difference) > least_difference * total)
        change.share = change.change / difference + 0.0;
    add_sampling_error(lineup, view, side, part, &change);
    return change;
}

medea_changes medea_changes_find(medea_comparison *comparison, medea_lineup_view view)
{
    const medea_lineup *lineup = comparison->lineup;
    medea_changes changes = {.parts = &lineup->views[view]};
    const size_t count = changes.parts->parts.count;
    changes.items =
        medea_pool_take(&comparison->pool, count * lineup->side_count, sizeof *changes.items);
    changes.order = medea_pool_take(&comparison->pool, count, sizeof *changes.order);
    double *sizes = changes.sizes = medea_pool_take(&comparison->pool, count, sizeof *sizes);
    double *p = medea_pool_take(&comparison->pool, count, sizeof *p);
    if (comparison->pool.failed)
        return changes;
    for (size_t side = 0; side < lineup->side_count; side++) {
        medea_change *items = changes.items + side * count;
        for (uint32_t part = 0; part < count; part++) {
            items[part] = measure(lineup, view, side, part);
            p[part] = items[part].p;
            if (side == 0)
                sizes[part] = NAN;
            if (!isnan(items[part].seconds) || !isnan(items[part].baseline))
                sizes[part] =
                    fmax(sizes[part], or_zero(fabs(items[part].change)) +
                                          least_difference * or_zero(items[part].seconds));
        }
        comparison->pool.failed |= medea_holm_adjust(p, count, NULL) != MEDEA_OK;
        /* Beyond the error of sampling, single runs still do not tell a change from chance. */
        for (size_t part = 0; part < count; part++)
            items[part].p = items[part].error > 0 && p[part] < MEDEA_SIGNIFICANCE ? NAN : p[part];
    }
    medea_order_descending(sizes, count, changes.order);
    while (changes.count < count && !isnan(sizes[changes.order[changes.count]]))
        changes.count++;
    return changes;
}

static const char *status_of(const medea_comparison *comparison, const medea_changes *changes,
                             size_t side, uint32_t part)
{
    const medea_change *change = medea_change_at(changes, side, part);
    if (is_within_error(change))
        return "within noise";
    if (isnan(change->seconds))
        return medea_breakdown_is_unknown(changes->parts, &comparison->lineup->sides[side], part)
                   ? "unknown"
                   : "absent";
    if (side == 0)
        return "baseline";
    if (isnan(change->baseline) && !isnan(change->change))
        return "new";
    if (isnan(change->p))
        return NULL;
    return change->p >= MEDEA_SIGNIFICANCE ? "within noise"
           : change->change > 0            ? "slower"
                                           : "faster";
}

medea_table *medea_changes_table(medea_comparison *comparison, const medea_changes *changes,
                                 const char *name, const char *noun, const char *title,
                                 medea_table_show show)
{
    medea_table *table = medea_result_table(
        comparison->result, name, title, show,
        medea_pool_format(
            &comparison->pool,
            "%s:text run:text %s ratio:real change:%s share:share p:real status:text error:seconds",
            noun, medea_lineup_column(comparison->lineup),
            comparison->lineup->counted ? "real" : "seconds"));
    for (size_t i = 0; i < changes->count; i++) {
        const uint32_t part = (uint32_t)changes->order[i];
        for (size_t side = 0; side < comparison->lineup->side_count; side++) {
            const medea_change *change = medea_change_at(changes, side, part);
            MEDEA_ROW(table, medea_string(changes->parts->parts.strings[part]),
                      medea_string(medea_side_name(comparison, side)), medea_real(change->seconds),
                      medea_real(change->ratio), medea_real(change->change),
                      medea_real(change->share), medea_real(change->p),
                      medea_string(status_of(comparison, changes, side, part)),
                      medea_real(change->error));
        }
    }
    return table;
}

static void add_change(medea_comparison *comparison, const char *name, const medea_change *change,
                       bool tells_share, medea_text *text)
{
    const char *size =
        medea_lineup_show(comparison->lineup, fabs(change->change), &comparison->pool);
    if (isnan(change->seconds))
        medea_text_format(text, "%s is gone, which saves %s", name, size);
    else if (isnan(change->baseline))
        medea_text_format(text, "%s is new and takes %s", name, size);
    else
        medea_text_format(text, "%s takes %s %s", name, size, change->change > 0 ? "more" : "less");
    if (change->error > 0 && change->ratio > 0)
        medea_text_format(text, ", give or take %s, which is %s times as long",
                          medea_show_seconds(change->error), medea_show_roughly(change->ratio));
    if (change->p >= MEDEA_SIGNIFICANCE)
        medea_text_add(text, " (within noise)");
    else if (tells_share && change->share > 0)
        medea_text_format(text, " (%s of the difference)", medea_show_share(change->share));
}

const char *medea_changes_phrase(medea_comparison *comparison, const medea_changes *changes,
                                 size_t side)
{
    const size_t count = changes->parts->parts.count;
    double *sizes = medea_pool_take(&comparison->pool, count, sizeof *sizes);
    size_t *order = medea_pool_take(&comparison->pool, count, sizeof *order), named = 0;
    if (comparison->pool.failed)
        return NULL;
    for (size_t part = 0; part < count; part++) {
        const medea_change *change = medea_change_at(changes, side, part);
        sizes[part] = is_within_error(change) ? NAN : fabs(change->change);
    }
    medea_order_descending(sizes, count, order);
    const double least = least_of_total * medea_lineup_total(comparison->lineup, 0).mean;
    while (named < MEDEA_MIN(count, MOST_NAMED) &&
           sizes[order[named]] >= fmax(least, least_of_largest * sizes[order[0]]))
        named++;
    medea_text text = {0};
    for (size_t i = 0; i < named; i++) {
        /* Changes that mostly cancel out would each be many times the difference. */
        const bool tells_share = fabs(medea_change_at(changes, side, order[0])->share) < 3;
        medea_text_add_separator(&text, i, named);
        add_change(comparison, changes->parts->parts.strings[order[i]],
                   medea_change_at(changes, side, order[i]), tells_share, &text);
    }
    return named ? medea_text_keep(&text, &comparison->pool) : NULL;
}

void medea_changes_say(medea_comparison *comparison, const medea_changes *changes, const char *lead,
                       bool is_headline)
{
    for (size_t i = 0; i < comparison->discussed; i++) {
        const char *phrase = medea_changes_phrase(comparison, changes, comparison->ranked[i]);
        if (phrase)
            (is_headline && i == 0 ? medea_headline : medea_finding)(
                comparison->result, "%s, in %s: %s.", lead,
                medea_side_name(comparison, comparison->ranked[i]), phrase);
    }
}

size_t medea_drawn_side(const medea_comparison *comparison, size_t position)
{
    return position == 0 || comparison->lineup->side_count <= MEDEA_DRAWN_SIDES
               ? position
               : comparison->ranked[position - 1];
}

void medea_changes_draw(medea_comparison *comparison, const medea_changes *changes,
                        const char *name, const char *title)
{
    const size_t sides = medea_drawn_sides(comparison);
    const size_t most =
        MEDEA_MIN(changes->count, MEDEA_MIN(MOST_DRAWN_PARTS, MOST_BARS / MEDEA_MAX(sides, 1)));
    size_t count = MEDEA_MIN(most, 1);
    while (count < most &&
           changes->sizes[changes->order[count]] > least_drawn * changes->sizes[changes->order[0]])
        count++;
    const char *names[MOST_DRAWN_PARTS], *counted = comparison->lineup->counted;
    double seconds[MOST_DRAWN_PARTS];
    for (size_t i = 0; i < count; i++)
        names[i] = changes->parts->parts.strings[changes->order[i]];
    medea_figure *figure =
        count == 0
            ? NULL
            : medea_result_figure(
                  comparison->result,
                  &(medea_figure){.name = name,
                                  .title = title,
                                  .caption = "The largest change is on top.",
                                  .leads = comparison->opens_report,
                                  .x = {counted ? counted : "mean time per location",
                                        medea_lineup_unit(comparison->lineup), .from_zero = true},
                                  .y = {.categories = names, .category_count = count}});
    for (size_t position = 0; figure && position < sides; position++) {
        const size_t side = medea_drawn_side(comparison, position);
        for (size_t i = 0; i < count; i++)
            seconds[i] = medea_change_at(changes, side, changes->order[i])->seconds;
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BARS, medea_side_name(comparison, side),
                                                (int)position, .count = count, .y = seconds});
    }
}

void medea_changes_stack(medea_comparison *comparison, const medea_changes *changes,
                         const char *name, const char *title, const char *caption)
{
    const size_t count = MEDEA_MIN(comparison->lineup->side_count, MOST_STACKED_SIDES);
    const char *names[MOST_STACKED_SIDES];
    double seconds[MOST_STACKED_SIDES];
    size_t sides[MOST_STACKED_SIDES];
    for (size_t i = 0; i < count; i++) {
        sides[i] =
            count == comparison->lineup->side_count || i == 0 ? i : comparison->ranked[i - 1];
        names[i] = medea_side_name(comparison, sides[i]);
    }
    medea_figure *figure =
        changes->count == 0
            ? NULL
            : medea_result_figure(
                  comparison->result,
                  &(medea_figure){
                      .name = name,
                      .title = title,
                      .caption = caption,
                      .x = {"mean time per location", MEDEA_UNIT_SECONDS, .from_zero = true},
                      .y = {.categories = names, .category_count = count}});
    for (size_t part = 0; figure && part < changes->parts->parts.count; part++) {
        const char *label = changes->parts->parts.strings[part];
        double most = 0;
        for (size_t i = 0; i < count; i++)
            most =
                fmax(most, seconds[i] = or_zero(medea_change_at(changes, sides[i], part)->seconds));
        if (most > 0)
            medea_figure_add(figure,
                             &(medea_layer){MEDEA_MARK_STACKED_BARS, label,
                                            label[0] == '(' ? MEDEA_COLOUR_LIGHT : (int)part,
                                            .count = count, .y = seconds});
    }
}
