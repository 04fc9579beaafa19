/* The nearest-neighbour chain: follow nearest neighbours until two are each other's, and join them.
 * Under Ward's cost a union is never nearer to a third cluster than both parts were, so this finds
 * the same tree as always joining the cheapest pair, without a matrix of distances. */
#include "stats/cluster/ward.h"
#include "base/progress.h"
#include "stats/cluster/kmeans.h"
#include "stats/cluster/search.h"
#include "stats/random.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STREAM = 5000 };

/* The clusters that are left fill the slots [0, count). */
typedef struct {
    size_t count, capacity, dimensions;
    double *centres; /* [dimension][slot] */
    double *weights, *costs;
    double *heights; /* the cost of each one's last merge */
    uint32_t *names;
    uint32_t *chain; /* slots */
    size_t chain_length;
} forest;

/* Joining a and b adds  w(a) w(b) / (w(a) + w(b)) x |centre(a) - centre(b)|^2.
 * Of equals, `preferred` wins, which keeps the chain from going round. */
static size_t nearest_to(forest *self, size_t slot, size_t preferred)
{
    double *costs = memset(self->costs, 0, self->count * sizeof *costs);
    for (size_t j = 0; j < self->dimensions; j++) {
        const double *values = self->centres + j * self->capacity, own = values[slot];
#pragma omp simd
        for (size_t i = 0; i < self->count; i++)
            costs[i] += (values[i] - own) * (values[i] - own);
    }
    const double *weights = self->weights, weight = weights[slot];
#pragma omp simd
    for (size_t i = 0; i < self->count; i++)
        costs[i] *= weights[i] * weight / (weights[i] + weight);
    costs[slot] = INFINITY;
    double least = costs[preferred];
    for (size_t i = 0; i < self->count; i++)
        if (costs[i] < least) {
            least = costs[i];
            preferred = i;
        }
    return preferred;
}

static void free_slot(forest *self, size_t slot)
{
    const size_t last = --self->count;
    for (size_t j = 0; j < self->dimensions; j++)
        self->centres[j * self->capacity + slot] = self->centres[j * self->capacity + last];
    self->weights[slot] = self->weights[last];
    self->heights[slot] = self->heights[last];
    self->names[slot] = self->names[last];
    for (size_t i = 0; i < self->chain_length; i++)
        if (self->chain[i] == last)
            self->chain[i] = (uint32_t)slot;
}

static medea_merge join(forest *self, size_t kept, size_t gone, double cost)
{
    /* Rounding must not put a merge below those that made its parts. */
    const medea_merge merge = {MEDEA_MIN(self->names[kept], self->names[gone]),
                               MEDEA_MAX(self->names[kept], self->names[gone]),
                               fmax(cost, fmax(self->heights[kept], self->heights[gone]))};
    self->weights[kept] += self->weights[gone];
    const double share = self->weights[gone] / self->weights[kept];
    for (size_t j = 0; j < self->dimensions; j++) {
        double *values = self->centres + j * self->capacity;
        values[kept] += share * (values[gone] - values[kept]);
    }
    self->names[kept] = merge.first;
    self->heights[kept] = merge.cost;
    free_slot(self, gone);
    return merge;
}

static bool is_chained(const forest *self, size_t slot)
{
    for (size_t i = 0; i < self->chain_length; i++)
        if (self->chain[i] == slot)
            return true;
    return false;
}

static medea_merge merge_next(forest *self)
{
    if (self->chain_length == 0)
        self->chain[self->chain_length++] = 0;
    for (;;) {
        const size_t top = self->chain[self->chain_length - 1];
        const size_t previous = self->chain_length > 1 ? self->chain[self->chain_length - 2] : top;
        const size_t nearest = nearest_to(self, top, previous);
        /* An earlier link than the previous can be nearest only by rounding. */
        if (is_chained(self, nearest)) {
            self->chain_length -= 2;
            return join(self, previous, top, self->costs[previous]);
        }
        self->chain[self->chain_length++] = (uint32_t)nearest;
    }
}

static int compare_merges(const void *left, const void *right, void *merges)
{
    const uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const double a = ((const medea_merge *)merges)[i].cost,
                 b = ((const medea_merge *)merges)[j].cost;
    return a != b ? (a > b) - (a < b) : (i > j) - (i < j);
}

