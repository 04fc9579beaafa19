#include "stats/cluster/choice.h"
#include "base/progress.h"
#include "stats/cluster/kmeans.h"
#include "stats/cluster/search.h"
#include "stats/cluster/separation.h"
#include "stats/random.h"
#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

/* A thread takes CHAIN consecutive k, and finds each from the one before. Up to SMALL_K, every k
 * is examined closely; beyond, only those that stand out. */
enum { CHAIN = 6, SMALL_K = 10, CLOUD_SIZE = 3000, FIRST_STREAM = 3000 };

/* In standard errors: a valley that supports other evidence, and one that is evidence by itself. */
static const double LIKELY = 2, CERTAIN = 4;

/* Kaufman and Rousseeuw call a structure strong from this silhouette on. */
static const double STRONG = 0.7;

bool medea_choice_start(medea_choice *choice, const medea_points *points, size_t max_k,
                        medea_pool *pool)
{
    /* With fewer than two points to a cluster, the indices measure chance. */
    max_k = MEDEA_MIN(max_k, (points->count + 1) / 2);
    const size_t distinct = medea_points_distinct(points, max_k + 1);
    *choice = (medea_choice){medea_pool_take(pool, max_k + 2, sizeof(medea_candidate)),
                             MEDEA_MIN(max_k, distinct), .count = distinct};
    for (size_t k = 1; choice->candidates && k <= choice->count; k++)
        choice->candidates[k] = (medea_candidate){
            medea_pool_take(pool, k * points->dimensions, sizeof(double)), .gap = NAN};
    return distinct > 0 && !pool->failed;
}

static bool try_chain(medea_choice *choice, const medea_points *sample, size_t first, uint64_t seed)
{
    const size_t last = MEDEA_MIN(first + CHAIN - 1, choice->count);
    medea_pool pool = {0};
    medea_random stream;
    medea_search search;
    const bool started =
        medea_search_start(&search, sample, last, 3e-4,
                           medea_random_start(&stream, seed, FIRST_STREAM + first), &pool);
    for (size_t k = first; started && k <= last; k++) {
        if (k == first)
            medea_search_seed(&search, k);
        else
            medea_search_split(&search);
        medea_search_relocate(&search, k == first ? k : 1, k <= SMALL_K ? 2 : 1);
        medea_candidate *candidate = &choice->candidates[k];
        candidate->sse = search.lloyd.sse;
        for (size_t cluster = 0; cluster < k; cluster++) /* a sample may hold fewer than k values */
            memcpy(candidate->centres + cluster * sample->dimensions,
                   search.lloyd.centres + cluster % search.lloyd.k * sample->dimensions,
                   sample->dimensions * sizeof(double));
    }
    medea_pool_release(&pool);
    return started;
}

medea_status medea_choice_try_kmeans(medea_choice *choice, const medea_points *points,
                                     uint64_t seed, medea_error *err)
{
    medea_pool pool = {0};
    const medea_points sample =
        medea_kmeans_sample(points, choice->count, 4000 + 20 * choice->count, seed, &pool);
    const size_t chains = pool.failed ? 0 : (choice->count + CHAIN - 1) / CHAIN;
    bool done = !pool.failed;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (sample.count > 500)
    for (size_t i = 0; i < chains; i++) /* the costliest first */
        if (medea_progress("choosing k", (double)i / (double)chains, NULL) == MEDEA_OK)
            done = try_chain(choice, &sample, 1 + (chains - 1 - i) * CHAIN, seed) && done;
    medea_pool_release(&pool);
    return done ? medea_progress("choosing k", 1, err) : medea_fail_memory(err);
}

medea_status medea_choice_try_tree(medea_choice *choice, const medea_tree *tree, medea_error *err)
{
    const size_t leaves = tree->leaves.count;
    choice->count = MEDEA_MIN(choice->count, leaves);
    choice->max_k = MEDEA_MIN(choice->max_k, leaves);
    medea_pool pool = {0};
    uint32_t *labels = medea_pool_take(&pool, leaves, sizeof *labels);
    double *weights = medea_pool_take(&pool, choice->count, sizeof *weights);
    double sse = tree->leaf_sse;
    bool done = !pool.failed;
    for (size_t k = leaves; done && k > 0; k--) {
        sse += k < leaves ? tree->merges[leaves - k - 1].cost : 0;
        if (k > choice->count)
            continue;
        choice->candidates[k].sse = sse;
        medea_tree_cut_leaves(tree, k, labels);
        done = medea_points_means(&tree->leaves, labels, k, choice->candidates[k].centres, weights);
    }
    medea_pool_release(&pool);
    return done ? MEDEA_OK : medea_fail_memory(err);
}

