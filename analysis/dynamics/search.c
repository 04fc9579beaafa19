/* The search of a run, from the whole iteration down. A series is examined only if it moves enough
 * to matter beside the whole, so that few of thousands are. */
#include "analysis/dynamics/review.h"
#include "stats/dynamics/outliers.h"
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

enum { MOST_PEAKS = 8 };

/* A change in time matters if it costs this share of the loop's time, or has this size beside an
 * iteration. The system's timer gives every short iteration a faint period, so a period needs more.
 */
static const double least_cost = 0.01, least_size = 0.1;
static const double least_period_cost = 0.08, least_period_size = 0.3, least_peak_size = 2;

/* Of the series' own level: for a time, and for a count. */
static const double least_change = 0.03, least_amount = 0.1;

/* The series of one call path and metric, over its locations. */
typedef struct {
    const medea_history_series *members;
    const uint32_t *locations;
    size_t count;
} family;

/* How far the means of `width` values in a row lie apart. */
static double swing_of(const medea_course *course, size_t width)
{
    double low = INFINITY, high = -INFINITY, sum = 0;
    for (size_t t = 0; t < course->count; t++) {
        sum += course->values[t] - (t >= width ? course->values[t - width] : 0);
        low = t + 1 >= width ? MEDEA_MIN(sum, low) : low;
        high = t + 1 >= width ? MEDEA_MAX(sum, high) : high;
    }
    return (high - low) / (double)width;
}

/* Whether it has room for a wave, for the shortest level or for a long one that would matter. */
static bool may_matter(const medea_review *review, const medea_course *course)
{
    double low, high; /* NaN if it has gaps */
    gsl_stats_minmax(&low, &high, course->values, 1, course->count);
    if (course->role == MEDEA_COURSE_AMOUNT)
        return !(high - low <= least_amount * fabs(high));
    const double iteration = review->loop_seconds / (double)course->count;
    const double swing = (high - low) / iteration;
    const size_t long_level = (size_t)ceil((double)course->count * least_cost / least_size);
    return swing > 2 * least_period_cost ||
           (swing > least_cost &&
            (swing_of(course, long_level) > least_cost * iteration ||
             swing_of(course, medea_widest_peak(course->count) + 1) > least_size * iteration));
}

static void offer(medea_review *review, medea_course course)
{
    course.count = review->history->count;
    course.numbers = review->history->numbers;
    if (course.values && course.role != MEDEA_COURSE_WHOLE && !may_matter(review, &course))
        return;
    if (!course.name)
        medea_review_name(review, &course);
    medea_review_add_course(review, course);
}

/* Adds `values` over `divisor` to `*sums`, which is made if it is NULL. */
static void add_to(medea_review *review, double **sums, const double *values, size_t divisor)
{
    *sums = *sums ? *sums : medea_pool_take(&review->pool, review->history->count, sizeof **sums);
    for (size_t t = 0; *sums && values && t < review->history->count; t++)
        (*sums)[t] += values[t] / (double)divisor;
}

/* The mean over the locations, and each location unless all are the same. */
static void offer_family(medea_review *review, family all)
{
    const medea_history *history = review->history;
    const uint32_t metric = all.members->metric, callpath = all.members->callpath;
    const bool is_loss = metric >= history->run->metric_count;
    const size_t divisor = is_loss ? history->run->location_count : all.count;
    double *means = NULL;
    bool differ = false;
    if (strcmp(history->metrics[metric].name, "probe_time") == 0) /* the recorder's own */
        return;
    for (const medea_history_series *at = all.members;
         all.count * divisor > 1 && at < all.members + all.count; at++) {
        add_to(review, &means, at->values, divisor);
        differ =
            differ || memcmp(at->values, all.members->values, history->count * sizeof *means) != 0;
    }
    medea_course course = {.role = is_loss                                     ? MEDEA_COURSE_LOSS
                                   : metric != history->time                   ? MEDEA_COURSE_AMOUNT
                                   : medea_history_waits_in(history, callpath) ? MEDEA_COURSE_WAIT
                                                                               : MEDEA_COURSE_WORK,
                           .unit = medea_history_unit(history, metric),
                           .values = means ? means : all.members->values,
                           .callpath = callpath,
                           .metric = history->metrics[metric].name,
                           .locations = all.locations,
                           .location_count = is_loss ? 0 : all.count};
    offer(review, course);
    course.location_count = 1;
    for (size_t i = 0; differ && !is_loss && i < all.count; i++) {
        course.values = all.members[i].values;
        course.locations = &all.locations[i];
        offer(review, course);
    }
}

