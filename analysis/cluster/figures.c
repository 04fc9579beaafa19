/* A clustering in figures. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"
#include "stats/cluster/rotation.h"
#include "stats/random.h"
#include <string.h>

enum {
    MOST_POINTS = 2000,
    FEW_POINTS = 200,
    LEAST_PER_CLUSTER = 20,
    MOST_IN_LEGEND = 10,
    MOST_LABELLED = 100,
    MOST_KIVIATS = 12,
    MOST_SPOKES = 12,
    STREAM = 4000
};

typedef struct {
    const medea_cluster_work *work;
    medea_principal_axes axes; /* none for one or two variables: those are drawn themselves */
    gsl_rng *random;
    medea_pool pool;
} scatter;

/* Where a variable's axis shows a coordinate: in the column's unit, and shifted as it was. */
static double unscale(const medea_cluster_work *work, size_t index, double coordinate)
{
    const medea_variable *variable = &work->found.prepared.variables[index];
    const double value =
        (work->origins[index] + coordinate * work->unit) * variable->spread + variable->origin;
    return variable->transform == MEDEA_TRANSFORM_LOG    ? pow(10, value)
           : variable->transform == MEDEA_TRANSFORM_SQRT ? value * value
                                                         : value;
}

static void place(const scatter *self, const double *point, double height, double *x, double *y)
{
    const medea_cluster_work *work = self->work;
    if (self->axes.count) {
        double scores[2];
        medea_point_project(&self->axes, point, 2, scores);
        *x = scores[0] * work->unit;
        *y = scores[1] * work->unit;
    } else {
        *x = unscale(work, 0, point[0]);
        *y = work->points.dimensions > 1 ? unscale(work, 1, point[1]) : height;
    }
}

static medea_axis axis_of(scatter *self, size_t index)
{
    const medea_prepared *prepared = &self->work->found.prepared;
    if (self->axes.count) {
        double total = 0;
        for (size_t i = 0; i < self->axes.count; i++)
            total += self->axes.eigenvalues[i];
        return (medea_axis){
            .label = medea_pool_format(&self->pool, "PC%zu, %s of the variance", index + 1,
                                       medea_show_share(self->axes.eigenvalues[index] / total))};
    }
    if (index == prepared->variable_count)
        return (medea_axis){"cluster", .whole = true, .reversed = true};
    const medea_variable *variable = &prepared->variables[index];
    const medea_column *column = variable->column;
    return (medea_axis){variable->shift > 0
                            ? medea_pool_format(&self->pool, "%s + %s", column->name,
                                                medea_show(variable->shift, column->unit).text)
                            : column->name,
                        column->unit, .log = variable->transform == MEDEA_TRANSFORM_LOG};
}

/* Draws a sample of the cluster's points: its share of the whole, but enough to be seen. */
static void draw_members(scatter *self, size_t cluster, medea_figure *figure)
{
    const medea_cluster_work *work = self->work;
    size_t left = work->found.sizes[cluster], count = 0;
    const size_t wanted = MEDEA_MIN(
        left, MEDEA_MAX(left * MOST_POINTS / work->points.count, (size_t)LEAST_PER_CLUSTER));
    double x[MOST_POINTS], y[MOST_POINTS];
    for (size_t i = 0; count < wanted; i++) {
        if (work->labels[i] != cluster ||
            gsl_rng_uniform(self->random) * (double)left-- >= (double)(wanted - count))
            continue;
        place(self, medea_point(&work->points, i),
              (double)cluster + 0.6 * (gsl_rng_uniform(self->random) - 0.5), &x[count], &y[count]);
        count++;
    }
    const char *label = cluster == 0 ? "noise"
                        : work->found.k <= MOST_IN_LEGEND
                            ? medea_pool_format(&self->pool, "cluster %zu", cluster)
                            : NULL;
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_POINTS, label, medea_cluster_colour(cluster),
                                            .count = count, .x = x, .y = y});
}

static void draw_centres(scatter *self, size_t count, medea_figure *figure)
{
    const medea_cluster_work *work = self->work;
    double x[MOST_LABELLED], y[MOST_LABELLED];
    const char *texts[MOST_LABELLED];
    for (size_t i = 0; i < count; i++) {
        place(self, work->centres + (i + 1) * work->points.dimensions, (double)i + 1, &x[i], &y[i]);
        texts[i] = medea_pool_format(&self->pool, "%zu", i + 1);
    }
    medea_layer layer = {MEDEA_MARK_POINTS, .colour = MEDEA_COLOUR_BLACK, .count = count, .x = x,
                         .y = y};
    medea_figure_add(figure, &layer);
    layer.mark = MEDEA_MARK_LABELS;
    layer.texts = texts;
    medea_figure_add(figure, &layer);
}

