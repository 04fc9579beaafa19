#include "stats/cluster/choice.h"
#include "base/progress.h"
#include "stats/cluster/blocks.h"
#include "stats/cluster/kmeans.h"
#include "stats/cluster/null.h"
#include "stats/cluster/search.h"
#include "stats/cluster/silhouette.h"
#include "stats/random.h"
#include "stats/summary.h"
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

/* A thread takes CHAIN consecutive k, and finds each from the one before. */
enum { CHAIN = 6, CLOUDS = 20, CLOUD_POINTS = 2000 };

/* Where several k are nearly as good, the user's seed should not pick among them. */
enum { SEED = 0, SAMPLE_STREAM = 2000, FIRST_CLOUD_STREAM = 2100, FIRST_STREAM = 3000 };

/* That a cloud without clusters passes the comparison with others like it. Each k has the share
 * 1 / (k (k - 1)) of this, which sums to 1. */
static const double FALSE_ALARM_CHANCE = 0.02;

/* Kaufman and Rousseeuw call a structure strong from this silhouette on. */
static const double STRONG = 0.7;

static const double BEND = 1.5;

static bool start(medea_choice *choice, const medea_points *points, size_t max_k, medea_pool *pool)
{
    /* With fewer than two points to a cluster, the indices measure chance. */
    max_k = MEDEA_MIN(max_k, (points->count + 1) / 2);
    const size_t distinct = medea_points_distinct(points, max_k + 1);
    *choice = (medea_choice){medea_pool_take(pool, max_k + 2, sizeof(medea_k_candidate)),
                             MEDEA_MIN(max_k, distinct), .count = distinct};
    for (size_t k = 1; choice->candidates && k <= choice->count; k++)
        choice->candidates[k] =
            (medea_k_candidate){medea_pool_take(pool, k * points->dimensions, sizeof(double)),
                                .score = NAN, .gap = NAN};
    return distinct > 0 && !pool->failed;
}

static bool try_chain(medea_choice *choice, const medea_points *sample, size_t first)
{
    const size_t last = MEDEA_MIN(first + CHAIN - 1, choice->count);
    medea_pool pool = {0};
    medea_random stream;
    medea_search search;
    const bool started =
        medea_search_start(&search, sample, last, 3e-4,
                           medea_random_start(&stream, SEED, FIRST_STREAM + first), &pool);
    for (size_t k = first; started && k <= last; k++) {
        if (k == first)
            medea_search_seed(&search, k);
        else
            medea_search_split(&search);
        medea_search_relocate(&search, k == first ? k : 1, k <= MEDEA_SMALL_K ? 2 : 1);
        medea_k_candidate *candidate = &choice->candidates[k];
        candidate->sse = search.lloyd.sse;
        for (size_t cluster = 0; cluster < k; cluster++) /* a sample may hold fewer than k values */
            memcpy(candidate->centres + cluster * sample->dimensions,
                   search.lloyd.centres + cluster % search.lloyd.k * sample->dimensions,
                   sample->dimensions * sizeof(double));
    }
    medea_pool_release(&pool);
    return started;
}

static medea_status try_kmeans(medea_choice *choice, const medea_points *points, medea_error *err)
{
    medea_pool pool = {0};
    const medea_points sample =
        medea_kmeans_sample(points, choice->count, 4000 + 20 * choice->count, SEED, &pool);
    const size_t chains = pool.failed ? 0 : (choice->count + CHAIN - 1) / CHAIN;
    bool done = !pool.failed;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (sample.count > 500)
    for (size_t i = 0; i < chains; i++) /* the costliest first */
        if (medea_progress("choosing k", (double)i / (double)chains, NULL) == MEDEA_OK)
            done = try_chain(choice, &sample, 1 + (chains - 1 - i) * CHAIN) && done;
    medea_pool_release(&pool);
    return done ? medea_progress("choosing k", 1, err) : medea_fail_memory(err);
}

static medea_status try_tree(medea_choice *choice, const medea_tree *tree, medea_error *err)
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
    medea_k_candidate *all = choice->candidates;
    all[1].calinski_harabasz = all[1].omsr = all[1].silhouette = NAN;
    for (size_t k = 2; k <= choice->count; k++) {
        if (all[k].sse < 1e-26 * all[1].sse) /* rounding error */
            all[k].sse = 0;
        const double freedom = (double)(rows - k);
        all[k].calinski_harabasz = (all[1].sse / all[k].sse - 1) * freedom / (double)(k - 1);
        all[k].omsr = (all[k - 1].sse / all[k].sse - 1) * freedom;
    }
}

/* Whether the SSE falls much less after k than up to it: Medea's rule for the OMSR. */
static bool is_bend(const medea_choice *choice, size_t k)
{
    const medea_k_candidate *all = choice->candidates;
    return k == choice->count || !(all[k].omsr <= BEND * all[k + 1].omsr);
}