/* A change may be spread over many small callees, and show only in their caller. */
static void offer_callers(medea_review *review, const family *times)
{
    const medea_history *history = review->history;
    double **sums = medea_pool_take(&review->pool, history->run->callpath_count, sizeof *sums);
    for (size_t path = history->run->callpath_count; sums && path-- > 0 && !review->pool.failed;) {
        const uint32_t parent = history->run->callpaths[path].parent;
        const uint32_t caller = parent == MEDEA_NONE ? MEDEA_NONE : history->alike[parent];
        const family *own = &times[path];
        double *total = sums[path], seconds = 0;
        for (size_t i = 0; i < own->count && (total || caller != MEDEA_NONE); i++)
            add_to(review, &sums[total ? path : caller], own->members[i].values, 1);
        if (total && caller != MEDEA_NONE)
            add_to(review, &sums[caller], total, 1);
        for (size_t t = 0; total && own->count > 0 && t < history->count; t++)
            seconds += total[t] /= (double)own->count;
        if (seconds > 0 && seconds < 0.95 * review->loop_seconds)
            offer(review, (medea_course){.role = MEDEA_COURSE_WORK,
                                         .unit = MEDEA_UNIT_SECONDS,
                                         .values = total,
                                         .callpath = (uint32_t)path,
                                         .is_inclusive = true,
                                         .metric = "time",
                                         .locations = own->locations,
                                         .location_count = own->count});
    }
}

static int compare_series(const void *first, const void *second)
{
    const medea_history_series *a = first, *b = second;
    const int64_t by_path = (int64_t)a->callpath - b->callpath,
                  by_metric = (int64_t)a->metric - b->metric;
    const int64_t order = by_path     ? by_path
                          : by_metric ? by_metric
                                      : (int64_t)a->location - b->location;
    return (order > 0) - (order < 0);
}

static void offer_parts(medea_review *review)
{
    const medea_history *history = review->history;
    const size_t count = history->series_count;
    medea_history_series *all = medea_pool_copy(&review->pool, history->series, count, sizeof *all);
    uint32_t *locations = medea_pool_take(&review->pool, count, sizeof *locations);
    family *times = medea_pool_take(&review->pool, history->run->callpath_count, sizeof *times);
    if (!all || !locations || !times)
        return;
    for (size_t i = 0; i < count; i++) /* a wait state is one series wherever it happens */
        all[i].callpath = all[i].metric < history->run->metric_count ? all[i].callpath : MEDEA_NONE;
    qsort(all, count, sizeof *all, compare_series);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const medea_history_series *own = &all[first];
        for (; end < count && all[end].callpath == own->callpath && all[end].metric == own->metric;
             end++)
            locations[end] = all[end].location;
        const family found = {own, locations + first, end - first};
        offer_family(review, found);
        if (own->metric == history->time && own->callpath != MEDEA_NONE)
            times[own->callpath] = found;
    }
    offer_callers(review, times);
}

