#include "analysis/compare/compare.h"
#include "analysis/calls/calls.h"
#include "analysis/compare/sections.h"
#include "base/sort.h"
#include "base/text.h"

static void rank_sides(medea_comparison *self)
{
    const size_t count = self->lineup->side_count - 1;
    double *distances = medea_pool_take(&self->pool, count, sizeof *distances);
    size_t *ranked = medea_pool_take(&self->pool, count, sizeof *ranked);
    if (self->pool.failed)
        return;
    const double baseline = medea_lineup_total(self->lineup, 0).mean;
    for (size_t i = 0; i < count; i++) /* a few keep the order that they were given in */
        distances[i] = count <= MEDEA_DISCUSSED_SIDES
                           ? 0
                           : fabs(log(medea_lineup_total(self->lineup, i + 1).mean / baseline));
    medea_order_descending(distances, count, ranked);
    for (size_t i = 0; i < count; i++)
        ranked[i]++;
    self->ranked = ranked;
    self->discussed = MEDEA_MIN(count, MEDEA_DISCUSSED_SIDES);
}

static void add_region_details(medea_comparison *self, const medea_changes *changes,
                               medea_table *table)
{
    const size_t sides = self->lineup->side_count;
    medea_table_add_column(table, "inclusive", MEDEA_REAL, medea_lineup_unit(self->lineup));
    if (!medea_table_add_column(table, "visits", MEDEA_REAL, MEDEA_UNIT_NONE))
        return;
    for (size_t row = 0; row < table->row_count; row++) {
        const uint32_t part = (uint32_t)changes->order[row / sides];
        medea_table_set(
            table, row, table->column_count - 2,
            medea_real(
                medea_lineup_at(self->lineup, MEDEA_LINEUP_INCLUSIVE, row % sides, part).mean));
        medea_table_set(
            table, row, table->column_count - 1,
            medea_real(medea_lineup_at(self->lineup, MEDEA_LINEUP_VISITS, row % sides, part).mean));
    }
}

static void explain_means(medea_comparison *self)
{
    const medea_lineup *lineup = self->lineup;
    medea_text counts = {0};
    for (size_t i = 0; i <= self->discussed; i++) {
        const medea_side *side = &lineup->sides[i ? self->ranked[i - 1] : 0];
        const medea_run *run = lineup->runs[side->first].run;
        const size_t count = medea_counted_locations(run);
        medea_text_format(&counts, "%s%s in %s", i ? ", " : "", medea_show_number(count),
                          side->name);
        if (count != run->process_count)
            medea_text_format(&counts, " on %s", medea_show_count(run->process_count, "rank"));
    }
    medea_finding(
        self->result,
        "Times are means over all locations of a run, whether or not they enter the region: %s.",
        medea_text_string(&counts));
    medea_note(self->result,
               "A region's seconds leave out what it calls, so they add up to the total. Its share "
               "is of the difference in total time. " MEDEA_IDLE
               " is time before a location starts, after it ends, or while a thread has no work.");
    medea_text_release(&counts);
}

/* Whether the region that changed most did so on several call paths. */
static bool tells_more(const medea_comparison *self, const medea_changes *paths,
                       const medea_changes *regions)
{
    if (paths->count == 0 || regions->count == 0)
        return false;
    const double of_path = medea_change_at(paths, self->ranked[0], paths->order[0])->change;
    const double of_region = medea_change_at(regions, self->ranked[0], regions->order[0])->change;
    return fabs(of_path - of_region) > 0.05 * fabs(of_region);
}

static void compare_regions(medea_comparison *self, bool is_main)
{
    medea_result_section(self->result, "regions", "Which regions changed?");
    const medea_changes regions = medea_changes_find(self, MEDEA_LINEUP_REGIONS);
    medea_changes_say(self, &regions, "By region", is_main);
    if (!self->lineup->counted)
        explain_means(self);
    medea_changes_draw(self, &regions, "regions", "The regions that changed most");
    add_region_details(
        self, &regions,
        medea_changes_table(self, &regions, "regions", "region", "Regions", MEDEA_SHOW_HEAD));
    const medea_changes paths = medea_changes_find(self, MEDEA_LINEUP_CALLPATHS);
    if (tells_more(self, &paths, &regions))
        medea_changes_say(self, &paths, "By call path", false);
    if (self->opens_report)
        medea_compare_leads(self, &regions, &paths);
    medea_changes_table(self, &paths, "callpaths", "callpath", "Call paths", MEDEA_SHOW_DETAIL);
}