static void draw_scatter(scatter *self, medea_result *result)
{
    const medea_cluster_work *work = self->work;
    const size_t count = MEDEA_MIN(work->found.k, (size_t)MOST_LABELLED);
    const char *caption = medea_pool_format(
        &self->pool, "A dot is a %s%s; the black ones with numbers are the centres.%s",
        work->found.prepared.data->noun, work->points.count > MOST_POINTS ? " of a sample" : "",
        count < work->found.k ? " Only the largest clusters are shown." : "");
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){"clusters",
                        self->axes.count ? "Clusters on the principal components" : "Clusters",
                        caption, .x = axis_of(self, 0), .y = axis_of(self, 1)});
    const bool has_few = work->points.count <= FEW_POINTS; /* which a centre must not hide */
    if (count > 0 && has_few)
        draw_centres(self, count, figure);
    for (size_t cluster = work->first; cluster <= count; cluster++)
        draw_members(self, cluster, figure);
    if (count > 0 && !has_few)
        draw_centres(self, count, figure);
}

/* Chooses the variables in which the centres differ most, in their own order. */
static size_t choose_spokes(const medea_cluster_work *work, size_t *spokes)
{
    const size_t dimensions = work->points.dimensions;
    double spreads[MEDEA_MAX_VARIABLES] = {0};
    size_t order[MEDEA_MAX_VARIABLES], count = 0;
    for (size_t at = dimensions; at < (work->found.k + 1) * dimensions; at++)
        spreads[at % dimensions] += pow(work->traits[at].deviation, 2);
    medea_order_descending(spreads, dimensions, order);
    const double least = spreads[order[MEDEA_MIN(dimensions, (size_t)MOST_SPOKES) - 1]];
    for (size_t i = 0; i < dimensions && count < MOST_SPOKES; i++)
        if (spreads[i] >= least)
            spokes[count++] = i;
    return count;
}

static void draw_kiviats(const medea_cluster_work *work, medea_pool *pool, medea_result *result)
{
    const medea_prepared *prepared = &work->found.prepared;
    const size_t drawn = MEDEA_MIN(work->found.k, (size_t)MOST_KIVIATS);
    size_t spokes[MOST_SPOKES];
    const size_t count = choose_spokes(work, spokes);
    const char *names[MOST_SPOKES];
    double values[MOST_KIVIATS][MOST_SPOKES], mean[MOST_SPOKES] = {0}, low = -1, high = 1;
    for (size_t spoke = 0; spoke < count; spoke++) {
        names[spoke] = prepared->variables[spokes[spoke]].column->name;
        for (size_t i = 0; i < drawn; i++) {
            values[i][spoke] =
                work->traits[(i + 1) * prepared->variable_count + spokes[spoke]].deviation;
            low = fmin(low, floor(values[i][spoke] - 0.2));
            high = fmax(high, ceil(values[i][spoke]));
        }
    }
    for (size_t i = 0; i < drawn; i++) {
        const size_t size = work->found.sizes[i + 1];
        medea_figure *figure = medea_result_figure(
            result, &(medea_figure){medea_pool_format(pool, "cluster-%zu", i + 1),
                                    medea_pool_format(pool, "Cluster %zu: %s %s%s", i + 1,
                                                      medea_show_number(size), prepared->data->noun,
                                                      medea_plural(size)),
                                    "The centre, in standard deviations from the mean of all.",
                                    .x = {.categories = names, .category_count = count},
                                    .y = {.min = low, .max = high}, .small = true});
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_KIVIAT, "mean of all", MEDEA_COLOUR_GREY,
                                                true, .count = count, .y = mean});
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_KIVIAT, "this cluster",
                                                medea_cluster_colour(i + 1), .count = count,
                                                .y = values[i]});
    }
}

