#include "analysis/sampled/counters.h"
#include "analysis/series/curves.h"
#include "base/sort.h"
#include "trace/regions/regions.h"

enum { MOST_DISCUSSED = 4 };

/* A region is blamed from this share of the time lost. */
static const double least_blame = 0.1;

/* With p0 the smallest run: S = p0 T(p0) / T(p) and E = S / p, or under weak scaling
 * E = T(p0) / T(p). The serial fraction is Karp and Flatt's (1/S - 1/p) / (1 - 1/p). */
medea_speedup medea_speedup_at(const medea_curves *curves, const medea_curve_span *span,
                               size_t side, medea_lineup_view view, uint32_t part)
{
    const double p = medea_grid_scale(curves->grid, side),
                 first = medea_grid_scale(curves->grid, span->first);
    const double reference = medea_lineup_at(curves->lineup, view, span->first, part).mean,
                 seconds = medea_lineup_at(curves->lineup, view, side, part).mean;
    if (!(reference > 0 && seconds > 0))
        return (medea_speedup){NAN, NAN, NAN, NAN};
    const double speedup = (curves->weak ? p : first) * reference / seconds;
    return (medea_speedup){speedup, speedup / p, speedup * speedup / p,
                           side > span->first && p > 1 ? (1 / speedup - 1 / p) / (1 - 1 / p) : NAN};
}

size_t medea_working_set(const medea_curves *curves, const medea_curve_span *span,
                         medea_lineup_view view, uint32_t part)
{
    size_t best = span->first;
    for (size_t side = span->first + 1; side < span->end; side++)
        if (medea_speedup_at(curves, span, side, view, part).efficacy >
            medea_speedup_at(curves, span, best, view, part).efficacy)
            best = side;
    return best;
}

static double activity_at(const medea_lineup *lineup, size_t side, medea_activity activity)
{
    return fmax(medea_lineup_at(lineup, MEDEA_LINEUP_ACTIVITIES, side, activity).mean, 0);
}

double medea_communication_at(const medea_lineup *lineup, size_t side)
{
    double seconds = 0;
    for (medea_activity activity = 0; activity < MEDEA_ACTIVITY_COUNT; activity++)
        seconds += medea_is_communication(activity) ? activity_at(lineup, side, activity) : 0;
    return seconds;
}

/* A harness times a benchmark from outside, and does not see what it spends the time on. */
static bool sees_inside(const medea_curves *self)
{
    return strcmp(self->lineup->runs->run->format, "benchmarks") != 0;
}

static double factor_at(const medea_curves *self, size_t side, medea_lineup_factor factor)
{
    return sees_inside(self)
               ? medea_lineup_at(self->lineup, MEDEA_LINEUP_FACTORS, side, factor).mean
               : NAN;
}

double medea_computation_scalability(const medea_curves *curves, const medea_curve_span *span,
                                     size_t side)
{
    const double shrink = curves->weak ? 1
                                       : medea_grid_scale(curves->grid, span->first) /
                                             medea_grid_scale(curves->grid, side);
    const double useful = factor_at(curves, side, MEDEA_FACTOR_USEFUL);
    return useful > 0 ? shrink * factor_at(curves, span->first, MEDEA_FACTOR_USEFUL) / useful : NAN;
}

/* What a part takes at the curve's largest run, beyond what perfect scaling would leave of it. */
static double excess_of(const medea_curves *self, const medea_curve_span *span,
                        medea_lineup_view view, uint32_t part)
{
    const double shrink = self->weak ? 1
                                     : medea_grid_scale(self->grid, span->first) /
                                           medea_grid_scale(self->grid, span->end - 1);
    return fmax(medea_lineup_at(self->lineup, view, span->end - 1, part).mean, 0) -
           shrink * fmax(medea_lineup_at(self->lineup, view, span->first, part).mean, 0);
}