static void compare_activities(medea_comparison *self)
{
    medea_result_section(self->result, "activities", "Did the kind of work or its balance change?");
    const medea_changes activities = medea_changes_find(self, MEDEA_LINEUP_ACTIVITIES);
    medea_changes_say(self, &activities, "By activity", false);
    medea_changes_stack(self, &activities, "activities", "Time by activity",
                        "Each bar is as long as the run.");
    medea_changes_table(self, &activities, "activities", "activity", "Activities",
                        MEDEA_SHOW_DETAIL);
    medea_compare_balance(self);
}

static void add_factors(medea_comparison *self)
{
    medea_table *table =
        medea_result_table(self->result, "efficiency", "Efficiency", MEDEA_SHOW_HEAD,
                           "run:text parallel:share load_balance:share communication:share "
                           "serialisation:share transfer:share");
    for (size_t side = 0; side < self->lineup->side_count; side++) {
        medea_value values[1 + MEDEA_FACTOR_USEFUL] = {medea_string(medea_side_name(self, side))};
        for (uint32_t factor = 0; factor < MEDEA_FACTOR_USEFUL; factor++)
            values[1 + factor] =
                medea_real(medea_lineup_at(self->lineup, MEDEA_LINEUP_FACTORS, side, factor).mean);
        medea_table_append(table, values, MEDEA_COUNT(values));
    }
}

static void compare_waits(medea_comparison *self)
{
    const medea_changes losses = medea_changes_find(self, MEDEA_LINEUP_LOSSES),
                        waits = medea_changes_find(self, MEDEA_LINEUP_WAITS);
    if (losses.count + waits.count == 0)
        return;
    medea_result_section(self->result, "waits", "Did efficiency or waiting change?");
    medea_changes_say(self, &losses, "By efficiency factor",
                      self->lineup->views[MEDEA_LINEUP_DEVICES].parts.count == 0);
    medea_changes_say(self, &waits, "By wait state", false);
    medea_changes_stack(self, &losses, "losses", "Useful work, and what each factor loses",
                        "Each bar is as long as the run.");
    add_factors(self);
    medea_changes_table(self, &losses, "losses", "factor", "Time by efficiency factor",
                        MEDEA_SHOW_DETAIL);
    medea_changes_draw(self, &waits, "waits", "The wait states that changed most");
    medea_changes_table(self, &waits, "waits", "pattern", "Wait states", MEDEA_SHOW_DETAIL);
}

/* Runs that have nothing to draw can still be compared. */
static medea_status compare_calls(const medea_lineup *lineup, medea_result *result,
                                  medea_error *err)
{
    if (!result->wants_figures)
        return MEDEA_OK;
    medea_call_side *sides = medea_pool_take(&result->pool, lineup->side_count, sizeof *sides);
    if (!sides)
        return medea_fail_memory(err);
    for (size_t i = 0; i < lineup->side_count; i++)
        sides[i] = (medea_call_side){lineup->sides[i].name, lineup->runs + lineup->sides[i].first,
                                     lineup->sides[i].count};
    medea_result_section(result, "calls", "Flame graph: which calls changed?");
    const medea_status status =
        medea_call_view(sides, lineup->side_count, lineup->counted, result, err);
    return status == MEDEA_ERR_DATA ? MEDEA_OK : status;
}

medea_status medea_compare_runs(const medea_lineup *lineup, uint64_t seed, bool is_aside,
                                medea_result *result, medea_error *err)
{
    for (size_t i = 0; i < result->item_count; i++)
        is_aside |= result->items[i].headline && !result->gate_tripped;
    medea_comparison self = {lineup, result, .seed = seed,
                             .opens_report = result->wants_figures && !is_aside &&
                                             !result->gate_tripped && lineup->side_count == 2};
    const size_t first_item = result->item_count;
    rank_sides(&self);
    medea_status status = self.pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    if (status == MEDEA_OK) {
        medea_compare_totals(&self);
        const bool devices_differ = medea_compare_devices(&self);
        self.opens_report &= !devices_differ;
        compare_regions(&self, !devices_differ);
        status = compare_calls(lineup, result, err);
    }
    if (status == MEDEA_OK && !lineup->counted) {
        compare_activities(&self);
        compare_waits(&self);
        status = medea_compare_sketches(&self, err);
    }
    if (status == MEDEA_OK && !lineup->counted)
        status = medea_compare_classes(&self, err);
    for (size_t i = first_item + 1; is_aside && i < result->item_count; i++)
        result->items[i].headline = false;
    return medea_pool_finish(&self.pool, status, err);
}
