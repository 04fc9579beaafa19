/* The heaviest regions as bars, and as a map against the locations. */
#include "analysis/profile/ranked.h"

enum { MOST_REGIONS = 15, MOST_COLUMNS = 64 };

static const double least_drawn = 0.001; /* of the total: a shorter bar cannot be seen */

typedef struct {
    const medea_ranked_profile *profile;
    const char *names[MOST_REGIONS];
    size_t region_count;
    size_t width, column_count; /* a column is `width` neighbouring locations */
    double values[MOST_REGIONS * MOST_COLUMNS];
} drawing;

static void draw_bars(const drawing *self, medea_result *result)
{
    const medea_ranked_profile *profile = self->profile;
    double values[MOST_REGIONS];
    for (size_t rank = 0; rank < self->region_count; rank++)
        values[rank] = profile->sums.regions[profile->ranking[rank]].sum.exclusive;
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "regions",
                        .title = "The heaviest regions",
                        .caption = "Each region without its callees, over all locations.",
                        .x = {profile->metric->name, profile->unit, .from_zero = true},
                        .y = {.categories = self->names, .category_count = self->region_count}});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_BARS, .count = self->region_count, .y = values});
}

static void add_to_map(void *context, uint32_t location, uint32_t region, medea_amounts amounts)
{
    drawing *self = context;
    const size_t rank = self->profile->ranks[region];
    if (rank >= self->region_count)
        return;
    double *cell = &self->values[rank * self->column_count + location / self->width];
    *cell = fmax(*cell, amounts.exclusive);
}

static medea_status draw_map(drawing *self, medea_pool *pool, medea_result *result,
                             medea_error *err)
{
    const medea_ranked_profile *profile = self->profile;
    const medea_run *run = profile->run;
    self->width = (run->location_count + MOST_COLUMNS - 1) / MOST_COLUMNS;
    self->column_count = (run->location_count + self->width - 1) / self->width;
    const char *columns[MOST_COLUMNS];
    for (size_t i = 0; i < self->column_count; i++)
        columns[i] = run->locations[i * self->width].name;
    for (size_t i = 0; i < MEDEA_COUNT(self->values); i++)
        self->values[i] = NAN;
    const medea_status status =
        medea_profile_sum(profile->store, run, profile->metric_id,
                          &(medea_profile_listener){add_to_map, self}, NULL, err);
    const char *caption =
        "A row of one colour is an even load. A blank means that the region does not occur there.";
    if (self->width > 1)
        caption = medea_pool_format(
            pool, "%s Each column shows the largest value of %zu neighbouring locations.", caption,
            self->width);
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "regions-by-location",
                        .title = "The heaviest regions on each location",
                        .caption = caption,
                        .x = {.categories = columns, .category_count = self->column_count},
                        .y = {.categories = self->names, .category_count = self->region_count},
                        .colour = {profile->metric->name, profile->unit, .from_zero = true}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_HEAT,
                                            .count = self->region_count * self->column_count,
                                            .columns = self->column_count, .y = self->values});
    return status;
}

medea_status medea_profile_draw(medea_ranked_profile *profile, size_t top, medea_result *result,
                                medea_error *err)
{
    drawing self = {.profile = profile};
    const size_t most = MEDEA_MIN(MEDEA_MIN(top, profile->ranked_count), MOST_REGIONS);
    for (; self.region_count < most; self.region_count++) {
        const size_t region = profile->ranking[self.region_count];
        if (!(profile->sums.regions[region].sum.exclusive > least_drawn * profile->sums.total))
            break;
        self.names[self.region_count] = profile->run->regions[region].name;
    }
    if (self.region_count == 0)
        return MEDEA_OK;
    draw_bars(&self, result);
    return profile->run->location_count > 1 ? draw_map(&self, &profile->pool, result, err)
                                            : MEDEA_OK;
}
