#include "analysis/pca/pca.h"
#include "base/sort.h"
#include "base/text.h"
#include "stats/principal.h"

enum { MOST_SHOWN = 8, MOST_DRAWN = 40, MOST_ROTATED = 50 };

typedef struct {
    medea_prepared prepared;
    const double **columns;
    medea_principal_axes axes;
    size_t available; /* components that the rows can define */
    size_t kept;
    bool rotated;
    double total;       /* variance */
    double *loadings;   /* [component][variable] */
    double *directions; /* the same shape: what the scores are taken along */
    const char **names; /* of the components */
    medea_pool pool;
} analysis;

/* Kaiser's rule, but a rotation needs two. */
static size_t count_major(const analysis *self)
{
    size_t count = 0;
    while (count < self->available &&
           self->axes.eigenvalues[count] > self->total / (double)self->axes.count)
        count++;
    return MEDEA_MIN(MEDEA_MAX(count, 2), self->available);
}

static void choose_components(analysis *self, const medea_pca_options *options,
                              medea_result *result)
{
    const size_t variables = self->axes.count, rows = self->prepared.row_count;
    for (size_t i = 0; i < variables; i++)
        self->total += self->axes.eigenvalues[i];
    self->available = MEDEA_MIN(variables, rows - 1);
    if (self->available < variables)
        medea_warn(result, "%zu %ss are too few for %zu columns: they define only %zu component%s",
                   rows, self->prepared.data->noun, variables, self->available,
                   medea_plural(self->available));
    if (options->components > self->available)
        medea_warn(result, "%zu components were asked for, but the data has only %zu",
                   options->components, self->available);
    self->kept = options->components ? MEDEA_MIN(options->components, self->available)
                 : options->varimax  ? count_major(self)
                                     : self->available;
    if (!options->varimax)
        return;
    while (self->kept > 1 && self->axes.eigenvalues[self->kept - 1] == 0)
        self->kept--;
    self->rotated = self->kept > 1;
    if (!self->rotated)
        medea_warn(result, "one component cannot be rotated");
}

static medea_status find_loadings(analysis *self, medea_error *err)
{
    const size_t variables = self->axes.count;
    if (self->rotated && self->kept > MOST_ROTATED)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "at most %d components can be rotated, not %zu; use --components",
                          MOST_ROTATED, self->kept);
    self->loadings = medea_pool_take(&self->pool, self->kept * variables, sizeof(double));
    self->directions = medea_pool_take(&self->pool, self->kept * variables, sizeof(double));
    self->names = medea_pool_take(&self->pool, self->kept, sizeof *self->names);
    if (self->pool.failed)
        return medea_fail_memory(err);
    for (size_t component = 0; component < self->kept; component++) {
        const double deviation = sqrt(self->axes.eigenvalues[component]);
        self->names[component] =
            medea_pool_format(&self->pool, "%s%zu", self->rotated ? "RC" : "PC", component + 1);
        for (size_t at = component * variables; at < (component + 1) * variables; at++) {
            self->loadings[at] = self->axes.vectors[at] * deviation + 0.0;
            /* Rotated scores are uncorrelated only if they are standardised first. */
            self->directions[at] = self->axes.vectors[at] / (self->rotated ? deviation : 1);
        }
    }
    if (self->rotated)
        medea_varimax(self->loadings, self->directions, self->kept, variables);
    return MEDEA_OK;
}

static double share_of(const analysis *self, size_t component)
{
    double sum = 0;
    for (size_t i = 0; i < self->axes.count; i++)
        sum += pow(self->loadings[component * self->axes.count + i], 2);
    return sum / self->total;
}