static bool examine(medea_choice *choice, const medea_points *judged)
{
    choice->candidates[1].groups = (medea_groups_apart){.likely = 1, .certain = 1};
    bool done = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (judged->count > 500)
    for (size_t k = 2; k <= choice->max_k; k++) {
        medea_k_candidate *candidate = &choice->candidates[k];
        if (k <= MEDEA_SMALL_K || is_bend(choice, k))
            done = medea_valleys_find(judged, candidate->centres, k, &candidate->groups) && done;
        const double apart = (double)candidate->groups.likely, adjoining = (double)k - apart;
        if (is_bend(choice, k) && apart > adjoining)
            candidate->score = apart - 2 * adjoining;
    }
    return done;
}

static bool find_silhouettes(medea_choice *choice, const medea_points *judged, gsl_rng *random,
                             medea_pool *pool)
{
    const medea_silhouette_sample sample = medea_silhouette_draw(judged, random, pool);
    bool done = !pool->failed;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (judged->count > 500)
    for (size_t k = 2; k <= choice->max_k; k++) {
        medea_k_candidate *candidate = &choice->candidates[k];
        done = done && medea_silhouette(&sample, candidate->centres, k, &candidate->silhouette);
    }
    return done;
}

/* The fewest clusters that have the best score. Overlapping clusters have no valley to score by, so
 * where the structure is not strong the Calinski-Harabasz index may ask for up to twice as many. */
static void choose_by_score(medea_choice *choice)
{
    const medea_k_candidate *all = choice->candidates;
    size_t best = 1;
    for (size_t k = 2; k <= choice->max_k; k++)
        if (!isnan(all[k].score) && !(all[k].score <= all[best].score))
            best = k;
    choice->k = choice->best_scored = best;
    for (size_t k = best + 1;
         all[best].silhouette < STRONG && k <= MEDEA_MIN(2 * best, choice->max_k); k++)
        if (!isnan(all[k].score) && all[k].calinski_harabasz > all[choice->k].calinski_harabasz)
            choice->k = k;
}

/* log(W(k) / W(1)); NaN without memory. */
static double log_unexplained(const medea_points *points, size_t k, gsl_rng *random)
{
    medea_pool pool = {0};
    medea_search search;
    double share = NAN;
    if (points->values && medea_search_start(&search, points, k, 1e-3, random, &pool)) {
        medea_search_seed(&search, 1);
        const double total = search.lloyd.sse;
        medea_search_seed(&search, k);
        medea_search_relocate(&search, k, 1);
        share = log(search.lloyd.sse / total + 1e-26);
    }
    medea_pool_release(&pool);
    return share;
}

/* The gap statistic (Tibshirani, Walther and Hastie, 2001) of the chosen k. Leaves k = 1 unless the
 * points divide better than such clouds do but for `chance`. */
static medea_status compare_with_clouds(medea_choice *choice, const medea_points *judged,
                                        double chance, gsl_rng *random, medea_pool *pool,
                                        medea_error *err)
{
    const medea_points points = medea_points_draw(judged, CLOUD_POINTS, random, NULL, pool);
    medea_null_cloud cloud;
    const medea_status status =
        pool->failed ? medea_fail_memory(err) : medea_null_cloud_fit(&points, pool, &cloud, err);
    if (status != MEDEA_OK)
        return status;
    const double own = log_unexplained(&points, choice->k, random);
    double others[CLOUDS];
    bool done = !isnan(own);
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (points.count > 200)
    for (size_t i = 0; i < CLOUDS; i++) {
        medea_pool scratch = {0};
        medea_random stream;
        gsl_rng *draws = medea_random_start(&stream, SEED, FIRST_CLOUD_STREAM + i);
        const medea_points drawn = medea_null_cloud_draw(&cloud, draws, &scratch);
        others[i] = log_unexplained(&drawn, choice->k, draws);
        done = done && !isnan(others[i]);
        medea_pool_release(&scratch);
    }
    if (!done)
        return medea_fail_memory(err);
    const medea_moments usual = medea_moments_of(others, CLOUDS);
    const double gap = choice->candidates[choice->k].gap = usual.mean - own;
    const double share = chance / (double)(choice->k * (choice->k - 1));
    if (!(gap > gsl_cdf_tdist_Qinv(share, CLOUDS - 1) * usual.sd * sqrt(1 + 1.0 / CLOUDS)))
        choice->k = 1;
    return MEDEA_OK;
}

/* The fewest clusters that show the most groups beyond doubt. */
static size_t fewest_with_certain_groups(const medea_choice *choice)
{
    size_t best = 1;
    for (size_t k = 2; k <= MEDEA_MIN(choice->max_k, (size_t)MEDEA_SMALL_K); k++)
        if (choice->candidates[k].groups.certain > choice->candidates[best].groups.certain)
            best = k;
    return best;
}

