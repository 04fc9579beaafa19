/* Listing each point's neighbours would take quadratic time in a dense cluster. Instead pairs of
 * the index's nodes are linked at once, and skipped when they are known to be in one cluster. */
#include "stats/cluster/dbscan.h"
#include "base/map.h"
#include "base/progress.h"
#include "base/sort.h"
#include "stats/cluster/kd_tree.h"
#include <math.h>

/* Points are numbered in the tree's order. */
typedef struct {
    medea_kd_tree tree;
    double radius;     /* squared */
    uint32_t *parents; /* sets of core points; MEDEA_NONE for any other point */
    uint32_t *cores;   /* per node: one of its core points, or MEDEA_NONE */
    bool *united;      /* per node: its core points are known to be in one set */
} scan;

/* The radius at the knee of the sorted distances to each point's last needed neighbour: where they
 * lie farthest below their chord. It is widened for the scatter of small counts, and is at least a
 * fiftieth of the points' spread, since measurements come in steps. */
static double choose_radius(const medea_kd_tree *tree, size_t min_points)
{
    enum { SAMPLE = 1000, MOST_NEIGHBOURS = 10000 };
    const medea_points *points = &tree->points;
    const size_t count = MEDEA_MIN(points->count, (size_t)SAMPLE);
    const size_t rank = MEDEA_MIN(MEDEA_MIN(min_points, points->count), (size_t)MOST_NEIGHBOURS);
    double distances[SAMPLE] = {0}, spread = 0;
#pragma omp parallel for schedule(dynamic, 16) if (points->count > 20000)
    for (size_t i = 0; i < count; i++) {
        double squared[MOST_NEIGHBOURS];
        medea_kd_nearest(tree, medea_point(points, i * points->count / count), rank, squared);
        distances[i] = sqrt(squared[rank - 1]);
    }
    for (size_t i = 0; i < points->count; i++)
        spread += medea_squared_distance(medea_point(points, i),
                                         medea_point(points, medea_mix(i + 1) % points->count),
                                         points->dimensions);
    medea_sort(distances, count);
    const size_t last = count - 1 - count / 100;
    const double slope = (distances[last] - distances[0]) / (double)last;
    size_t knee = last / 2;
    for (size_t i = knee; i <= last; i++)
        if (slope * (double)i - distances[i] > slope * (double)knee - distances[knee])
            knee = i;
    return fmax((1 + 4 / (double)MEDEA_MAX(min_points, 4)) * distances[knee],
                sqrt(spread / 2 / (double)points->count) / 50);
}

static void find_cores(scan *self, size_t min_points)
{
    const medea_kd_tree *tree = &self->tree;
#pragma omp parallel for schedule(dynamic, 64) if (tree->points.count > 5000)
    for (size_t leaf = tree->first_leaf; leaf < 2 * tree->first_leaf; leaf++) {
        const medea_kd_node range = tree->nodes[leaf];
        self->cores[leaf] = MEDEA_NONE;
        for (uint32_t i = range.from; i < range.to; i++) {
            const bool is_core =
                !medea_interrupted() && medea_kd_has_neighbours(tree, medea_point(&tree->points, i),
                                                                self->radius, min_points);
            self->parents[i] = is_core ? i : MEDEA_NONE;
            self->cores[leaf] = MEDEA_MIN(self->cores[leaf], self->parents[i]);
        }
    }
    for (size_t node = tree->first_leaf - 1; node > 0; node--)
        self->cores[node] = MEDEA_MIN(self->cores[2 * node], self->cores[2 * node + 1]);
}

static uint32_t set_of(scan *self, uint32_t point)
{
    while (self->parents[point] != point)
        point = self->parents[point] = self->parents[self->parents[point]];
    return point;
}

static void unite(scan *self, uint32_t a, uint32_t b)
{
    a = set_of(self, a);
    b = set_of(self, b);
    self->parents[MEDEA_MAX(a, b)] = MEDEA_MIN(a, b);
}

/* Puts all the node's core points into the set of `point`. */
static void unite_node(scan *self, size_t node, uint32_t point)
{
    const medea_kd_node range = self->tree.nodes[node];
    unite(self, self->cores[node], point);
    for (uint32_t i = range.from; !self->united[node] && i < range.to; i++)
        if (self->parents[i] != MEDEA_NONE)
            unite(self, i, point);
    self->united[node] = true;
}

static bool are_united(scan *self, size_t a, size_t b)
{
    return self->united[a] && self->united[b] &&
           set_of(self, self->cores[a]) == set_of(self, self->cores[b]);
}

static void link_leaves(scan *self, size_t a, size_t b)
{
    const medea_kd_tree *tree = &self->tree;
    for (uint32_t i = tree->nodes[a].from; i < tree->nodes[a].to && !are_united(self, a, b); i++) {
        const double *point = medea_point(&tree->points, i);
        if (self->parents[i] == MEDEA_NONE ||
            medea_kd_reach(tree, b, point, point).least > self->radius)
            continue;
        for (uint32_t j = a == b ? i + 1 : tree->nodes[b].from; j < tree->nodes[b].to; j++)
            if (self->parents[j] != MEDEA_NONE &&
                medea_squared_distance(point, medea_point(&tree->points, j),
                                       tree->points.dimensions) <= self->radius)
                unite(self, i, j);
    }
}

