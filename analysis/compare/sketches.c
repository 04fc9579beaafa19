/* The distributions of visit times and message sizes, from the sketches that import stored. */
#include "analysis/compare/sections.h"
#include "store/sketch.h"

enum { DRAWN_REGIONS = 3, LEAST_VISITS = 10, MOST_STEPS = 2000 };

/* Distributions are called alike below this largest gap between their CDFs. */
static const double least_distance = 0.1;

/* A side's sketches: visit_ns by region, and all of its messages in message_bytes[0]. */
static medea_status load_side(const medea_lineup *lineup, size_t index, medea_sketches *out,
                              medea_error *err)
{
    const medea_names *regions = &lineup->views[MEDEA_LINEUP_REGIONS].parts;
    const medea_side *side = &lineup->sides[index];
    medea_status status =
        medea_sketches_create(out, regions->count) ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = side->first; status == MEDEA_OK && i < side->first + side->count; i++) {
        const medea_run *run = lineup->runs[i].run;
        medea_sketches own = {0};
        status = medea_sketches_load(lineup->runs[i].store, run, &own, err);
        for (size_t path = 0; status == MEDEA_OK && path < own.count; path++) {
            const char *name = run->regions[run->callpaths[path].region].name;
            if (!medea_sketch_merge(&out->visit_ns[medea_names_find(regions, name, strlen(name))],
                                    &own.visit_ns[path]) ||
                !medea_sketch_merge(out->message_bytes, &own.message_bytes[path]))
                status = medea_fail_memory(err);
        }
        medea_sketches_release(&own);
    }
    return status;
}

static uint64_t count_in(const medea_sketch *sketch, uint32_t bucket)
{
    return bucket >= sketch->first && bucket - sketch->first < sketch->length
               ? sketch->counts[bucket - sketch->first]
               : 0;
}

/* Kolmogorov and Smirnov's distance at the buckets' edges; NaN if a sketch is empty. */
static double distance_between(const medea_sketch *one, const medea_sketch *other)
{
    const double total = (double)medea_sketch_count(one),
                 other_total = (double)medea_sketch_count(other);
    if (total == 0 || other_total == 0)
        return NAN;
    uint64_t below = 0, other_below = 0;
    double largest = 0;
    const uint32_t end = MEDEA_MAX(one->first + one->length, other->first + other->length);
    for (uint32_t bucket = MEDEA_MIN(one->first, other->first); bucket < end; bucket++) {
        below += count_in(one, bucket);
        other_below += count_in(other, bucket);
        largest = fmax(largest, fabs((double)below / total - (double)other_below / other_total));
    }
    return largest;
}

/* One quantity: the visit times of a region, or the sizes of all messages. */
typedef struct {
    const char *region; /* NULL for messages */
    const medea_sketch *side, *baseline;
    medea_unit unit;
    double scale;
} pairing;

static pairing pair_up(const medea_comparison *self, const medea_sketches *side,
                       const medea_sketches *baseline, size_t region)
{
    if (region == side->count)
        return (pairing){NULL, side->message_bytes, baseline->message_bytes, MEDEA_UNIT_BYTES, 1};
    return (pairing){self->lineup->views[MEDEA_LINEUP_REGIONS].parts.strings[region],
                     &side->visit_ns[region], &baseline->visit_ns[region], MEDEA_UNIT_SECONDS, 1e9};
}

static medea_label quantile_text(const pairing *pair, const medea_sketch *sketch, double share)
{
    return medea_show(medea_sketch_quantile(sketch, share) / pair->scale, pair->unit);
}

static void say(medea_comparison *self, size_t side, const pairing *pair)
{
    const double distance = distance_between(pair->side, pair->baseline);
    const char *subject = pair->region
                              ? medea_pool_format(&self->pool, "Visits of %s", pair->region)
                              : "Message sizes";
    if (distance < least_distance)
        medea_finding(self->result, "%s are distributed alike in %s and %s.", subject,
                      medea_side_name(self, 0), medea_side_name(self, side));
    else if (!isnan(distance))
        medea_finding(
            self->result,
            "%s in %s have a median of %s and a 90th percentile of %s, against %s and %s in %s.",
            subject, medea_side_name(self, side), quantile_text(pair, pair->side, 0.5).text,
            quantile_text(pair, pair->side, 0.9).text,
            quantile_text(pair, pair->baseline, 0.5).text,
            quantile_text(pair, pair->baseline, 0.9).text, medea_side_name(self, 0));
}

static void add_row(medea_comparison *self, size_t side, const pairing *pair, medea_table *table)
{
    const uint64_t count = medea_sketch_count(pair->side);
    const medea_value values[] = {
        medea_string(pair->region),
        medea_string(medea_side_name(self, side)),
        medea_integer(count),
        medea_real(medea_sketch_quantile(pair->side, 0.1) / pair->scale),
        medea_real(medea_sketch_quantile(pair->side, 0.5) / pair->scale),
        medea_real(medea_sketch_quantile(pair->side, 0.9) / pair->scale),
        medea_real(side ? distance_between(pair->side, pair->baseline) : NAN)};
    if (count > 0)
        medea_table_append(table, values + !pair->region, MEDEA_COUNT(values) - !pair->region);
}

