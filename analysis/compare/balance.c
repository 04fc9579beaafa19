/* How evenly each side's computation is spread, and which locations carry the excess. */
#include "analysis/compare/sections.h"
#include "base/text.h"

enum { MOST_NAMED = 3, MOST_BARS = 64, MOST_POINTS = 500 };

/* Below this excess of the busiest over the mean, a load counts as even. */
static const double least_imbalance = 0.1;

typedef struct {
    double *seconds; /* by location; NaN for one that the side lacks */
    size_t count, present;
    double mean, most, least;
} load;

static load load_of(medea_comparison *self, size_t side)
{
    load out = {.count = self->lineup->views[MEDEA_LINEUP_COMPUTATION].parts.count,
                .least = INFINITY};
    out.seconds = medea_pool_take(&self->pool, out.count, sizeof *out.seconds);
    if (!out.seconds)
        return (load){0};
    for (uint32_t i = 0; i < out.count; i++) {
        const double seconds = out.seconds[i] =
            medea_lineup_at(self->lineup, MEDEA_LINEUP_COMPUTATION, side, i).mean;
        if (isnan(seconds))
            continue;
        out.mean += (seconds - out.mean) / (double)++out.present;
        out.most = fmax(out.most, seconds);
        out.least = fmin(out.least, seconds);
    }
    return out;
}

static bool is_uneven(const load *side)
{
    return side->present > 1 && side->most > (1 + least_imbalance) * side->mean;
}

/* Names the locations whose computation is within a fifth of the range from `extreme`. */
static void add_group(const medea_comparison *self, const load *side, double extreme,
                      medea_text *text)
{
    const char *const *names = self->lineup->views[MEDEA_LINEUP_COMPUTATION].parts.strings;
    const char *first[MOST_NAMED + 1] = {0};
    size_t count = 0;
    double sum = 0;
    for (size_t i = 0; i < side->count; i++) {
        if (!(fabs(side->seconds[i] - extreme) <= (side->most - side->least) / 5))
            continue;
        if (count < MEDEA_COUNT(first))
            first[count] = names[i];
        count++;
        sum += side->seconds[i];
    }
    medea_text_add_some(text, first, count, MOST_NAMED);
    medea_text_format(text, " compute%s for %s", count == 1 ? "s" : "",
                      medea_show_seconds(sum / (double)count));
}

static void describe(const medea_comparison *self, size_t index, const load *side, medea_text *text)
{
    const char *name = medea_side_name(self, index);
    if (!is_uneven(side)) {
        medea_text_format(text, "%s is balanced: its busiest computes %s more than the mean.", name,
                          medea_show_share(side->most / side->mean - 1));
        return;
    }
    medea_text_format(text,
                      "%s has a %sload imbalance, the busiest computing %s times the mean: ", name,
                      side->most < 1.2 * side->mean ? "slight " : "",
                      medea_show_roughly(side->most / side->mean));
    add_group(self, side, side->most, text);
    medea_text_add(text, ", while ");
    add_group(self, side, side->least, text);
    medea_text_add(text, ".");
}

static double peak_of(const load *side)
{
    return side->present > 1 && side->mean > 0 ? side->most / side->mean : NAN;
}

/* The baseline and the first side lead the report if their balance differs. */
static void say(medea_comparison *self)
{
    load sides[1 + MEDEA_DISCUSSED_SIDES] = {0};
    for (size_t i = 0; i <= self->discussed; i++)
        sides[i] = load_of(self, i ? self->ranked[i - 1] : 0);
    const bool differ = fabs(peak_of(&sides[1]) - peak_of(&sides[0])) > least_imbalance;
    for (size_t i = 0; i <= self->discussed; i++) {
        if (isnan(peak_of(&sides[i])))
            continue;
        medea_text text = {0};
        describe(self, i ? self->ranked[i - 1] : 0, &sides[i], &text);
        (differ && i < 2 ? medea_headline : medea_finding)(self->result, "%s",
                                                           medea_text_string(&text));
        medea_text_release(&text);
    }
}

/* Too many locations for bars: each side's, in order, as a line through the peaks of neighbours. */
static void draw_line(medea_figure *figure, const load *side, const char *label, int colour)
{
    const size_t width = side->count / MOST_POINTS + 1;
    double x[MOST_POINTS], y[MOST_POINTS];
    size_t count = 0;
    for (size_t i = 0; i < side->count; i++) {
        if (i % width == 0) {
            x[count] = (double)i;
            y[count++] = NAN;
        }
        y[i / width] = fmax(y[i / width], side->seconds[i]);
    }
    medea_figure_add(
        figure, &(medea_layer){MEDEA_MARK_LINE, label, colour, .count = count, .x = x, .y = y});
}

static void draw(medea_comparison *self)
{
    const medea_names *names = &self->lineup->views[MEDEA_LINEUP_COMPUTATION].parts;
    const bool has_bars = names->count * medea_drawn_sides(self) <= MOST_BARS;
    const medea_axis time = {"computation", MEDEA_UNIT_SECONDS, .from_zero = true};
    medea_figure *figure = medea_result_figure(
        self->result,
        &(medea_figure){.name = "locations",
                        .title = "Computation by location",
                        .caption = "The others wait for the location that computes longest.",
                        .x = has_bars ? time : (medea_axis){"location", .whole = true},
                        .y = has_bars ? (medea_axis){.categories = names->strings,
                                                     .category_count = names->count}
                                      : time});
    for (size_t position = 0; figure && position < medea_drawn_sides(self); position++) {
        const size_t index = medea_drawn_side(self, position);
        const load side = load_of(self, index);
        if (has_bars)
            medea_figure_add(figure,
                             &(medea_layer){MEDEA_MARK_BARS, medea_side_name(self, index),
                                            (int)position, .count = side.count, .y = side.seconds});
        else
            draw_line(figure, &side, medea_side_name(self, index), (int)position);
    }
}

void medea_compare_balance(medea_comparison *comparison)
{
    const medea_lineup *lineup = comparison->lineup;
    const medea_names *names = &lineup->views[MEDEA_LINEUP_COMPUTATION].parts;
    if (names->count < 2)
        return;
    say(comparison);
    draw(comparison);
    medea_table *table =
        medea_result_table(comparison->result, "locations", "Computation by location",
                           MEDEA_SHOW_DETAIL, "location:text run:text computation:seconds");
    for (uint32_t i = 0; i < names->count; i++) {
        for (size_t side = 0; side < lineup->side_count; side++) {
            const double seconds = medea_lineup_at(lineup, MEDEA_LINEUP_COMPUTATION, side, i).mean;
            if (!isnan(seconds))
                MEDEA_ROW(table, medea_string(names->strings[i]),
                          medea_string(medea_side_name(comparison, side)), medea_real(seconds));
        }
    }
}
