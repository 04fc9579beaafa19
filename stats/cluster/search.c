/* Lloyd's iteration cannot take a centre from where two share a cluster to where one serves two.
 * Relocation does: it adds centres to the clusters of largest error, lets all settle, removes those
 * that are missed least, and keeps the outcome if it is better (as in Fritzke's breathing k-means).
 */
#include "stats/cluster/search.h"
#include "base/progress.h"
#include "base/sort.h"
#include "stats/cluster/nearest.h"
#include <math.h>
#include <string.h>

enum { MAX_STEPS = 100, MAX_RELOCATIONS = 100 };

static size_t most_relocated(size_t k)
{
    return 5 + k / 10;
}

bool medea_search_start(medea_search *search, const medea_points *points, size_t max_k,
                        double tolerance, gsl_rng *random, medea_pool *pool)
{
    const size_t capacity = max_k + most_relocated(max_k);
    *search = (medea_search){
        .random = random,
        .tolerance = tolerance,
        .best = medea_pool_take(pool, capacity * points->dimensions, sizeof *search->best),
        .scores = medea_pool_take(pool, capacity, sizeof *search->scores),
        .costs = medea_pool_take(pool, points->count, sizeof *search->costs),
        .order = medea_pool_take(pool, capacity, sizeof *search->order),
        .marks = medea_pool_take(pool, capacity, sizeof *search->marks)};
    return medea_lloyd_start(&search->lloyd, points, capacity, pool);
}

static double *centre_of(const medea_lloyd *lloyd, size_t cluster)
{
    return lloyd->centres + cluster * lloyd->points->dimensions;
}

static void copy_centres(const medea_lloyd *lloyd, double *to, const double *from, size_t count)
{
    memmove(to, from, count * lloyd->points->dimensions * sizeof *to);
}

/* Draws a position with a chance in proportion to its cost; `count` if none costs anything. */
static size_t draw(const double *costs, size_t count, gsl_rng *random)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += costs[i];
    double left = total * gsl_rng_uniform(random);
    for (size_t i = 0; i < count; i++) {
        left -= costs[i];
        if (left < 0)
            return i;
    }
    return count;
}

static bool add_drawn_centre(medea_search *search)
{
    medea_lloyd *lloyd = &search->lloyd;
    const size_t index = draw(search->costs, lloyd->points->count, search->random);
    if (index == lloyd->points->count)
        return false;
    copy_centres(lloyd, centre_of(lloyd, lloyd->k++), medea_point(lloyd->points, index), 1);
    return true;
}

static void settle(medea_lloyd *lloyd, double tolerance)
{
    medea_lloyd_assign(lloyd);
    medea_lloyd_iterate(lloyd, tolerance, MAX_STEPS);
    medea_lloyd_assign(lloyd);
}

void medea_search_seed(medea_search *search, size_t k)
{
    medea_lloyd *lloyd = &search->lloyd;
    const medea_points *points = lloyd->points;
    for (size_t i = 0; i < points->count; i++)
        search->costs[i] = medea_point_weight(points, i);
    lloyd->k = 0;
    while (add_drawn_centre(search) && lloyd->k < k && !medea_interrupted()) {
        const double *centre = centre_of(lloyd, lloyd->k - 1);
        for (size_t i = 0; i < points->count; i++) {
            const double cost =
                medea_point_weight(points, i) *
                medea_squared_distance(medea_point(points, i), centre, points->dimensions);
            search->costs[i] = lloyd->k == 1 ? cost : MEDEA_MIN(cost, search->costs[i]);
        }
    }
    settle(lloyd, search->tolerance);
}

/* Adds a centre to each of the `count` worst clusters. With `chance` from 0 to 1, ever more of the
 * others may pass for the worst. */
