/* Neighbouring values form a block, and a block becomes the two nodes of the Gauss rule of its
 * own values. That keeps its first four moments, so the error of a sum falls with the fourth power
 * of the block's width, and nothing after the sort takes time in proportion to the sample. */
#include "stats/fit/sample.h"
#include "base/memory.h"
#include "base/sort.h"
#include "stats/summary.h"
#include <math.h>
#include <stdlib.h>

enum { SORT_PIECE = 1 << 16 };

static const struct resolution {
    size_t exact_up_to; /* distinct values */
    size_t blocks;      /* a block holds at most this part of the values, */
    size_t taper;       /* and this part of those between it and the nearer end, */
    double width;       /* and ends this far above its first value, relatively */
} resolutions[] = {[MEDEA_DETAIL_COARSE] = {64, 16, 1, 0.6},
                   [MEDEA_DETAIL_QUICK] = {128, 48, 2, 0.2},
                   [MEDEA_DETAIL_FULL] = {1024, 256, 8, 0.03}};

static double middle_value(const double *values, size_t count)
{
    double probes[31];
    for (size_t i = 0; i < MEDEA_COUNT(probes); i++)
        probes[i] = values[count / MEDEA_COUNT(probes) * i];
    medea_sort(probes, MEDEA_COUNT(probes));
    return probes[MEDEA_COUNT(probes) / 2];
}

void medea_sort_in_place(double *values, size_t count)
{
    while (count > SORT_PIECE) {
        const size_t smaller = medea_move_below(values, count, middle_value(values, count));
        if (smaller < count / 16 || count - smaller < count / 16)
            break; /* ties: splitting gains nothing */
        medea_sort_in_place(values, smaller);
        values += smaller;
        count -= smaller;
    }
    medea_sort(values, count);
}