static void add_components(const analysis *self, medea_result *result)
{
    medea_table *table =
        medea_result_table(result, "components", "Principal components", MEDEA_SHOW_HEAD,
                           "component:id eigenvalue:real proportion:share cumulative:share");
    if (self->rotated)
        medea_table_add_column(table, "rotated_proportion", MEDEA_REAL, MEDEA_UNIT_SHARE);
    double sum = 0;
    for (size_t i = 0; i < self->available; i++) {
        const double eigenvalue = self->axes.eigenvalues[i];
        sum += eigenvalue;
        MEDEA_ROW(table, medea_integer(i + 1), medea_real(eigenvalue),
                  medea_real(eigenvalue / self->total), medea_real(sum / self->total));
        if (self->rotated && i < self->kept)
            medea_table_set(table, i, 4, medea_real(share_of(self, i)));
    }
}

static void add_loadings(const analysis *self, medea_result *result)
{
    const char *title = self->rotated ? "Loadings after varimax rotation" : "Loadings";
    medea_table *list = medea_result_table(result, "loadings", title, MEDEA_SHOW_NONE,
                                           "component:id variable:text loading:real");
    medea_table *matrix =
        medea_result_table(result, "loading_matrix", title, MEDEA_SHOW_ALL, "variable:text");
    const size_t variables = self->axes.count;
    for (size_t i = 0; i < variables; i++)
        MEDEA_ROW(matrix, medea_string(self->prepared.variables[i].column->name));
    for (size_t component = 0; component < self->kept; component++) {
        if (component < MOST_SHOWN)
            medea_table_add_column(matrix, self->names[component], MEDEA_REAL, MEDEA_UNIT_NONE);
        for (size_t i = 0; i < variables; i++) {
            const medea_value loading = medea_real(self->loadings[component * variables + i]);
            MEDEA_ROW(list, medea_integer(component + 1),
                      medea_string(self->prepared.variables[i].column->name), loading);
            if (component < MOST_SHOWN)
                medea_table_set(matrix, i, component + 1, loading);
        }
    }
}

/* Lists the few variables that load most on a component with that sign. */
static void list_leading(const analysis *self, size_t component, double sign, const char *opening,
                         medea_text *text)
{
    enum { MOST_NAMED = 4 };
    const size_t variables = self->axes.count;
    double loadings[MEDEA_MAX_VARIABLES] = {0}, largest = 0;
    size_t order[MEDEA_MAX_VARIABLES], count = 0;
    for (size_t i = 0; i < variables; i++) {
        loadings[i] = sign * self->loadings[component * variables + i];
        largest = fmax(largest, fabs(loadings[i]));
    }
    medea_order_descending(loadings, variables, order);
    while (count < MEDEA_MIN(variables, (size_t)MOST_NAMED) && loadings[order[count]] > largest / 2)
        count++;
    for (size_t i = 0; i < count; i++) {
        medea_text_add(text, i ? "" : opening);
        medea_text_add_separator(text, i, count);
        medea_text_add(text, self->prepared.variables[order[i]].column->name);
    }
}

static void add_findings(const analysis *self, medea_result *result)
{
    size_t needed = 0;
    double share = 0;
    while (needed < self->available && share < 0.8)
        share += self->axes.eigenvalues[needed++] / self->total;
    medea_headline(result, "%zu principal component%s hold%s %s of the variance of %zu column%s.",
                   needed, medea_plural(needed), needed == 1 ? "s" : "", medea_show_share(share),
                   self->axes.count, medea_plural(self->axes.count));
    const size_t told = self->rotated ? self->kept : MEDEA_MIN(needed, self->kept);
    medea_text text = {0};
    for (size_t component = 0; component < MEDEA_MIN(told, 4); component++) {
        medea_text_clear(&text);
        list_leading(self, component, 1, "rises with ", &text);
        list_leading(self, component, -1, ", and falls with ", &text);
        medea_finding(result, "%s (%s) %s.", self->names[component],
                      medea_show_share(share_of(self, component)), medea_text_string(&text));
    }
    medea_text_release(&text);
}