static void add_centres(medea_search *search, size_t count, double chance)
{
    medea_lloyd *lloyd = &search->lloyd;
    const medea_points *points = lloyd->points;
    const size_t k = lloyd->k;
    for (size_t cluster = 0; cluster < k; cluster++)
        search->scores[cluster] =
            lloyd->errors[cluster] * (1 - chance * gsl_rng_uniform(search->random));
    medea_order_descending(search->scores, k, search->order);
    for (size_t rank = 0; rank < MEDEA_MIN(count, k); rank++) {
        const size_t cluster = search->order[rank];
        memset(search->costs, 0, points->count * sizeof *search->costs);
        for (size_t i = 0; i < points->count; i++)
            if (lloyd->labels[i] == cluster)
                search->costs[i] =
                    medea_point_weight(points, i) *
                    medea_squared_distance(medea_point(points, i), centre_of(lloyd, cluster),
                                           points->dimensions);
        add_drawn_centre(search);
    }
}

void medea_search_split(medea_search *search)
{
    add_centres(search, 1, 0);
    settle(&search->lloyd, search->tolerance);
}

static size_t nearest_other(const medea_lloyd *lloyd, size_t cluster)
{
    size_t nearest = cluster;
    double least = INFINITY;
    for (size_t other = 0; other < lloyd->k; other++) {
        const double squared = medea_squared_distance(
            centre_of(lloyd, cluster), centre_of(lloyd, other), lloyd->points->dimensions);
        if (other != cluster && squared < least) {
            least = squared;
            nearest = other;
        }
    }
    return nearest;
}

/* Removes the least useful centres until k are left. Two that share a cluster each look useless
 * beside the other, so the neighbour of one that goes is spared. */
static void remove_centres(medea_search *search, size_t k)
{
    medea_lloyd *lloyd = &search->lloyd;
    bool *removed = search->marks;
    double *utilities = memcpy(search->scores, lloyd->utilities, lloyd->k * sizeof *utilities);
    memset(removed, 0, lloyd->k * sizeof *removed);
    for (size_t left = lloyd->k; left > k; left--) {
        size_t least = lloyd->k;
        for (size_t cluster = 0; cluster < lloyd->k; cluster++)
            if (!removed[cluster] && (least == lloyd->k || utilities[cluster] < utilities[least]))
                least = cluster;
        removed[least] = true;
        utilities[nearest_other(lloyd, least)] = INFINITY;
    }
    for (size_t cluster = 0, kept = 0; cluster < lloyd->k; cluster++)
        if (!removed[cluster])
            copy_centres(lloyd, centre_of(lloyd, kept++), centre_of(lloyd, cluster), 1);
    lloyd->k = k;
}

/* Returns whether the SSE fell by more than further iteration alone would give. */
static bool relocate_once(medea_search *search, size_t count, double chance)
{
    medea_lloyd *lloyd = &search->lloyd;
    const size_t k = lloyd->k;
    const double before = lloyd->sse;
    copy_centres(lloyd, search->best, lloyd->centres, k);
    add_centres(search, count, chance);
    settle(lloyd, 10 * search->tolerance);
    remove_centres(search, k);
    settle(lloyd, search->tolerance);
    if (lloyd->sse > before) {
        copy_centres(lloyd, lloyd->centres, search->best, k);
        medea_lloyd_assign(lloyd);
    }
    return lloyd->sse < before * (1 - 5 * search->tolerance);
}

void medea_search_relocate(medea_search *search, size_t count, size_t patience)
{
    const medea_lloyd *lloyd = &search->lloyd;
    count = MEDEA_MIN(count, MEDEA_MIN(lloyd->k, most_relocated(lloyd->k)));
    size_t failures = 0;
    for (size_t round = 0; round < MAX_RELOCATIONS && failures < patience; round++) {
        if (lloyd->k < 2 || lloyd->sse == 0 || medea_interrupted())
            return;
        if (relocate_once(search, count, failures ? 1 : 0.2))
            continue;
        failures += count == 1;
        count = (count + 1) / 2;
    }
}