static void offer_whole(medea_review *review)
{
    double *durations = medea_pool_take(&review->pool, review->history->count, sizeof *durations);
    double *imbalance = medea_pool_take(&review->pool, review->history->count, sizeof *imbalance);
    if (!durations || !imbalance)
        return;
    medea_history_durations(review->history, durations);
    for (size_t t = 0; t < review->history->count; t++)
        review->loop_seconds += durations[t];
    offer(review,
          (medea_course){"iteration time", "The time of an iteration", MEDEA_COURSE_WHOLE,
                         MEDEA_UNIT_SECONDS, durations, .callpath = MEDEA_NONE, .metric = "time"});
    if (medea_history_imbalance(review->history, imbalance))
        offer(review,
              (medea_course){"imbalance", "The imbalance", MEDEA_COURSE_LOSS, MEDEA_UNIT_SECONDS,
                             imbalance, .callpath = MEDEA_NONE, .metric = "imbalance"});
}

/* How much a property matters, beside the loop's time; 0 if too little to tell. */
static double weigh(const medea_review *review, const medea_course *course,
                    const medea_property *property)
{
    const double size = fabs(medea_property_size(property)), area = property->area;
    const double level = fmax(fabs(property->before), fabs(property->after));
    const double iteration = review->loop_seconds / (double)course->count;
    const bool is_peak = property->kind == MEDEA_PROPERTY_PEAK;
    if (is_peak && (property->excess < 0 ||
                    (course->role == MEDEA_COURSE_AMOUNT && property->to + 1 == course->count)))
        return 0;                            /* the last iteration's end is often a guess */
    if (course->role == MEDEA_COURSE_AMOUNT) /* it has no cost, so it ranks after all that have */
        return size > least_amount * level && property->kind != MEDEA_PROPERTY_VARIABILITY
                   ? 1e-6 * area / (level * (double)course->count)
                   : 0;
    if (size < least_change * level)
        return 0;
    if (property->kind == MEDEA_PROPERTY_VARIABILITY)
        return size > least_size * iteration ? area / review->loop_seconds : 0;
    const bool is_period = property->kind == MEDEA_PROPERTY_PERIODIC;
    const bool is_large = size > (is_peak || is_period ? least_peak_size : least_size) * iteration;
    const bool is_faint = is_period && size < least_period_size * iteration;
    const double cost = area / review->loop_seconds;
    return is_large || cost > (is_faint ? least_period_cost : least_cost) ? cost : 0;
}

/* Of its peaks, the MOST_PEAKS largest. A wait counts half, so that causes come before symptoms. */
static void add_sightings(medea_review *review, size_t index)
{
    const medea_course *course = &review->courses[index];
    const medea_property *all = course->behaviour.properties;
    const size_t count = course->behaviour.property_count;
    double largest[MOST_PEAKS] = {0}, *peaks = medea_pool_take(&review->pool, count, sizeof *peaks);
    for (size_t i = 0; peaks && i < count; i++)
        peaks[i] = all[i].kind == MEDEA_PROPERTY_PEAK ? weigh(review, course, &all[i]) : 0;
    if (peaks && count > MOST_PEAKS)
        gsl_sort_largest(largest, MOST_PEAKS, peaks, 1, count);
    for (size_t i = 0; i < count; i++) {
        const double weight = weigh(review, course, &all[i]);
        if (weight > 0 && (all[i].kind != MEDEA_PROPERTY_PEAK || weight >= largest[MOST_PEAKS - 1]))
            medea_review_add_sighting(
                review, (medea_sighting){all[i], index,
                                         .weight = course->role == MEDEA_COURSE_WAIT ? weight / 2
                                                                                     : weight});
    }
}

medea_status medea_review_run(medea_review *review, medea_history *history, size_t looks,
                              medea_error *err)
{
    review->history = history;
    review->is_growing = looks > 1;
    offer_whole(review);
    offer_parts(review);
    const medea_status status = medea_review_examine(review, looks, err);
    if (status != MEDEA_OK)
        return status;
    for (size_t i = 0; i < review->course_count; i++)
        add_sightings(review, i);
    medea_review_merge(review);
    medea_review_rank(review);
    return review->pool.failed ? medea_fail_memory(err) : medea_history_check(history, err);
}