static bool plant(forest *self, const medea_points *leaves, medea_pool *pool)
{
    const size_t count = leaves->count;
    *self = (forest){count, count, leaves->dimensions,
                     .centres = medea_pool_take(pool, count * leaves->dimensions, sizeof(double))};
    self->weights = medea_pool_take(pool, count, sizeof(double));
    self->costs = medea_pool_take(pool, count, sizeof(double));
    self->heights = medea_pool_take(pool, count, sizeof(double));
    self->names = medea_pool_take(pool, count, sizeof(uint32_t));
    self->chain = medea_pool_take(pool, count, sizeof(uint32_t));
    for (size_t i = 0; !pool->failed && i < count; i++) {
        for (size_t j = 0; j < leaves->dimensions; j++)
            self->centres[j * count + i] = medea_point(leaves, i)[j];
        self->weights[i] = medea_point_weight(leaves, i);
        self->names[i] = (uint32_t)i;
    }
    return !pool->failed;
}

static medea_status merge_all(medea_tree *tree, medea_error *err)
{
    const size_t count = tree->leaves.count - 1;
    medea_pool pool = {0};
    forest self;
    medea_merge *merges = medea_pool_take(&pool, count, sizeof *merges);
    uint32_t *order = medea_pool_take(&pool, count, sizeof *order);
    medea_status status = plant(&self, &tree->leaves, &pool) ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
        merges[i] = merge_next(&self);
        order[i] = (uint32_t)i;
        if (i % 256 == 0)
            status = medea_progress("joining clusters", (double)i / (double)count, err);
    }
    if (status == MEDEA_OK)
        qsort_r(order, count, sizeof *order, compare_merges, merges);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        tree->merges[i] = merges[order[i]];
    medea_pool_release(&pool);
    return status;
}

/* Gives every point to one of `count` centres drawn far apart. Cells without points are dropped. */
static bool gather_cells(const medea_points *points, size_t count, uint64_t seed, medea_pool *pool,
                         medea_tree *tree)
{
    const medea_points sample = medea_kmeans_sample(points, 100, 10 * count, seed, pool);
    medea_random stream;
    medea_search search;
    medea_lloyd lloyd;
    double *weights = medea_pool_take(pool, count, sizeof *weights);
    uint32_t *numbers = medea_pool_take(pool, count, sizeof *numbers);
    if (!medea_search_start(&search, &sample, count, 1e-2,
                            medea_random_start(&stream, seed, STREAM), pool) ||
        !medea_lloyd_start(&lloyd, points, count, pool))
        return false;
    medea_search_seed(&search, count);
    lloyd.k = search.lloyd.k;
    lloyd.centres = search.lloyd.centres;
    medea_lloyd_assign(&lloyd);
    uint32_t used = 0;
    for (size_t cell = 0; cell < lloyd.k; cell++) {
        numbers[cell] = used;
        used += medea_lloyd_size(&lloyd, cell) > 0;
    }
    tree->cells = lloyd.labels;
    for (size_t i = 0; i < points->count; i++)
        tree->cells[i] = numbers[tree->cells[i]];
    if (!medea_points_means(points, tree->cells, used, lloyd.centres, weights))
        return false;
    tree->leaves = (medea_points){lloyd.centres, used, points->dimensions, weights};
    for (size_t i = 0; i < points->count; i++)
        tree->leaf_sse += medea_squared_distance(
            medea_point(points, i), medea_point(&tree->leaves, tree->cells[i]), points->dimensions);
    return true;
}

medea_status medea_ward(const medea_points *points, size_t k, uint64_t seed, medea_pool *pool,
                        medea_tree *out, medea_error *err)
{
    medea_tree tree = {*points, .point_count = points->count};
    if (points->count > MEDEA_WARD_MAX_LEAVES &&
        !gather_cells(points, MEDEA_MAX(2 * k, (size_t)MEDEA_WARD_CELLS), seed, pool, &tree))
        return medea_fail_memory(err);
    tree.merges = medea_pool_take(pool, tree.leaves.count, sizeof *tree.merges);
    const medea_status status = tree.merges ? merge_all(&tree, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        *out = tree;
    return status;
}

void medea_tree_cut_leaves(const medea_tree *tree, size_t k, uint32_t *labels)
{
    const size_t count = tree->leaves.count;
    for (size_t i = 0; i < count; i++)
        labels[i] = (uint32_t)i;
    for (size_t i = 0; i + k < count; i++)
        labels[tree->merges[i].second] = tree->merges[i].first;
    /* Each leaf now names a lower one of its cluster, which has its label by the time it is read.
     */
    uint32_t used = 0;
    for (size_t i = 0; i < count; i++)
        labels[i] = labels[i] == i ? used++ : labels[labels[i]];
}

void medea_tree_cut(const medea_tree *tree, size_t k, uint32_t *labels)
{
    uint32_t leaf_labels[MEDEA_WARD_MAX_LEAVES] = {0};
    medea_tree_cut_leaves(tree, k, leaf_labels);
    for (size_t i = 0; i < tree->point_count; i++)
        labels[i] = leaf_labels[tree->cells ? tree->cells[i] : i];
}
