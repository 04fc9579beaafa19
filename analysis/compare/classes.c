/* The components of all sides, clustered together, to show how the workload's classes shift. */
#include "analysis/cluster/cluster.h"
#include "analysis/compare/sections.h"
#include "analysis/components/components.h"
#include "analysis/workload/workload.h"
#include "base/sort.h"
#include "base/text.h"

enum { MOST_CLASSES = 6, LEAST_COMPONENTS = 8, MOST_NAMED = 3 };

typedef struct {
    size_t components;
    double seconds; /* per location */
} holding;

typedef struct {
    medea_comparison *comparison;
    medea_dataset data;
    medea_clustering clustering;
    size_t side_count;              /* those drawn; each is its first run */
    size_t ends[MEDEA_DRAWN_SIDES]; /* of their rows */
    holding held[MEDEA_DRAWN_SIDES][MOST_CLASSES + 1];
    const char *names[MOST_CLASSES + 1];
} classes;

static const medea_stored_run *run_at(const classes *self, size_t position)
{
    const medea_lineup *lineup = self->comparison->lineup;
    return &lineup->runs[lineup->sides[medea_drawn_side(self->comparison, position)].first];
}

static const char *side_at(const classes *self, size_t position)
{
    return medea_side_name(self->comparison, medea_drawn_side(self->comparison, position));
}

static medea_status gather(classes *self, medea_error *err)
{
    medea_status status = MEDEA_OK;
    self->data = (medea_dataset){.table = medea_table_create("the runs", ""), .noun = "component"};
    for (size_t i = 0; status == MEDEA_OK && i < self->side_count; i++) {
        medea_table *part = NULL;
        status = medea_components_load(run_at(self, i), "region-location",
                                       self->comparison->lineup->rules, &part, err);
        if (status == MEDEA_OK)
            medea_table_extend(self->data.table, part);
        if (status == MEDEA_OK && (!self->data.table || self->data.table->failed))
            status = medea_fail_memory(err);
        if (status == MEDEA_OK)
            self->ends[i] = self->data.table->row_count;
        medea_table_destroy(part);
    }
    return status;
}

/* A class is named after the regions that hold most of its time. */
static const char *name_class(classes *self, uint32_t label)
{
    medea_pool *pool = &self->comparison->pool;
    const medea_column *regions = medea_table_find(self->data.table, "region"),
                       *execution = medea_table_find(self->data.table, "execution");
    double *seconds = medea_pool_take(pool, regions->words.count, sizeof *seconds);
    size_t *order = medea_pool_take(pool, regions->words.count, sizeof *order), count = 0;
    if (pool->failed)
        return "";
    for (size_t i = 0; i < regions->words.count; i++)
        seconds[i] = NAN;
    for (size_t row = 0; row < self->data.table->row_count; row++) {
        if (self->clustering.labels[row] != label)
            continue;
        double *sum = &seconds[regions->codes[row]];
        count += isnan(*sum);
        *sum = fmax(*sum, 0) + execution->reals[row];
    }
    medea_order_descending(seconds, regions->words.count, order);
    const char *names[MOST_NAMED + 1];
    for (size_t i = 0; i < MEDEA_MIN(count, MEDEA_COUNT(names)); i++)
        names[i] = regions->words.strings[order[i]];
    medea_text text = {0};
    medea_text_add_some(&text, names, count, MOST_NAMED);
    return medea_text_keep(&text, pool);
}

static void count_holdings(classes *self)
{
    const double *execution = medea_table_find(self->data.table, "execution")->reals;
    for (size_t position = 0, row = 0; position < self->side_count; position++) {
        const double locations = (double)medea_counted_locations(run_at(self, position)->run);
        for (; row < self->ends[position]; row++) {
            if (self->clustering.labels[row] > self->clustering.k)
                continue;
            holding *held = &self->held[position][self->clustering.labels[row]];
            held->components++;
            held->seconds += execution[row] / locations;
        }
    }
    for (uint32_t label = 1; label <= self->clustering.k; label++)
        self->names[label] = name_class(self, label);
}

static void say(const classes *self)
{
    const holding *before = self->held[0], *after = self->held[1];
    size_t most = 1;
    for (size_t label = 2; label <= self->clustering.k; label++)
        if (fabs(after[label].seconds - before[label].seconds) >
            fabs(after[most].seconds - before[most].seconds))
            most = label;
    medea_finding(self->comparison->result,
                  "The regions of each location form %zu classes. Class %zu (%s) shifts most: from "
                  "%s and %s in %s to %s and %s in %s.",
                  self->clustering.k, most, self->names[most],
                  medea_show_count(before[most].components, "component"),
                  medea_show_seconds(before[most].seconds), side_at(self, 0),
                  medea_show_number(after[most].components),
                  medea_show_seconds(after[most].seconds), side_at(self, 1));
}

static void present(classes *self)
{
    medea_result *result = self->comparison->result;
    const char *sides[MEDEA_DRAWN_SIDES];
    for (size_t position = 0; position < self->side_count; position++)
        sides[position] = side_at(self, position);
    medea_result_section(result, "classes", "Workload classes");
    say(self);
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "classes",
                        .title = "Time by class",
                        .x = {"mean time per location", MEDEA_UNIT_SECONDS, .from_zero = true},
                        .y = {.categories = sides, .category_count = self->side_count}});
    medea_table *table =
        medea_result_table(result, "classes", "Classes", MEDEA_SHOW_DETAIL,
                           "class:id run:text components:int seconds:seconds regions:text");
    for (size_t label = 1; label <= self->clustering.k; label++) {
        double seconds[MEDEA_DRAWN_SIDES];
        for (size_t position = 0; position < self->side_count; position++) {
            const holding *held = &self->held[position][label];
            seconds[position] = held->seconds;
            MEDEA_ROW(table, medea_integer(label), medea_string(sides[position]),
                      medea_integer(held->components), medea_real(held->seconds),
                      medea_string(self->names[label]));
        }
        medea_figure_add(
            figure, &(medea_layer){MEDEA_MARK_STACKED_BARS,
                                   medea_pool_format(&self->comparison->pool, "class %zu", label),
                                   (int)label - 1, .count = self->side_count, .y = seconds});
    }
}

medea_status medea_compare_classes(medea_comparison *comparison, medea_error *err)
{
    classes self = {comparison, .side_count = medea_drawn_sides(comparison)};
    const medea_cluster_options options = {
        .prepare.scale = MEDEA_SCALE_AUTO, .max_k = MOST_CLASSES, .seed = comparison->seed};
    medea_status status = gather(&self, err);
    if (status == MEDEA_OK && self.data.table->row_count >= LEAST_COMPONENTS) {
        status = medea_workload_choose(&self.data, "profile", NULL, err);
        if (status == MEDEA_OK)
            status = medea_cluster(&self.data, &options, NULL, &self.clustering, err);
        if (status == MEDEA_ERR_DATA) /* components that are all alike have no classes to shift */
            status = MEDEA_OK;
    }
    if (status == MEDEA_OK && self.clustering.k > 1) {
        count_holdings(&self);
        present(&self);
    }
    medea_clustering_release(&self.clustering);
    medea_dataset_release(&self.data);
    return status;
}