/* With W(k) the SSE of k clusters:  CH = (W(1) / W(k) - 1) (n - k) / (k - 1)
 *                                   OMSR = (W(k - 1) / W(k) - 1) (n - k) */
static void compute_ratios(medea_choice *choice, size_t rows)
{
    medea_candidate *all = choice->candidates;
    all[1].calinski_harabasz = all[1].omsr = all[1].silhouette = NAN;
    for (size_t k = 2; k <= choice->count; k++) {
        if (all[k].sse < 1e-26 * all[1].sse) /* rounding error */
            all[k].sse = 0;
        const double freedom = (double)(rows - k);
        all[k].calinski_harabasz = (all[1].sse / all[k].sse - 1) * freedom / (double)(k - 1);
        all[k].omsr = (all[k - 1].sse / all[k].sse - 1) * freedom;
    }
}

/* Whether the SSE falls much less after k than up to it. */
static bool is_bend(const medea_choice *choice, size_t k)
{
    const medea_candidate *all = choice->candidates;
    return all[k].omsr > 10 && (k == choice->count || !(all[k].omsr <= 1.5 * all[k + 1].omsr));
}

/* Whether the Calinski-Harabasz index stays lower for a while after k. */
static bool is_peak(const medea_choice *choice, size_t k)
{
    const medea_candidate *all = choice->candidates;
    for (size_t later = k + 1; later <= MEDEA_MIN(k + 1 + k / 4, choice->count); later++)
        if (all[later].calinski_harabasz > all[k].calinski_harabasz)
            return false;
    return true;
}

static bool examine(medea_choice *choice, const medea_separation *separation, size_t k)
{
    medea_candidate *candidate = &choice->candidates[k];
    if (!medea_silhouette(separation, candidate->centres, k, &candidate->silhouette))
        return false;
    if (k > SMALL_K && !is_bend(choice, k))
        return true;
    candidate->groups = medea_distinct_groups(separation, candidate->centres, k, LIKELY);
    return candidate->groups > 0;
}

/* Where some clusters adjoin, most must not, and the SSE must bend and the index peak. */
static bool is_natural(const medea_choice *choice, size_t k)
{
    const size_t groups = choice->candidates[k].groups;
    return groups == k || (2 * groups > k && is_bend(choice, k) && is_peak(choice, k));
}

/* The Calinski-Harabasz index decides, but for its two known faults. In many dimensions it falls
 * from the start, so it cannot veto clusters that all stand apart. In few it goes on rising as true
 * clusters are cut up, so a cut must show a new group, or else improve on a middling structure. */
static bool is_better(const medea_choice *choice, size_t k, size_t smaller)
{
    const medea_candidate *new = &choice->candidates[k], *old = &choice->candidates[smaller];
    if (new->groups == k && is_bend(choice, k))
        return true;
    return new->calinski_harabasz > old->calinski_harabasz &&
           (new->groups > old->groups || old->silhouette < STRONG);
}

static size_t best_natural(const medea_choice *choice)
{
    size_t best = 1;
    for (size_t k = 2; k <= choice->max_k; k++)
        if (is_natural(choice, k) && (best == 1 || is_better(choice, k, best)))
            best = k;
    return best;
}

/* A normal or a uniform cloud with the variances of `axes`. */
static medea_points make_cloud(const medea_principal_axes *axes, size_t count, bool is_normal,
                               gsl_rng *random, medea_pool *pool)
{
    double *values = medea_pool_take(pool, count * axes->count, sizeof *values);
    for (size_t at = 0; values && at < count * axes->count; at++)
        values[at] = sqrt(axes->eigenvalues[at % axes->count]) *
                     (is_normal ? gsl_ran_gaussian_ziggurat(random, 1)
                                : sqrt(12) * (gsl_rng_uniform(random) - 0.5));
    return (medea_points){values, count, axes->count, NULL};
}

/* The gap statistic (after Tibshirani, Walther and Hastie, 2001): log(W(k) / W(1)) of a cloud less
 * that of the points. Each k keeps the smaller of its gaps. */