/* Links the core points of one node with those of another of the same level. */
static void link_nodes(scan *self, size_t a, size_t b)
{
    const medea_kd_tree *tree = &self->tree;
    if (self->cores[a] == MEDEA_NONE || self->cores[b] == MEDEA_NONE || are_united(self, a, b) ||
        medea_interrupted())
        return;
    const medea_reach reach =
        medea_kd_reach(tree, a, medea_kd_low(tree, b), medea_kd_high(tree, b));
    if (reach.least > self->radius)
        return;
    if (reach.most <= self->radius) {
        unite_node(self, a, self->cores[b]);
        unite_node(self, b, self->cores[a]);
    } else if (a >= tree->first_leaf) {
        link_leaves(self, a, b);
    } else {
        for (size_t pair = 0; pair < 4; pair++)
            link_nodes(self, 2 * a + pair / 2, 2 * b + pair % 2);
    }
}

static bool is_one_set(scan *self, size_t node)
{
    const medea_kd_node range = self->tree.nodes[node];
    for (uint32_t i = range.from; i < range.to; i++)
        if (self->parents[i] != MEDEA_NONE && set_of(self, i) != set_of(self, self->cores[node]))
            return false;
    return true;
}

/* From the leaves up: when a node's halves are linked, all that lies within each is known. */
static medea_status link_all(scan *self, medea_error *err)
{
    const size_t leaves = self->tree.first_leaf;
    medea_status status = MEDEA_OK;
    for (size_t node = 2 * leaves - 1; status == MEDEA_OK && node > 0; node--) {
        if (node >= leaves)
            link_nodes(self, node, node);
        else
            link_nodes(self, 2 * node, 2 * node + 1);
        self->united[node] = is_one_set(self, node);
        if (node % 1024 == 1)
            status = medea_progress("linking dense points", -1, err);
    }
    return status;
}

typedef struct {
    uint32_t point;
    double squared;
} neighbour;

static neighbour nearest_core(const scan *self, size_t node, const double *point, neighbour best)
{
    const medea_kd_tree *tree = &self->tree;
    if (self->cores[node] == MEDEA_NONE ||
        medea_kd_reach(tree, node, point, point).least >= best.squared)
        return best;
    if (node < tree->first_leaf)
        return nearest_core(self, 2 * node + 1, point, nearest_core(self, 2 * node, point, best));
    for (uint32_t i = tree->nodes[node].from; i < tree->nodes[node].to; i++) {
        const double squared =
            medea_squared_distance(medea_point(&tree->points, i), point, tree->points.dimensions);
        if (self->parents[i] != MEDEA_NONE && squared < best.squared)
            best = (neighbour){i, squared};
    }
    return best;
}

static size_t label_points(scan *self, uint32_t *labels)
{
    const medea_points *points = &self->tree.points;
    const uint32_t *origins = self->tree.origins;
    uint32_t count = 0;
    for (uint32_t i = 0; i < points->count; i++) /* a set is named by its first point */
        if (self->parents[i] != MEDEA_NONE)
            labels[origins[i]] = self->parents[i] == i ? count++ : labels[origins[set_of(self, i)]];
    const neighbour none = {MEDEA_NONE, nextafter(self->radius, INFINITY)};
#pragma omp parallel for schedule(dynamic, 1024) if (points->count > 5000)
    for (size_t i = 0; i < points->count; i++) {
        if (self->parents[i] != MEDEA_NONE || medea_interrupted())
            continue;
        const uint32_t core = nearest_core(self, 1, medea_point(points, i), none).point;
        labels[origins[i]] = core == MEDEA_NONE ? MEDEA_NOISE : labels[origins[core]];
    }
    return count;
}

/* Twice the dimensions is the usual advice. With many points, a cluster should be more than a few
 * chance neighbours. */
static size_t choose_min_points(const medea_points *points)
{
    const size_t usual = MEDEA_MAX(2 * points->dimensions, (size_t)sqrt((double)points->count) / 3);
    return MEDEA_MAX(MEDEA_MIN(MEDEA_MAX(usual, 4), MEDEA_MIN(points->count / 4, 200)), 2);
}

medea_status medea_dbscan(const medea_points *points, medea_density *density, uint32_t *labels,
                          size_t *k, medea_error *err)
{
    medea_pool pool = {0};
    scan self = {.parents = medea_pool_take(&pool, points->count, sizeof *self.parents)};
    medea_status status = medea_progress("indexing points", -1, err);
    if (status == MEDEA_OK && medea_kd_build(&self.tree, points, &pool)) {
        self.cores = medea_pool_take(&pool, 2 * self.tree.first_leaf, sizeof *self.cores);
        self.united = medea_pool_take(&pool, 2 * self.tree.first_leaf, sizeof *self.united);
    }
    if (status == MEDEA_OK && (!self.cores || !self.united))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK) {
        if (density->min_points == 0)
            density->min_points = choose_min_points(points);
        if (density->radius == 0)
            density->radius = choose_radius(&self.tree, density->min_points);
        self.radius = fmin(density->radius * density->radius, 1e300);
        find_cores(&self, density->min_points);
        status = link_all(&self, err);
    }
    if (status == MEDEA_OK) {
        *k = label_points(&self, labels);
        status = medea_progress("linking dense points", 1, err);
    }
    medea_pool_release(&pool);
    return status;
}