/* One or two spokes make no Kiviat diagram. */
static void draw_bars(const medea_cluster_work *work, medea_pool *pool, medea_result *result)
{
    const medea_prepared *prepared = &work->found.prepared;
    const size_t count = MEDEA_MIN(work->found.k, (size_t)MOST_KIVIATS);
    const char *names[MOST_KIVIATS];
    double values[MOST_KIVIATS];
    for (size_t i = 0; i < count; i++) {
        names[i] = medea_pool_format(pool, "%zu", i + 1);
        values[i] = (double)work->found.sizes[i + 1] / (double)work->points.count;
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){"cluster-shares", "What share of the whole each cluster has",
                        count < work->found.k ? "Only the largest clusters are shown." : NULL,
                        .x = {"cluster", .categories = names, .category_count = count},
                        .y = {"share", MEDEA_UNIT_SHARE, .from_zero = true}});
    medea_layer layer = {MEDEA_MARK_BARS, medea_pool_format(pool, "%ss", prepared->data->noun),
                         MEDEA_COLOUR_GREY, .count = count, .y = values};
    medea_figure_add(figure, &layer);
    for (size_t j = 0; j < prepared->variable_count; j++) {
        for (size_t i = 0; i < count; i++)
            values[i] = work->traits[(i + 1) * prepared->variable_count + j].share;
        layer.label = prepared->variables[j].column->name;
        layer.colour = (int)j;
        if (!isnan(values[0]))
            medea_figure_add(figure, &layer);
    }
}

static double score_of(const medea_k_candidate *candidate)
{
    return candidate->score;
}

static double ratio_of(const medea_k_candidate *candidate)
{
    return isnan(candidate->score) ? NAN : candidate->calinski_harabasz;
}

static double certain_groups_of(const medea_k_candidate *candidate)
{
    return candidate->groups.certain ? (double)candidate->groups.certain : NAN;
}

typedef struct {
    const char *name, *title, *caption;
    double (*value)(const medea_k_candidate *);
} index_figure;

static const index_figure
    SCORE = {"score", "How well the clusters stand apart",
             "1 for each group with a valley around it, less 2 for each further cluster. Only "
             "numbers after which a further cluster gains much less are scored.",
             score_of},
    RATIO = {"Calinski-Harabasz", "Variance between clusters over that within",
             "From the number of clusters that stand apart best to twice that.", ratio_of},
    GROUPS = {"groups", "Groups with clear gaps between them",
              "The fewest clusters that show the most groups are chosen.", certain_groups_of};

/* The index that decided, over the numbers of clusters that it decided among. */
static void draw_reason(const medea_choice *choice, medea_result *result)
{
    const bool is_weak = choice->structure == MEDEA_STRUCTURE_WEAK;
    const index_figure *index = is_weak                            ? &GROUPS
                                : choice->k == choice->best_scored ? &SCORE
                                                                   : &RATIO;
    double numbers[MEDEA_MAX_AUTOMATIC_CLUSTERS], values[MEDEA_MAX_AUTOMATIC_CLUSTERS];
    const size_t last = is_weak           ? MEDEA_SMALL_K
                        : index == &RATIO ? 2 * choice->best_scored
                                          : SIZE_MAX;
    size_t count = 0, chosen = SIZE_MAX;
    for (size_t k = index == &RATIO ? choice->best_scored : 2; k <= MEDEA_MIN(last, choice->max_k);
         k++) {
        values[count] = index->value(&choice->candidates[k]);
        if (!isfinite(values[count]))
            continue;
        chosen = k == choice->k ? count : chosen;
        numbers[count++] = (double)k;
    }
    if (count < 2 || chosen >= count)
        return;
    medea_figure *figure =
        medea_result_figure(result, &(medea_figure){index->name, index->title, index->caption,
                                                    .x = {"number of clusters", .whole = true},
                                                    .y = {index->name}, .small = true});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_POINTS, .count = count, .x = numbers, .y = values});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_POINTS, "chosen", 1, .count = 1,
                                            .x = numbers + chosen, .y = values + chosen});
}

medea_status medea_cluster_draw(const medea_cluster_work *work, medea_result *result,
                                medea_error *err)
{
    enum { AXES_SAMPLE = 20000 };
    medea_random stream;
    scatter self = {work, .random = medea_random_start(&stream, work->options->seed, STREAM)};
    medea_status status = MEDEA_OK;
    if (work->points.dimensions > 2) {
        const medea_points sample =
            medea_points_draw(&work->points, AXES_SAMPLE, self.random, NULL, &self.pool);
        status = self.pool.failed ? medea_fail_memory(err)
                                  : medea_points_axes(&sample, &self.pool, &self.axes, err);
    }
    if (status == MEDEA_OK)
        draw_scatter(&self, result);
    if (work->choice.k > 1)
        draw_reason(&work->choice, result);
    if (work->points.dimensions > 2 && work->found.k > 1)
        draw_kiviats(work, &self.pool, result);
    else if (work->found.k > 1)
        draw_bars(work, &self.pool, result);
    if (status == MEDEA_OK && self.pool.failed)
        status = medea_fail_memory(err);
    medea_pool_release(&self.pool);
    return status;
}
