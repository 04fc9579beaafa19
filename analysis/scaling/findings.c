#include "analysis/scaling/ranking.h"

#define POOR_ERROR 0.15
#define NOTABLE_SHARE 0.02 /* of all parts; or without shares, of the largest */

typedef struct {
    const medea_scaling_ranking *ranking;
    const medea_space *space;
    medea_result *result;
    const char *metric, *target, *nearest;
    medea_unit unit;
    const medea_measured_series *whole;
} teller;

static const char *shown(const teller *self, double value)
{
    return medea_pool_text(&self->result->pool, medea_show(value, self->unit).text);
}

static const char *with_interval(const teller *self, medea_scaling_estimate estimate)
{
    const char *low = shown(self, estimate.low), *high = shown(self, estimate.high);
    return strcmp(low, high) == 0
               ? shown(self, estimate.value)
               : medea_pool_format(&self->result->pool, "%s (90%% interval %s to %s)",
                                   shown(self, estimate.value), low, high);
}

static bool is_notable(const medea_scaling_ranking *ranking, const medea_measured_series *path)
{
    return path->estimate.value >=
               NOTABLE_SHARE * fmax(ranking->predicted_sum, ranking->paths->estimate.value) ||
           path->nearest >= NOTABLE_SHARE * fmax(ranking->nearest_sum, ranking->paths->nearest);
}

static void tell_whole(const teller *self, const char *name)
{
    const medea_measured_series *series = self->whole;
    medea_result *result = self->result;
    medea_headline(result, "At %s, %s of %s is predicted to be %s.", self->target, self->metric,
                   name, with_interval(self, series->estimate));
    medea_finding(result,
                  "It follows %s, which misses a point left out of the fit by %s on average.",
                  series->formula, medea_show_share(series->error));
    if (strcmp(shown(self, series->own.value), shown(self, series->estimate.value)) != 0)
        medea_finding(
            result,
            "That formula alone gives %s. It and the formulas of the call paths were moved "
            "until the whole and its parts agree; the less certain moved more.",
            shown(self, series->own.value));
    medea_result_value(result, "at", medea_string(self->target), MEDEA_UNIT_NONE);
    if (!self->ranking->total)
        return;
    medea_result_value(result, "value", medea_real(series->estimate.value), self->unit);
    medea_result_value(result, "low", medea_real(series->estimate.low), self->unit);
    medea_result_value(result, "high", medea_real(series->estimate.high), self->unit);
}

static void tell_parts(const teller *self)
{
    const medea_scaling_ranking *ranking = self->ranking;
    size_t rising = 0;
    double most = NOTABLE_SHARE;
    if (!(ranking->predicted_sum > 0 && ranking->nearest_sum > 0) || ranking->count < 2)
        return;
    medea_headline(
        self->result, "%s will dominate, with %s of the %s; at %s it has %s.", ranking->names[0],
        medea_show_share(ranking->paths->estimate.value / ranking->predicted_sum), self->metric,
        self->nearest, medea_show_share(ranking->paths->nearest / ranking->nearest_sum));
    for (size_t i = 0; i < ranking->count; i++) {
        const medea_measured_series *path = &ranking->paths[i];
        const double gain =
            path->estimate.value / ranking->predicted_sum - path->nearest / ranking->nearest_sum;
        rising = gain > most ? i : rising;
        most = fmax(most, gain);
    }
    const medea_measured_series *path = &ranking->paths[rising];
    if (rising > 0)
        medea_finding(
            self->result, "%s gains most, from %s to %s: it follows %s.", ranking->names[rising],
            medea_show_share(path->nearest / ranking->nearest_sum),
            medea_show_share(path->estimate.value / ranking->predicted_sum), path->formula);
}

static void tell_doubts(const teller *self)
{
    const medea_scaling_ranking *ranking = self->ranking;
    size_t poor = 0, first_poor = 0, changes = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        const medea_measured_series *path = &ranking->paths[i];
        if (!is_notable(ranking, path))
            continue;
        if (path->error > POOR_ERROR && poor++ == 0)
            first_poor = i;
        if (path->changes_regime && changes++ < 3)
            medea_finding(self->result,
                          "%s changes its behaviour within the measured range; each side has its "
                          "own formula.",
                          ranking->names[i]);
        if (path->estimate.value == 0 && path->nearest > 0)
            medea_warn(self->result,
                       "the formula of %s falls to 0 or below before the target, so it cannot hold "
                       "that far",
                       ranking->names[i]);
    }
    if (poor > 0)
        medea_warn(
            self->result,
            "no formula fits %s well (%s error%s); repeat the runs, or measure at more points",
            ranking->names[first_poor], medea_show_share(ranking->paths[first_poor].error),
            poor > 1 ? medea_pool_format(&self->result->pool,
                                         "; %zu large call paths are like this", poor)
                     : "");
}

