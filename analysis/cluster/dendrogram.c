/* The top of Ward's tree, as a table and a figure. */
#include "analysis/cluster/internal.h"

enum { USUAL_BRANCHES = 40, MOST_BRANCHES = 100 };

/* A subtree. At first one of the drawn tips, it grows as others are joined to it. */
typedef struct {
    size_t size, point; /* its rows, and the first of them */
    uint32_t cluster;   /* 0 once it spans several */
    double position, height;
    size_t next, last; /* tips in the order drawn; MOST_BRANCHES ends the list */
} branch;

typedef struct {
    const medea_cluster_work *work;
    const medea_merge *merges; /* the last count - 1 */
    uint32_t *tips;            /* per leaf */
    branch branches[MOST_BRANCHES];
    size_t count;
    const char *names[MOST_BRANCHES];
    medea_pool pool;
} dendrogram;

/* As R's ward.D2 and SciPy give it: for two single rows, their distance. */
static double height_of(const dendrogram *self, const medea_merge *merge)
{
    return sqrt(2 * merge->cost) * self->work->unit;
}

static void find_tips(dendrogram *self)
{
    const medea_tree *tree = &self->work->tree;
    medea_tree_cut_leaves(tree, self->count, self->tips);
    for (size_t i = 0; i < tree->point_count; i++) {
        const uint32_t tip = self->tips[tree->cells ? tree->cells[i] : i];
        branch *own = &self->branches[tip];
        if (own->size++ == 0)
            *own = (branch){1, i, self->work->labels[i], .next = MOST_BRANCHES, .last = tip};
        if (own->cluster != self->work->labels[i])
            own->cluster = 0;
    }
}

/* A single row goes by its first text or id that differs from row to row, or else by its number. */
static const char *name_of(dendrogram *self, const branch *tip)
{
    const medea_prepared *prepared = &self->work->found.prepared;
    const medea_table *table = prepared->data->table;
    if (tip->size > 1)
        return medea_pool_format(&self->pool, "%s %ss", medea_show_number(tip->size),
                                 prepared->data->noun);
    const size_t row = medea_prepared_row(prepared, tip->point);
    for (size_t i = 0; i < table->column_count; i++) {
        const medea_column *column = &table->columns[i];
        medea_label buffer;
        if (column->type == MEDEA_TEXT && column->words.count == table->row_count)
            return medea_pool_text(&self->pool,
                                   medea_value_text(medea_column_value(column, row), &buffer));
    }
    return medea_pool_format(&self->pool, "row %zu", row + 1);
}

/* Lists the tips so that no lines cross. The root is the branch of leaf 0. */
static void place_tips(dendrogram *self)
{
    branch *all = self->branches;
    for (const medea_merge *merge = self->merges; merge < self->merges + self->count - 1; merge++) {
        branch *first = &all[self->tips[merge->first]];
        all[first->last].next = self->tips[merge->second];
        first->last = all[self->tips[merge->second]].last;
    }
    for (size_t tip = 0, position = 0; tip < MOST_BRANCHES; tip = all[tip].next) {
        const char *name = name_of(self, &all[tip]);
        self->names[position] =
            all[tip].cluster ? medea_pool_format(&self->pool, "%s (%u)", name, all[tip].cluster)
                             : name;
        all[tip].position = (double)position++;
    }
}

static void draw_join(const branch *first, const branch *second, const branch *joined,
                      medea_figure *figure)
{
    const double x[] = {first->height, joined->height, joined->height, second->height};
    const double y[] = {first->position, first->position, second->position, second->position};
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE,
                                            .colour = medea_cluster_colour(joined->cluster),
                                            .count = 4, .x = x, .y = y});
}

static void join_branches(dendrogram *self, medea_result *result)
{
    medea_table *table = medea_result_table(result, "merges", "The last merges", MEDEA_SHOW_DETAIL,
                                            "k:int height:real size:int");
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){"dendrogram", "How the clusters merge",
                                "The farther right two branches join, the more they differ. Each "
                                "cluster has its colour, and its number in brackets.",
                                .x = {"Ward's distance", .from_zero = true},
                                .y = {.categories = self->names, .category_count = self->count}});
    medea_table_resize(table, self->count - 1);
    for (size_t i = 0; i + 1 < self->count; i++) {
        const medea_merge *merge = &self->merges[i];
        branch *first = &self->branches[self->tips[merge->first]];
        const branch *second = &self->branches[self->tips[merge->second]];
        const branch joined = {first->size + second->size,
                               .cluster = first->cluster == second->cluster ? first->cluster : 0,
                               .position = (first->position + second->position) / 2,
                               .height = height_of(self, merge)};
        draw_join(first, second, &joined, figure);
        *first = joined;
        const size_t k = self->count - 1 - i;
        medea_table_set(table, k - 1, 0, medea_integer(k));
        medea_table_set(table, k - 1, 1, medea_real(joined.height));
        medea_table_set(table, k - 1, 2, medea_integer(joined.size));
    }
}

bool medea_cluster_add_dendrogram(const medea_cluster_work *work, medea_result *result)
{
    const size_t leaves = work->tree.leaves.count;
    const size_t wanted = MEDEA_MAX(work->found.k, (size_t)USUAL_BRANCHES);
    dendrogram self = {work, .count = MEDEA_MIN(MEDEA_MIN(wanted, (size_t)MOST_BRANCHES), leaves)};
    self.merges = work->tree.merges + leaves - self.count;
    self.tips = medea_pool_take(&self.pool, leaves, sizeof *self.tips);
    if (self.tips) {
        find_tips(&self);
        place_tips(&self);
        join_branches(&self, result);
    }
    const bool done = !self.pool.failed;
    medea_pool_release(&self.pool);
    return done;
}