/* Unless it `needs_k`, only whether k is 1 counts. */
static medea_status decide(medea_choice *choice, const medea_points *points, double chance,
                           bool needs_k, medea_error *err)
{
    medea_pool pool = {0};
    medea_random stream;
    gsl_rng *random = medea_random_start(&stream, SEED, SAMPLE_STREAM);
    const medea_points judged = medea_points_draw(points, MEDEA_JUDGED_POINTS, random, NULL, &pool);
    compute_ratios(choice, points->count);
    medea_status status = !pool.failed && examine(choice, &judged) &&
                                  (!needs_k || find_silhouettes(choice, &judged, random, &pool))
                              ? MEDEA_OK
                              : medea_fail_memory(err);
    choose_by_score(choice);
    const medea_groups_apart *groups = &choice->candidates[choice->k].groups;
    if (status == MEDEA_OK && choice->k > 1 && !medea_groups_are_sure(groups))
        status = compare_with_clouds(choice, &judged, chance, random, &pool, err);
    choice->structure = MEDEA_STRUCTURE_CLEAR;
    if (choice->k == 1) {
        choice->k = fewest_with_certain_groups(choice);
        choice->structure = choice->k > 1 ? MEDEA_STRUCTURE_WEAK : MEDEA_STRUCTURE_NONE;
    }
    medea_pool_release(&pool);
    return status;
}

static medea_status choose(const medea_points *points, const medea_tree *tree, size_t max_k,
                           double chance, bool needs_k, medea_pool *pool, medea_choice *out,
                           medea_error *err)
{
    if (!start(out, points, max_k, pool))
        return medea_fail_memory(err);
    const medea_status status = tree ? try_tree(out, tree, err) : try_kmeans(out, points, err);
    return status == MEDEA_OK ? decide(out, points, chance, needs_k, err) : status;
}

medea_status medea_choose_k(const medea_points *points, const medea_tree *tree, size_t max_k,
                            medea_pool *pool, medea_choice *out, medea_error *err)
{
    return choose(points, tree, max_k, FALSE_ALARM_CHANCE, true, pool, out, err);
}

/* Marks the dimensions of `block` as noise if they have no clusters by themselves. */
static medea_status judge_block(const medea_points *points, const size_t *blocks, size_t block,
                                size_t max_k, double chance, bool *is_noise, medea_error *err)
{
    medea_pool pool = {0};
    medea_points part = {.count = points->count};
    for (size_t j = 0; j < points->dimensions; j++)
        part.dimensions += blocks[j] == block;
    double *values = medea_pool_take(&pool, part.count * part.dimensions, sizeof *values);
    part.values = values;
    for (size_t i = 0; values && i < part.count; i++)
        for (size_t j = block; j < points->dimensions; j++)
            if (blocks[j] == block)
                *values++ = medea_point(points, i)[j];
    medea_choice choice = {0};
    const medea_status status =
        values ? choose(&part, NULL,
                        part.dimensions > 1 ? max_k : MEDEA_MIN(max_k, (size_t)MEDEA_SMALL_K),
                        chance, false, &pool, &choice, err)
               : medea_fail_memory(err);
    for (size_t j = 0; j < points->dimensions; j++)
        is_noise[j] |= blocks[j] == block && choice.k == 1;
    medea_pool_release(&pool);
    return status;
}

/* The density is a product over independent blocks, so one with a single peak adds no cluster. */
medea_status medea_find_noise_dimensions(const medea_points *points, size_t max_k, bool *is_noise,
                                         medea_error *err)
{
    const size_t dimensions = points->dimensions;
    medea_pool pool = {0};
    medea_random stream;
    const medea_points sample = medea_points_draw(
        points, MEDEA_JUDGED_POINTS, medea_random_start(&stream, SEED, SAMPLE_STREAM), NULL, &pool);
    size_t *blocks = medea_pool_take(&pool, dimensions, sizeof *blocks), count = 0, noisy = 0;
    medea_status status = !pool.failed && medea_independent_blocks(&sample, blocks)
                              ? MEDEA_OK
                              : medea_fail_memory(err);
    memset(is_noise, 0, dimensions * sizeof *is_noise);
    for (size_t j = 0; status == MEDEA_OK && j < dimensions; j++)
        count += blocks[j] == j;
    for (size_t j = 0; status == MEDEA_OK && count > 1 && j < dimensions; j++) {
        if (blocks[j] == j)
            status = judge_block(&sample, blocks, j, max_k, FALSE_ALARM_CHANCE / (double)count,
                                 is_noise, err);
        noisy += is_noise[j];
    }
    if (noisy == dimensions) /* clusters may yet show in all of them together */
        memset(is_noise, 0, dimensions * sizeof *is_noise);
    medea_pool_release(&pool);
    return status;
}
