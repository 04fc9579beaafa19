/* The points in a tube through two centres are projected on its axis. In a cloud with one peak, no
 * stretch of that axis is emptier than the stretches on both sides of it. */
#include "stats/cluster/valleys.h"
#include "stats/cluster/nearest.h"
#include "stats/summary.h"
#include <math.h>

enum { VALLEY_PARTS = 6 };

/* In standard errors. Noise makes a likely valley between a few percent of the pairs, and a certain
 * one in under one of a million. */
static const double LIKELY = 2.3, CERTAIN = 5;

/* The tube's squared radius over the mean of a cluster's. It holds three quarters of that or more.
 */
static const double TUBE = 1.3;

/* The chance below which a cluster lies too far out to be its neighbour's tail. */
static const double FAR_CHANCE = 0.002;

typedef struct {
    const medea_points *points;
    const double *centres;
    size_t k;
    uint32_t *labels;
    double *along, *across; /* per point: from 0 at one centre to 1 at the other; squared */
    double *members;        /* scratch */
    medea_groups_apart groups;
} landscape;

/* One cluster as seen along the axis. */
typedef struct {
    double count, across;
    double low, rim_from, middle, rim_to, high;
} hill;

static const double *centre_of(const landscape *land, size_t cluster)
{
    return land->centres + cluster * land->points->dimensions;
}

static double squared_span(const landscape *land, size_t a, size_t b)
{
    return medea_squared_distance(centre_of(land, a), centre_of(land, b), land->points->dimensions);
}

static void project(const landscape *land, size_t a, size_t b)
{
    const double *from = centre_of(land, a), *to = centre_of(land, b);
    const double span = squared_span(land, a, b);
    for (size_t i = 0; i < land->points->count; i++) {
        const double *point = medea_point(land->points, i);
        double product = 0, squared = 0;
        for (size_t j = 0; j < land->points->dimensions; j++) {
            product += (point[j] - from[j]) * (to[j] - from[j]);
            squared += (point[j] - from[j]) * (point[j] - from[j]);
        }
        land->along[i] = product / span;
        land->across[i] = fmax(squared / span - land->along[i] * land->along[i], 0);
    }
}

static hill hill_of(const landscape *land, size_t cluster, double centre)
{
    double across = 0, q[5] = {centre, centre, centre, centre, centre};
    size_t count = 0;
    for (size_t i = 0; i < land->points->count; i++) {
        if (land->labels[i] == cluster) {
            land->members[count++] = land->along[i];
            across += land->across[i];
        }
    }
    if (count > 0)
        medea_select_quantiles(land->members, count, (const double[]){0, 0.2, 0.5, 0.8, 1}, 5, q);
    return (hill){(double)count, across / fmax((double)count, 1), q[0], q[1], q[2], q[3], q[4]};
}

/* By how many standard errors a stretch of the axis is emptier than a rim: the root of the
 * likelihood ratio's chi-squared, for one density in both. */
static double emptiness(double count, double width, double rim_count, double rim_width)
{
    if (!(count * rim_width < rim_count * width))
        return 0;
    const double density = (count + rim_count) / (width + rim_width);
    const double half = rim_count * log(rim_count / (density * rim_width)) +
                        (count > 0 ? count * log(count / (density * width)) : 0);
    return sqrt(2 * fmax(half, 0));
}