static void draw_scree(const analysis *self, medea_result *result)
{
    const size_t count = MEDEA_MIN(self->available, (size_t)MOST_DRAWN);
    double numbers[MOST_DRAWN], shares[MOST_DRAWN], cumulative[MOST_DRAWN], sum = 0;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (double)(i + 1);
        shares[i] = self->axes.eigenvalues[i] / self->total;
        cumulative[i] = sum += shares[i];
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){"scree", "Variance held by each principal component",
                        "Components after the bend add little.", .x = {"component", .whole = true},
                        .y = {"share of the variance", MEDEA_UNIT_SHARE, .max = 1.05}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE_POINTS, "this component", 0,
                                            .count = count, .x = numbers, .y = shares});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_LINE_POINTS, "with those before", 1, .dashed = true,
                                    .count = count, .x = numbers, .y = cumulative});
}

static void draw_loadings(const analysis *self, medea_result *result)
{
    const size_t rows = MEDEA_MIN(self->axes.count, (size_t)MOST_DRAWN);
    const size_t columns = MEDEA_MIN(self->kept, (size_t)MOST_SHOWN);
    const char *variables[MOST_DRAWN];
    double cells[MOST_DRAWN * MOST_SHOWN], largest = 0;
    for (size_t row = 0; row < rows; row++) {
        variables[row] = self->prepared.variables[row].column->name;
        for (size_t column = 0; column < columns; column++) {
            cells[row * columns + column] = self->loadings[column * self->axes.count + row];
            largest = fmax(largest, fabs(cells[row * columns + column]));
        }
    }
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){"loadings", "What each component is made of",
                                "Columns with loadings of one sign rise and fall together.",
                                .x = {.categories = self->names, .category_count = columns},
                                .y = {.categories = variables, .category_count = rows},
                                .colour = {"loading", .min = -largest, .max = largest}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_HEAT, .count = rows * columns,
                                            .columns = columns, .y = cells});
}

static medea_status make_scores(const analysis *self, medea_table **out, medea_error *err)
{
    medea_table *table = medea_table_create("scores", "");
    for (size_t component = 0; component < self->kept; component++)
        medea_table_add_column(table, self->names[component], MEDEA_REAL, MEDEA_UNIT_NONE);
    if (!table || !medea_table_resize(table, self->prepared.data->table->row_count)) {
        medea_table_destroy(table);
        return medea_fail_memory(err);
    }
#pragma omp parallel for if (self->prepared.row_count > 20000)
    for (size_t i = 0; i < self->prepared.row_count; i++)
        for (size_t component = 0; component < self->kept; component++)
            table->columns[component].reals[medea_prepared_row(&self->prepared, i)] =
                medea_principal_score(&self->axes, self->directions + component * self->axes.count,
                                      self->columns, i);
    *out = table;
    return MEDEA_OK;
}

medea_status medea_pca(const medea_dataset *data, const medea_pca_options *options,
                       medea_result *result, medea_table **scores, medea_error *err)
{
    analysis self = {0};
    medea_status status = medea_prepare(data, &options->prepare, result, &self.prepared, err);
    if (status != MEDEA_OK)
        return status;
    self.columns = medea_prepared_columns(&self.prepared, &self.pool);
    status = self.columns
                 ? medea_principal_axes_of(self.columns, self.prepared.variable_count,
                                           self.prepared.row_count, &self.pool, &self.axes, err)
                 : medea_fail_memory(err);
    if (status != MEDEA_OK)
        goto done;
    choose_components(&self, options, result);
    status = find_loadings(&self, err);
    if (status != MEDEA_OK)
        goto done;
    add_findings(&self, result);
    add_components(&self, result);
    add_loadings(&self, result);
    draw_scree(&self, result);
    draw_loadings(&self, result);
    medea_prepared_explain(&self.prepared, &options->prepare, result);
    if (scores)
        status = make_scores(&self, scores, err);
done:
    medea_prepared_release(&self.prepared);
    medea_pool_release(&self.pool);
    return status;
}