static const char *blame(medea_curves *self, const medea_curve_span *span, medea_lineup_view view)
{
    const medea_names *parts = &self->lineup->views[view].parts;
    const double lost = excess_of(self, span, MEDEA_LINEUP_TOTAL, 0);
    double most = 0;
    uint32_t worst = 0;
    for (uint32_t part = 0; part < parts->count; part++) {
        const double excess = excess_of(self, span, view, part);
        if (excess > most) {
            most = excess;
            worst = part;
        }
    }
    if (!(lost > 0.02 * medea_lineup_total(self->lineup, span->end - 1).mean) ||
        most < least_blame * lost)
        return "";
    return view == MEDEA_LINEUP_REGIONS
               ? medea_pool_format(&self->pool,
                                   " Against perfect scaling it loses %s; the region that loses "
                                   "most is %s, with %s.",
                                   medea_show_seconds(lost), parts->strings[worst],
                                   medea_show_seconds(most))
               : medea_pool_format(&self->pool, " By efficiency factor, %s of the loss is %s%s.",
                                   medea_show_seconds(most), worst ? "" : "more ",
                                   parts->strings[worst]);
}

static void say(medea_curves *self, const medea_curve_span *span, medea_result *result)
{
    const size_t last = span->end - 1, best = medea_working_set(self, span, MEDEA_LINEUP_TOTAL, 0);
    const medea_speedup gain = medea_speedup_at(self, span, last, MEDEA_LINEUP_TOTAL, 0);
    const char *subject =
        self->count > 1 ? medea_pool_format(&self->pool, "With %s, time", span->name) : "Time";
    const double first_seconds = medea_lineup_total(self->lineup, span->first).mean,
                 last_seconds = medea_lineup_total(self->lineup, last).mean;
    (self->count <= 2 || span == self->spans ? medea_headline : medea_finding)(
        result,
        "%s goes from %s at %s=%g to %s at %s=%g: an efficiency of %s under %s scaling. Efficacy "
        "is highest at %s=%g%s.%s%s",
        subject, medea_show_seconds(first_seconds), self->scale,
        medea_grid_scale(self->grid, span->first), medea_show_seconds(last_seconds), self->scale,
        medea_grid_scale(self->grid, last), medea_show_share(gain.efficiency),
        self->weak ? "weak" : "strong", self->scale, medea_grid_scale(self->grid, best),
        best == last ? ", the most that was measured" : "", blame(self, span, MEDEA_LINEUP_REGIONS),
        sees_inside(self) ? blame(self, span, MEDEA_LINEUP_LOSSES) : "");
}

/* Under strong scaling the useful time of all locations stays the same; under weak, that of each.
 */
static void suspect_weak_scaling(const medea_curves *self, const medea_curve_span *span,
                                 medea_result *result)
{
    const double growth =
        medea_grid_scale(self->grid, span->end - 1) / medea_grid_scale(self->grid, span->first);
    const double shrink = activity_at(self->lineup, span->first, MEDEA_COMPUTATION) /
                          activity_at(self->lineup, span->end - 1, MEDEA_COMPUTATION);
    if (!self->weak && growth >= 2 && shrink < pow(growth, 0.2))
        medea_warn(result,
                   "computation per location does not shrink as %s grows; if the work grows with "
                   "it, use `series --weak`",
                   self->scale);
}

static void add_program(const medea_curves *self, const medea_curve_span *span, medea_table *series,
                        medea_table *pop)
{
    for (size_t side = span->first; side < span->end; side++) {
        const medea_repeated total = medea_lineup_total(self->lineup, side);
        const medea_speedup gain = medea_speedup_at(self, span, side, MEDEA_LINEUP_TOTAL, 0);
        const medea_value group = medea_string(span->name),
                          p = medea_real(medea_grid_scale(self->grid, side));
        MEDEA_ROW(series, group, p, medea_integer(total.count), medea_real(total.mean),
                  medea_real(medea_repeated_margin(total)),
                  medea_real(sees_inside(self) ? activity_at(self->lineup, side, MEDEA_COMPUTATION)
                                               : NAN),
                  medea_real(sees_inside(self) ? medea_communication_at(self->lineup, side) : NAN),
                  medea_real(gain.speedup), medea_real(gain.efficiency), medea_real(gain.efficacy),
                  medea_real(gain.serial_fraction));
        const double scalability = medea_computation_scalability(self, span, side),
                     parallel = factor_at(self, side, MEDEA_FACTOR_PARALLEL);
        if (!isnan(parallel))
            MEDEA_ROW(pop, group, p, medea_real(parallel * scalability), medea_real(scalability),
                      medea_real(parallel),
                      medea_real(factor_at(self, side, MEDEA_FACTOR_LOAD_BALANCE)),
                      medea_real(factor_at(self, side, MEDEA_FACTOR_COMMUNICATION)),
                      medea_real(factor_at(self, side, MEDEA_FACTOR_SERIALISATION)),
                      medea_real(factor_at(self, side, MEDEA_FACTOR_TRANSFER)));
    }
}