/* The depth of the clearest valley between the rims, in standard errors. */
static double valley_depth(const landscape *land, const hill *first, const hill *second)
{
    const double radius = TUBE * fmax(first->across, second->across) + 1e-9;
    const double part = (second->rim_from - first->rim_to) / VALLEY_PARTS;
    /* A rim's ends are points themselves, so one of them is no evidence. */
    double rims[2] = {-1, -1}, parts[VALLEY_PARTS] = {0}, depth = 0;
    for (size_t i = 0; part > 0 && i < land->points->count; i++) {
        const double at = land->along[i];
        if (land->across[i] > radius || at < first->rim_from || at > second->rim_to)
            continue;
        if (at <= first->rim_to || at >= second->rim_from)
            rims[at >= second->rim_from]++;
        else
            parts[MEDEA_MIN((size_t)((at - first->rim_to) / part), VALLEY_PARTS - 1)]++;
    }
    for (size_t from = 0; from + 1 < VALLEY_PARTS; from++) {
        double count = parts[from];
        for (size_t to = from + 1; to < VALLEY_PARTS; to++) {
            const double width = part * (double)(to - from + 1);
            count += parts[to];
            depth = fmax(depth,
                         fmin(emptiness(count, width, rims[0], first->rim_to - first->rim_from),
                              emptiness(count, width, rims[1], second->rim_to - second->rim_from)));
        }
    }
    return depth;
}

/* A tail of finite variance goes on for R times a cluster's extent with a chance under 1 / R^2. One
 * that already reaches out towards the other cluster is allowed that much more. */
static bool lies_far_out(const hill *bulk, double gap, double towards, double away)
{
    const double lean = towards > away ? towards / away : 1;
    return bulk->count > 2 && lean * (towards + away) < sqrt(FAR_CHANCE) * gap;
}

static void judge_pair(landscape *land, size_t a, size_t b)
{
    double depth = 0;
    bool is_far = false;
    if (squared_span(land, a, b) > 0) {
        project(land, a, b);
        const hill first = hill_of(land, a, 0), second = hill_of(land, b, 1);
        const double gap = second.low - first.high;
        depth = valley_depth(land, &first, &second);
        is_far =
            first.count >= second.count
                ? lies_far_out(&first, gap, first.high - first.middle, first.middle - first.low)
                : lies_far_out(&second, gap, second.middle - second.low,
                               second.high - second.middle);
        /* A few points of a tail are now and then close together by chance. */
        land->groups.has_far_cluster |=
            is_far &&
            fmax(first.count, second.count) * (double)land->k >= (double)land->points->count;
    }
    land->groups.certain += depth >= CERTAIN;
    land->groups.likely += depth >= LIKELY || is_far;
}

/* Judges the edges of the centres' minimum spanning tree, as Prim's method finds them. `spans`
 * holds how far each centre is from the tree, or -1 once it is part of it, and `links` to where. */
static void judge_tree(landscape *land, double *spans, size_t *links)
{
    for (size_t added = 0, size = 1; size < land->k; size++) {
        size_t next = land->k;
        spans[added] = -1;
        for (size_t other = 0; other < land->k; other++) {
            if (spans[other] < 0)
                continue;
            const double span = squared_span(land, added, other);
            if (size == 1 || span < spans[other]) {
                spans[other] = span;
                links[other] = added;
            }
            next = next == land->k || spans[other] < spans[next] ? other : next;
        }
        judge_pair(land, next, links[next]);
        added = next;
    }
}

bool medea_valleys_find(const medea_points *points, const double *centres, size_t k,
                        medea_groups_apart *out)
{
    medea_pool pool = {0};
    landscape land = {points,
                      centres,
                      k,
                      .labels = medea_pool_take(&pool, points->count, sizeof(uint32_t)),
                      .along = medea_pool_take(&pool, points->count, sizeof(double)),
                      .across = medea_pool_take(&pool, points->count, sizeof(double)),
                      .members = medea_pool_take(&pool, points->count, sizeof(double)),
                      .groups = {.likely = 1, .certain = 1}};
    double *spans = medea_pool_take(&pool, k, sizeof *spans);
    size_t *links = medea_pool_take(&pool, k, sizeof *links);
    const bool had_memory = !pool.failed;
    if (had_memory) {
        medea_nearest_label(points, centres, k, land.labels);
        judge_tree(&land, spans, links);
        *out = land.groups;
    }
    medea_pool_release(&pool);
    return had_memory;
}
