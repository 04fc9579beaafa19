/* Recursion here is at most 32 deep. */
#include "stats/cluster/kd_tree.h"
#include "stats/summary.h"
#include <math.h>

enum { LEAF_SIZE = 24 };

typedef struct {
    medea_kd_tree *tree;
    double *values;
    double *keys; /* scratch, per point */
} builder;

/* Finds the node's box, and returns its widest dimension. */
static size_t enclose(medea_kd_tree *tree, size_t node)
{
    const size_t dimensions = tree->points.dimensions;
    double *low = tree->boxes + 2 * node * dimensions, *high = low + dimensions;
    for (size_t j = 0; j < dimensions; j++)
        low[j] = high[j] = medea_point(&tree->points, tree->nodes[node].from)[j];
    for (size_t i = tree->nodes[node].from; i < tree->nodes[node].to; i++)
        for (size_t j = 0; j < dimensions; j++) {
            const double value = medea_point(&tree->points, i)[j];
            low[j] = MEDEA_MIN(low[j], value);
            high[j] = MEDEA_MAX(high[j], value);
        }
    size_t widest = 0;
    for (size_t j = 1; j < dimensions; j++)
        widest = high[j] - low[j] > high[widest] - low[widest] ? j : widest;
    return widest;
}

static void swap_points(const builder *self, size_t a, size_t b)
{
    const size_t dimensions = self->tree->points.dimensions;
    for (size_t j = 0; j < dimensions; j++) {
        const double value = self->values[a * dimensions + j];
        self->values[a * dimensions + j] = self->values[b * dimensions + j];
        self->values[b * dimensions + j] = value;
    }
    const uint32_t origin = self->tree->origins[a];
    self->tree->origins[a] = self->tree->origins[b];
    self->tree->origins[b] = origin;
}

/* Orders the points as below, at and above their median in one dimension. */
static void divide(const builder *self, medea_kd_node node, size_t dimension)
{
    const medea_points *points = &self->tree->points;
    for (size_t i = node.from; i < node.to; i++)
        self->keys[i] = medea_point(points, i)[dimension];
    const double median = medea_select_quantile(self->keys + node.from, node.to - node.from, 0.5);
    for (size_t below = node.from, at = node.from, above = node.to; at < above;) {
        const double value = medea_point(points, at)[dimension];
        if (value < median)
            swap_points(self, below++, at++);
        else if (value > median)
            swap_points(self, at, --above);
        else
            at++;
    }
}

bool medea_kd_build(medea_kd_tree *tree, const medea_points *points, medea_pool *pool)
{
    const size_t count = points->count, dimensions = points->dimensions;
    size_t leaves = 1;
    while (leaves * LEAF_SIZE < count)
        leaves *= 2;
    medea_pool scratch = {0};
    const builder self = {tree,
                          medea_pool_copy(pool, points->values, count * dimensions, sizeof(double)),
                          medea_pool_take(&scratch, count, sizeof(double))};
    *tree = (medea_kd_tree){{self.values, count, dimensions, NULL},
                            medea_pool_take(pool, count, sizeof *tree->origins),
                            medea_pool_take(pool, 2 * leaves, sizeof *tree->nodes),
                            leaves,
                            medea_pool_take(pool, 4 * leaves * dimensions, sizeof *tree->boxes)};
    const bool done = !pool->failed && !scratch.failed;
    for (size_t i = 0; done && i < count; i++)
        tree->origins[i] = (uint32_t)i;
    if (done)
        tree->nodes[1].to = (uint32_t)count;
    for (size_t level = 1; done && level <= leaves; level *= 2) {
#pragma omp parallel for if (count > 20000)
        for (size_t node = level; node < 2 * level; node++) {
            const medea_kd_node whole = tree->nodes[node];
            const size_t widest = enclose(tree, node);
            if (level == leaves)
                continue;
            divide(&self, whole, widest);
            const uint32_t middle = whole.from + (whole.to - whole.from) / 2;
            tree->nodes[2 * node] = (medea_kd_node){whole.from, middle};
            tree->nodes[2 * node + 1] = (medea_kd_node){middle, whole.to};
        }
    }
    medea_pool_release(&scratch);
    return done;
}

/* The half to look in first. */
static size_t nearer_half(const medea_kd_tree *tree, size_t node, const double *point)
{
    return 2 * node + (medea_kd_reach(tree, 2 * node + 1, point, point).least <
                       medea_kd_reach(tree, 2 * node, point, point).least);
}

/* Counts the node's points within reach, but may stop at `wanted`. */
static size_t count_within(const medea_kd_tree *tree, size_t node, const double *point,
                           double radius, size_t wanted)
{
    const medea_kd_node range = tree->nodes[node];
    const medea_reach reach = medea_kd_reach(tree, node, point, point);
    if (reach.least > radius || reach.most <= radius)
        return reach.least > radius ? 0 : range.to - range.from;
    size_t count = 0;
    if (node >= tree->first_leaf) {
        for (size_t i = range.from; i < range.to; i++)
            count += medea_squared_distance(medea_point(&tree->points, i), point,
                                            tree->points.dimensions) <= radius;
        return count;
    }
    const size_t half = nearer_half(tree, node, point);
    count = count_within(tree, half, point, radius, wanted);
    return count >= wanted ? count
                           : count + count_within(tree, half ^ 1, point, radius, wanted - count);
}

bool medea_kd_has_neighbours(const medea_kd_tree *tree, const double *point, double radius,
                             size_t wanted)
{
    return count_within(tree, 1, point, radius, wanted) >= wanted;
}

static void find_nearest(const medea_kd_tree *tree, size_t node, const double *point, size_t count,
                         double *squared)
{
    if (medea_kd_reach(tree, node, point, point).least >= squared[count - 1])
        return;
    if (node < tree->first_leaf) {
        const size_t half = nearer_half(tree, node, point);
        find_nearest(tree, half, point, count, squared);
        find_nearest(tree, half ^ 1, point, count, squared);
        return;
    }
    for (size_t i = tree->nodes[node].from; i < tree->nodes[node].to; i++) {
        const double distance =
            medea_squared_distance(medea_point(&tree->points, i), point, tree->points.dimensions);
        if (distance >= squared[count - 1])
            continue;
        size_t at = count - 1;
        for (; at > 0 && squared[at - 1] > distance; at--)
            squared[at] = squared[at - 1];
        squared[at] = distance;
    }
}

void medea_kd_nearest(const medea_kd_tree *tree, const double *point, size_t count, double *squared)
{
    for (size_t i = 0; i < count; i++)
        squared[i] = INFINITY;
    find_nearest(tree, 1, point, count, squared);
}