size_t medea_count_below(const double *sorted, size_t count, double value)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (sorted[middle] < value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

size_t medea_count_up_to(const double *sorted, size_t count, double value)
{
    return medea_count_below(sorted, count, nextafter(value, INFINITY));
}

static medea_point point_at(double value, double weight, double rank)
{
    return (medea_point){value, value > 0 ? log(value) : NAN, weight, rank};
}

/* Writes the one or two points of values[first..end), and returns how many. A node's rank lies on
 * the line of regression of rank on value. */
static size_t condense_block(const double *values, size_t first, size_t end, medea_point *out)
{
    const double size = (double)(end - first), middle_rank = (double)(first + end) / 2;
    const double low = values[first], high = values[end - 1], width = high - low;
    if (width == 0) {
        out[0] = point_at(low, size, middle_rank);
        return 1;
    }
    double mean = 0, second = 0, third = 0, with_rank = 0;
    for (size_t i = first; i < end; i++)
        mean += (values[i] - low) / width;
    mean /= size;
    for (size_t i = first; i < end; i++) {
        const double offset = (values[i] - low) / width - mean;
        second += offset * offset;
        third += offset * offset * offset;
        with_rank += offset * ((double)i + 0.5 - middle_rank);
    }
    const double skew = third / second / 2, reach = sqrt(skew * skew + second / size);
    const double nodes[] = {skew - reach, skew + reach};
    for (int i = 0; i < 2; i++)
        out[i] = point_at(fmin(fmax(low + (mean + nodes[i]) * width, low), high),
                          size * fabs(nodes[1 - i]) / (2 * reach),
                          middle_rank + nodes[i] * with_rank / second);
    return 2;
}

static size_t block_end(const double *values, size_t count, size_t first,
                        const struct resolution *resolution)
{
    const size_t to_end = MEDEA_MIN(first, (count - first) / 2);
    const size_t most = MEDEA_MIN(count / resolution->blocks, to_end / resolution->taper);
    double top = values[MEDEA_MIN(first + most, count - 1)];
    if (values[0] >= 0)
        top = fmin(top, values[first] * (1 + resolution->width));
    return first + medea_count_up_to(values + first, count - first, top);
}

static bool condense(medea_weighted_points *points, size_t *capacity, const double *values,
                     size_t count, size_t distinct, const struct resolution *resolution)
{
    for (size_t first = 0, end; first < count; first = end) {
        end = distinct <= resolution->exact_up_to
                  ? first + medea_count_up_to(values + first, count - first, values[first])
                  : block_end(values, count, first, resolution);
        if (!medea_reserve(points->items, *capacity, points->count + 2))
            return false;
        points->count += condense_block(values, first, end, points->items + points->count);
    }
    return true;
}

static bool make_points(const medea_sample *sample, medea_detail detail,
                        medea_weighted_points *points)
{
    size_t capacity = 0;
    if (!condense(points, &capacity, sample->values, sample->count, points->distinct,
                  &resolutions[detail]))
        return false;
    points->observed = points->count;
    return condense(points, &capacity, sample->censored, sample->censored_count,
                    sample->censored_count, &resolutions[detail]);
}

/* A value censored at x was still at risk at x. */
static bool estimate_shares(medea_sample *sample)
{
    sample->shares = malloc(sample->count * sizeof *sample->shares);
    if (!sample->shares)
        return false;
    double surviving = 1;
    for (size_t i = 0, gone = 0; i < sample->count; i++) {
        while (gone < sample->censored_count && sample->censored[gone] < sample->values[i])
            gone++;
        surviving *= 1 - 1 / (double)(sample->count - i + sample->censored_count - gone);
        sample->shares[i] = 1 - surviving;
    }
    return true;
}

static void count_ties(medea_sample *sample)
{
    const double *values = sample->values;
    size_t run = 0, longest = 0;
    sample->whole = true;
    for (size_t i = 0; i < sample->count; i++) {
        const bool fresh = i == 0 || values[i] != values[i - 1];
        run = fresh ? 1 : run + 1;
        longest = MEDEA_MAX(longest, run);
        sample->fine.distinct += fresh;
        if (sample->whole && fresh)
            sample->whole = values[i] == floor(values[i]);
    }
    sample->fine.heaviest = (double)longest;
}

medea_status medea_sample_init(medea_sample *sample, const double *values, size_t count,
                               const double *censored, size_t censored_count, medea_detail detail,
                               medea_error *err)
{
    *sample = (medea_sample){values, censored, count, censored_count, .shares = NULL};
    if (count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "there are no values");
    sample->fine = (medea_weighted_points){
        .total = (double)(count + censored_count), .min = values[0], .max = values[count - 1]};
    count_ties(sample);
    sample->coarse = sample->fine;
    if (make_points(sample, detail, &sample->fine) &&
        make_points(sample, MEDEA_DETAIL_COARSE, &sample->coarse) &&
        (censored_count == 0 || estimate_shares(sample)))
        return MEDEA_OK;
    medea_sample_release(sample);
    return medea_fail_memory(err);
}

void medea_sample_release(medea_sample *sample)
{
    free(sample->shares);
    free(sample->fine.items);
    free(sample->coarse.items);
    *sample = (medea_sample){0};
}

medea_spread medea_points_spread(const medea_weighted_points *points, bool of_logs)
{
    const medea_point *items = points->items;
    const double origin = of_logs ? items[0].log : items[0].value;
    double mean = 0, reach = 0, squares = 0;
    for (size_t i = 0; i < points->count; i++) {
        const double offset = (of_logs ? items[i].log : items[i].value) - origin;
        mean += items[i].weight / points->total * offset;
        reach = fmax(reach, fabs(offset));
    }
    for (size_t i = 0; i < points->count && reach > 0; i++) {
        /* In units of the reach, so that squares neither overflow nor vanish. */
        const double offset = ((of_logs ? items[i].log : items[i].value) - origin - mean) / reach;
        squares += items[i].weight / points->total * offset * offset;
    }
    return (medea_spread){origin + mean, reach * sqrt(squares)};
}