static medea_status count_side(const medea_lineup *lineup, size_t side, medea_useful_counts *mean,
                               medea_error *err)
{
    const medea_side *runs = &lineup->sides[side];
    medea_status status = MEDEA_OK;
    *mean = (medea_useful_counts){0};
    for (size_t i = runs->first; status == MEDEA_OK && i < runs->first + runs->count; i++) {
        medea_useful_counts counts;
        status = medea_useful_counts_find(lineup->runs[i].store, lineup->runs[i].run, lineup->rules,
                                          &counts, err);
        mean->instructions += counts.instructions / (double)runs->count;
        mean->cycles += counts.cycles / (double)runs->count;
    }
    return status;
}

/* POP splits computation scalability in three: more instructions, fewer of them in a cycle, and
 * fewer cycles in a second. They are the last columns of `pop`, with the IPC. */
static medea_status add_counters(const medea_curves *self, const medea_curve_span *span,
                                 medea_table *pop, size_t first_row, medea_error *err)
{
    medea_useful_counts first = {0};
    medea_status status = MEDEA_OK;
    for (size_t side = span->first, row = first_row; pop && status == MEDEA_OK && side < span->end;
         side++) {
        medea_useful_counts own;
        status = count_side(self->lineup, side, &own, err);
        first = side == span->first ? own : first;
        if (isnan(factor_at(self, side, MEDEA_FACTOR_PARALLEL)))
            continue;
        const double growth = self->weak ? medea_grid_scale(self->grid, side) /
                                               medea_grid_scale(self->grid, span->first)
                                         : 1;
        const double instructions = growth * first.instructions / own.instructions,
                     ipc = own.instructions / own.cycles;
        const double ipc_scalability = ipc / (first.instructions / first.cycles);
        const double values[] = {
            instructions, ipc_scalability,
            medea_computation_scalability(self, span, side) / instructions / ipc_scalability, ipc};
        for (size_t i = 0; i < MEDEA_COUNT(values); i++)
            medea_table_set(pop, row, pop->column_count - MEDEA_COUNT(values) + i,
                            medea_real(values[i]));
        row++;
    }
    return status;
}

static void add_working_set(const medea_curves *self, const medea_curve_span *span,
                            medea_lineup_view view, uint32_t part, medea_table *table)
{
    const size_t best = medea_working_set(self, span, view, part);
    const double efficacy = medea_speedup_at(self, span, best, view, part).efficacy;
    if (!isnan(efficacy))
        MEDEA_ROW(table, medea_string(span->name),
                  medea_string(view == MEDEA_LINEUP_TOTAL
                                   ? "(program)"
                                   : self->lineup->views[view].parts.strings[part]),
                  medea_real(medea_grid_scale(self->grid, best)), medea_real(efficacy));
}

/* The regions that take most at the largest run come first. */
static void add_regions(medea_curves *self, const medea_curve_span *span, medea_table *regions,
                        medea_table *working_sets)
{
    const medea_names *names = &self->lineup->views[MEDEA_LINEUP_REGIONS].parts;
    double *seconds = medea_pool_take(&self->pool, names->count, sizeof *seconds);
    size_t *order = medea_pool_take(&self->pool, names->count, sizeof *order);
    if (self->pool.failed)
        return;
    for (uint32_t part = 0; part < names->count; part++)
        seconds[part] =
            medea_lineup_at(self->lineup, MEDEA_LINEUP_REGIONS, span->end - 1, part).mean;
    medea_order_descending(seconds, names->count, order);
    add_working_set(self, span, MEDEA_LINEUP_TOTAL, 0, working_sets);
    for (size_t i = 0; i < names->count; i++) {
        const uint32_t part = (uint32_t)order[i];
        add_working_set(self, span, MEDEA_LINEUP_REGIONS, part, working_sets);
        for (size_t side = span->first; side < span->end; side++) {
            const double own = medea_lineup_at(self->lineup, MEDEA_LINEUP_REGIONS, side, part).mean;
            const medea_speedup gain =
                medea_speedup_at(self, span, side, MEDEA_LINEUP_REGIONS, part);
            if (!isnan(own))
                MEDEA_ROW(
                    regions, medea_string(span->name), medea_string(names->strings[part]),
                    medea_real(medea_grid_scale(self->grid, side)), medea_real(own),
                    medea_real(
                        medea_lineup_at(self->lineup, MEDEA_LINEUP_INCLUSIVE, side, part).mean),
                    medea_real(gain.speedup), medea_real(gain.efficiency),
                    medea_real(gain.efficacy), medea_real(gain.serial_fraction));
        }
    }
}