static medea_status compare_with_cloud(medea_choice *choice, const medea_separation *separation,
                                       bool is_normal, uint64_t seed, medea_error *err)
{
    medea_pool pool = {0};
    medea_random stream;
    const medea_points cloud = make_cloud(
        &separation->axes, MEDEA_MIN(separation->many.count, (size_t)CLOUD_SIZE), is_normal,
        medea_random_start(&stream, seed, FIRST_STREAM - 1 - is_normal), &pool);
    medea_choice plain = {0};
    const medea_status status =
        !pool.failed &&
                medea_choice_start(&plain, &cloud, MEDEA_MIN(choice->max_k, (size_t)SMALL_K), &pool)
            ? medea_choice_try_kmeans(&plain, &cloud, seed, err)
            : medea_fail_memory(err);
    medea_candidate *own = choice->candidates;
    for (size_t k = 2; status == MEDEA_OK && k <= plain.max_k; k++)
        own[k].gap = fmin(own[k].gap, log(plain.candidates[k].sse / plain.candidates[1].sse) -
                                          log(own[k].sse / own[1].sse));
    medea_pool_release(&pool);
    return status;
}

/* How many dimensions the points really spread in: (sum of variances)^2 / sum of their squares. */
static double effective_dimensions(const medea_principal_axes *axes)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < axes->count; i++) {
        sum += axes->eigenvalues[i];
        squares += axes->eigenvalues[i] * axes->eigenvalues[i];
    }
    return squares > 0 ? sum * sum / squares : 1;
}

/* The least k that has most of the widest gap; 1 if chance could explain that. */
static size_t best_by_gap(const medea_choice *choice, const medea_separation *separation)
{
    double widest = 0;
    for (size_t k = 2; k <= choice->max_k; k++)
        widest = fmax(widest, choice->candidates[k].gap);
    const double values = (double)separation->many.count * effective_dimensions(&separation->axes);
    if (widest < 0.08 + 4 / sqrt(values))
        return 1;
    size_t k = 2;
    while (!(choice->candidates[k].gap >= 0.85 * widest))
        k++;
    return k;
}

/* The small k of highest index among those that have a valley beyond doubt; else 1. */
static size_t best_with_valley(const medea_choice *choice, const medea_separation *separation)
{
    const medea_candidate *all = choice->candidates;
    size_t best = 1;
    for (size_t k = 2; k <= MEDEA_MIN(choice->max_k, (size_t)SMALL_K); k++)
        if (all[k].groups > 1 && !(all[k].calinski_harabasz <= all[best].calinski_harabasz) &&
            medea_distinct_groups(separation, all[k].centres, k, CERTAIN) > 1)
            best = k;
    return best;
}

/* Workloads seldom fall into natural kinds, and yet a few classes sum them up well. */
static medea_status choose_in_doubt(medea_choice *choice, const medea_separation *separation,
                                    uint64_t seed, medea_error *err)
{
    medea_status status = compare_with_cloud(choice, separation, true, seed, err);
    if (status == MEDEA_OK)
        status = compare_with_cloud(choice, separation, false, seed, err);
    choice->k = best_by_gap(choice, separation);
    choice->by_gap = choice->k > 1;
    if (!choice->by_gap)
        choice->k = best_with_valley(choice, separation);
    choice->structure = choice->k > 1 ? MEDEA_STRUCTURE_WEAK : MEDEA_STRUCTURE_NONE;
    return status;
}

static bool examine_all(medea_choice *choice, const medea_separation *separation)
{
    choice->candidates[1].groups = 1;
    bool done = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (separation->many.count > 500)
    for (size_t k = 2; k <= choice->max_k; k++)
        done = examine(choice, separation, k) && done;
    return done;
}

medea_status medea_choice_make(medea_choice *choice, const medea_points *points, uint64_t seed,
                               medea_error *err)
{
    medea_pool pool = {0};
    medea_separation separation;
    compute_ratios(choice, points->count);
    medea_status status =
        medea_separation_start(&separation, points, choice->max_k, seed, &pool, err);
    if (status == MEDEA_OK && !examine_all(choice, &separation))
        status = medea_fail_memory(err);
    choice->k = best_natural(choice);
    choice->structure = MEDEA_STRUCTURE_CLEAR;
    if (status == MEDEA_OK && choice->k == 1)
        status = choose_in_doubt(choice, &separation, seed, err);
    medea_pool_release(&pool);
    return status;
}