/* Where time is least along the processors, if that is short of the target. */
static void tell_turning_point(const teller *self, const medea_scaling_model *model)
{
    enum { STEPS = 400 };
    const medea_grid *grid = &self->space->grid;
    const size_t scale = grid->factor_count - 1;
    double at[MEDEA_SCALING_PARAMETERS], least = INFINITY, best = NAN;
    memcpy(at, self->space->target, sizeof at);
    const double from = grid->factors[scale].numbers[0], to = at[scale];
    if (!grid->has_scale || self->unit != MEDEA_UNIT_SECONDS || to <= from)
        return;
    for (int step = 0; step <= STEPS; step++) {
        at[scale] = round(from * pow(to / from, (double)step / STEPS));
        const double value = medea_measured_predict(self->whole, model, at).value;
        best = value < least ? at[scale] : best;
        least = fmin(least, value);
    }
    if (best > from && least < 0.98 * self->whole->estimate.value)
        medea_finding(self->result, "It is least near %s=%.0f, at %s; more only makes it slower.",
                      self->space->names[scale], best, shown(self, least));
}

static void tell_next_run(const teller *self, const medea_scaling_model *model)
{
    const medea_grid *grid = &self->space->grid;
    double at[MEDEA_SCALING_PARAMETERS];
    if (!medea_space_next_run(self->space, model, at))
        return;
    const char *label = medea_space_label(self->space, at, &self->result->pool);
    medea_finding(self->result, "Measure %s next, where the model expects %s.%s", label,
                  with_interval(self, medea_measured_predict(self->whole, model, at)),
                  grid->run_count == grid->side_count && model->error > 0.01
                      ? " Repeating the runs would also tell noise from a wrong formula."
                      : "");
    medea_result_value(self->result, "next_run", medea_string(label), MEDEA_UNIT_NONE);
}

static void add_table(const teller *self)
{
    const medea_scaling_ranking *ranking = self->ranking;
    medea_pool *pool = &self->result->pool;
    const char *kind = self->unit == MEDEA_UNIT_SECONDS ? "seconds"
                       : self->unit == MEDEA_UNIT_BYTES ? "size"
                                                        : "real";
    medea_table *table = medea_result_table(
        self->result, "ranking",
        medea_pool_format(pool, "Call paths by %s at %s", self->metric, self->target),
        MEDEA_SHOW_HEAD,
        medea_pool_format(
            pool, "region:text value:%s low:%s high:%s share:share error:share formula:text", kind,
            kind, kind));
    bool overlaps = false;
    for (size_t i = 0; i < ranking->count; i++) {
        const medea_measured_series *path = &ranking->paths[i];
        overlaps |= path->is_beside;
        MEDEA_ROW(table, medea_string(ranking->names[i]), medea_real(path->estimate.value),
                  medea_real(path->estimate.low), medea_real(path->estimate.high),
                  medea_real(path->is_beside ? NAN : path->estimate.value / ranking->predicted_sum),
                  medea_real(path->error), medea_string(path->formula));
    }
    if (overlaps)
        medea_note(self->result, "A call path without a share runs on another thread or a device, "
                                 "beside the rest. It is no part of the whole.");
}

medea_status medea_ranking_tell(const medea_scaling_ranking *ranking, medea_result *result,
                                medea_error *err)
{
    const medea_measured *measured = ranking->measured;
    const medea_space *space = measured->space;
    const medea_measured_series *whole = ranking->total ? ranking->total : ranking->paths;
    medea_scaling_model model;
    const medea_status status = medea_measured_fit(measured, whole, &model, err);
    if (status != MEDEA_OK)
        return status;
    const teller self = {ranking,
                         space,
                         result,
                         measured->merged->metrics[whole->metric].name,
                         medea_space_label(space, space->target, &result->pool),
                         space->grid.sides[space->nearest].name,
                         medea_measured_unit(measured, whole),
                         whole};
    const char *name = ranking->total ? medea_measured_region(measured, whole) : ranking->names[0];
    tell_whole(&self, !ranking->total && ranking->count > 1
                          ? medea_pool_format(&result->pool, "%s, the largest region,", name)
                          : name);
    tell_turning_point(&self, &model);
    tell_parts(&self);
    tell_doubts(&self);
    tell_next_run(&self, &model);
    add_table(&self);
    medea_note(result, "Values are means per process. An interval is for the mean of many runs, "
                       "and assumes that nothing new begins beyond the measured range.");
    return MEDEA_OK;
}