static void draw_cdf(medea_figure *figure, const pairing *pair, const char *label, int colour)
{
    double x[MOST_STEPS + 1], y[MOST_STEPS + 1], below = 0;
    const double total = (double)medea_sketch_count(pair->side);
    size_t count = 0;
    for (size_t i = 0; i < pair->side->length && count < MOST_STEPS; i++) {
        if (pair->side->counts[i] == 0)
            continue;
        const double value =
            fmax(medea_sketch_value(pair->side, i), 1) / pair->scale; /* the axis has no 0 */
        if (count == 0) {
            x[0] = value;
            y[count++] = 0;
        }
        below += (double)pair->side->counts[i];
        x[count] = value;
        y[count++] = below / total;
    }
    if (count > 0)
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STEPS, label, colour, .count = count,
                                                .x = x, .y = y});
}

/* What is worth a sentence and a figure: the often visited regions that changed most, and messages.
 */
typedef struct {
    size_t regions[DRAWN_REGIONS + 1];
    medea_figure *figures[DRAWN_REGIONS + 1];
    size_t count;
} choice;

static choice choose(medea_comparison *self, const medea_sketches *baseline)
{
    const medea_changes changes = medea_changes_find(self, MEDEA_LINEUP_REGIONS);
    choice chosen = {0};
    for (size_t i = 0; i < changes.count && chosen.count < DRAWN_REGIONS; i++)
        if (medea_sketch_count(&baseline->visit_ns[changes.order[i]]) >= LEAST_VISITS)
            chosen.regions[chosen.count++] = changes.order[i];
    if (medea_sketch_count(baseline->message_bytes) > 0)
        chosen.regions[chosen.count++] = baseline->count;
    for (size_t i = 0; i < chosen.count; i++) {
        const pairing pair = pair_up(self, baseline, baseline, chosen.regions[i]);
        chosen.figures[i] = medea_result_figure(
            self->result,
            &(medea_figure){
                .name = pair.region ? "visit-times" : "message-sizes",
                .title = pair.region ? medea_pool_format(&self->pool, "Visits of %s", pair.region)
                                     : "Message sizes",
                .x = {pair.region ? "duration" : "size", pair.unit, .log = true},
                .y = {"share up to it", MEDEA_UNIT_SHARE, .min = 0, .max = 1},
                .small = true});
    }
    return chosen;
}

static void add_side(medea_comparison *self, size_t side, const medea_sketches *own,
                     const medea_sketches *baseline, const choice *chosen,
                     medea_table *const tables[2])
{
    for (size_t region = 0; region <= own->count; region++) {
        const pairing pair = pair_up(self, own, baseline, region);
        add_row(self, side, &pair, tables[!pair.region]);
    }
    for (size_t i = 0; i < chosen->count; i++) {
        const pairing pair = pair_up(self, own, baseline, chosen->regions[i]);
        if (side == self->ranked[0])
            say(self, side, &pair);
        for (size_t position = 0; position < medea_drawn_sides(self); position++)
            if (medea_drawn_side(self, position) == side)
                draw_cdf(chosen->figures[i], &pair, medea_side_name(self, side), (int)position);
    }
}

medea_status medea_compare_sketches(medea_comparison *comparison, medea_error *err)
{
    const medea_lineup *lineup = comparison->lineup;
    if (!medea_is_trace(lineup->runs))
        return MEDEA_OK;
    medea_sketches baseline = {0};
    medea_status status = load_side(lineup, 0, &baseline, err);
    if (status != MEDEA_OK)
        goto done;
    medea_result *result = comparison->result;
    medea_result_section(result, "distributions", "Visit times and message sizes");
    const choice chosen = choose(comparison, &baseline);
    medea_table *const tables[] = {
        medea_result_table(
            result, "visit_times", "Visit times", MEDEA_SHOW_DETAIL,
            "region:text run:text visits:int p10:seconds median:seconds p90:seconds ks:real"),
        medea_result_table(result, "message_sizes", "Message sizes", MEDEA_SHOW_DETAIL,
                           "run:text messages:int p10:size median:size p90:size ks:real")};
    add_side(comparison, 0, &baseline, &baseline, &chosen, tables);
    for (size_t side = 1; status == MEDEA_OK && side < lineup->side_count; side++) {
        medea_sketches own = {0};
        status = load_side(lineup, side, &own, err);
        if (status == MEDEA_OK)
            add_side(comparison, side, &own, &baseline, &chosen, tables);
        medea_sketches_release(&own);
    }
    medea_note(result, "Quantiles are within 1.6%% of the true ones. ks is the largest gap from "
                       "the baseline's distribution function, from 0 to 1.");
done:
    medea_sketches_release(&baseline);
    return status;
}