static void find_spans(medea_curves *self)
{
    const medea_grid *grid = self->grid;
    const size_t others = (grid->factor_count - 1) * sizeof **grid->levels;
    self->spans = medea_pool_take(&self->pool, grid->side_count, sizeof *self->spans);
    for (size_t side = 0; self->spans && side < grid->side_count; side++) {
        if (side == 0 || memcmp(grid->levels[side], grid->levels[side - 1], others) != 0)
            self->spans[self->count++] = (medea_curve_span){
                medea_grid_label(grid, side, medea_grid_others(grid), &self->pool), .first = side};
        self->spans[self->count - 1].end = side + 1;
    }
}

medea_status medea_series_speedup(const medea_grid *grid, const medea_lineup *lineup, bool weak,
                                  medea_result *result, medea_error *err)
{
    medea_curves self = {grid, lineup, weak, .scale = grid->factors[grid->factor_count - 1].name};
    find_spans(&self);
    if (result->wants_figures)
        medea_introduce(result, "The %s runs have %zu values of %s, and are taken as %s scaling.",
                        medea_show_number(grid->run_count),
                        grid->factors[grid->factor_count - 1].level_count, self.scale,
                        weak ? "weak" : "strong");
    const medea_curve_span *shown = NULL;
    for (size_t i = 0, said = 0; i < self.count && said < MOST_DISCUSSED; i++) {
        if (self.spans[i].end - self.spans[i].first < 2)
            continue;
        say(&self, &self.spans[i], result);
        suspect_weak_scaling(&self, &self.spans[i], result);
        shown = said++ ? shown : &self.spans[i];
    }
    if (shown) {
        medea_curves_draw(&self, result);
        medea_curves_draw_regions(&self, shown, result);
    } else {
        medea_warn(result,
                   "no two configurations differ only in %s, so there is no speedup to give",
                   self.scale);
    }
    medea_table *series = medea_result_table(
        result, "series", "Signatures and speedup", MEDEA_SHOW_HEAD,
        "group:text p:real repetitions:int seconds:seconds margin:seconds computation:seconds "
        "communication:seconds speedup:real efficiency:share efficacy:real serial_fraction:real");
    medea_table *pop = medea_result_table(
        result, "pop", "POP's scaling table", MEDEA_SHOW_HEAD,
        "group:text p:real global:share scalability:share parallel:share load_balance:share "
        "communication:share serialisation:share transfer:share instruction_scalability:share "
        "ipc_scalability:share frequency_scalability:share ipc:real");
    medea_table *regions =
        medea_result_table(result, "region_series", "Speedup by region", MEDEA_SHOW_DETAIL,
                           "group:text region:text p:real seconds:seconds inclusive:seconds "
                           "speedup:real efficiency:share efficacy:real serial_fraction:real");
    medea_table *working_sets =
        medea_result_table(result, "working_sets", "Processor working sets", MEDEA_SHOW_DETAIL,
                           "group:text region:text p:real efficacy:real");
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < self.count; i++) {
        const size_t first_row = pop ? pop->row_count : 0;
        add_program(&self, &self.spans[i], series, pop);
        status = add_counters(&self, &self.spans[i], pop, first_row, err);
        add_regions(&self, &self.spans[i], regions, working_sets);
    }
    medea_note(result,
               "The column p holds the parameter %s. Speedup takes the smallest run as perfect. "
               "Efficacy is speedup times "
               "efficiency: it peaks where more processors stop paying their way.",
               self.scale);
    const bool failed = self.pool.failed;
    medea_pool_release(&self.pool);
    return failed ? medea_fail_memory(err) : status;
}
