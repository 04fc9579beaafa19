/* The search of a run, from the whole iteration down. A series is examined only if it moves enough
 * to matter beside the whole, so that few of thousands are. */
#include "analysis/dynamics/review.h"
#include "stats/dynamics/outliers.h"
#include <string.h>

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
    uint32_t callpath, metric;
    uint32_t *locations;
    const double **members;
    size_t count;
} family;

typedef struct {
    medea_review *review;
    medea_history *history;
    family *families;
    size_t family_count;
} search;

/* A wait state is one series wherever it happens. */
static uint32_t callpath_of(const medea_history *history, const medea_history_series *series)
{
    return series->metric < history->run->metric_count ? series->callpath : MEDEA_NONE;
}

static void form_families(search *self)
{
    const medea_history *history = self->history;
    medea_pool *pool = &self->review->pool;
    medea_map ids = {0};
    size_t *of_series = medea_pool_take(pool, history->series_count, sizeof *of_series);
    self->families = medea_pool_take(pool, history->series_count, sizeof *self->families);
    for (size_t i = 0; i < history->series_count && !pool->failed; i++) {
        const medea_history_series *series = &history->series[i];
        const uint32_t callpath = callpath_of(history, series);
        const uint64_t *id =
            medea_map_insert(&ids, medea_pair_key(callpath, series->metric), ids.count);
        pool->failed |= !id;
        of_series[i] = id ? *id : 0;
        family *own = &self->families[of_series[i]];
        *own = (family){callpath, series->metric, .count = own->count + 1};
    }
    self->family_count = pool->failed ? 0 : ids.count;
    medea_map_release(&ids);
    for (family *at = self->families; at < self->families + self->family_count; at++) {
        at->locations = medea_pool_take(pool, at->count, sizeof *at->locations);
        at->members = medea_pool_take(pool, at->count, sizeof *at->members);
        at->count = 0;
    }
    for (size_t i = 0; i < history->series_count && !pool->failed; i++) {
        family *own = &self->families[of_series[i]];
        if (!own->locations || !own->members)
            return;
        own->locations[own->count] = history->series[i].location;
        own->members[own->count++] = history->series[i].values;
    }
}

static const double *mean_of(search *self, const family *all, size_t divisor)
{
    const size_t count = self->history->count;
    if (all->count == 1 && divisor == 1)
        return all->members[0];
    double *means = medea_pool_take(&self->review->pool, count, sizeof *means);
    for (size_t i = 0; means && i < all->count; i++)
        for (size_t t = 0; t < count; t++)
            means[t] += all->members[i][t] / (double)divisor;
    return means;
}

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
    if (course->role == MEDEA_COURSE_AMOUNT) {
        double low = INFINITY, high = -INFINITY;
        for (size_t t = 0; t < course->count; t++) {
            low = MEDEA_MIN(course->values[t], low);
            high = MEDEA_MAX(course->values[t], high);
        }
        return high - low > least_amount * fabs(high);
    }
    const double iteration = review->loop_seconds / (double)course->count;
    const double swing = swing_of(course, 1) / iteration;
    const size_t long_level = (size_t)ceil((double)course->count * least_cost / least_size);
    return swing > 2 * least_period_cost ||
           (swing > least_cost &&
            (swing_of(course, long_level) > least_cost * iteration ||
             swing_of(course, medea_widest_peak(course->count) + 1) > least_size * iteration));
}

static void offer(search *self, medea_course course)
{
    course.count = self->history->count;
    course.numbers = self->history->numbers;
    if (course.values && course.role != MEDEA_COURSE_WHOLE && !may_matter(self->review, &course))
        return;
    if (!course.name)
        medea_review_name(self->review, &course);
    medea_review_add_course(self->review, course);
}

static void offer_family(search *self, const family *all)
{
    const medea_history *history = self->history;
    const char *metric = history->metrics[all->metric].name;
    const bool is_loss = all->metric >= history->run->metric_count,
               is_time = all->metric == history->time;
    medea_course course = {
        .role = is_loss                                          ? MEDEA_COURSE_LOSS
                : !is_time                                       ? MEDEA_COURSE_AMOUNT
                : medea_history_waits_in(history, all->callpath) ? MEDEA_COURSE_WAIT
                                                                 : MEDEA_COURSE_WORK,
        .unit = medea_history_unit(history, all->metric),
        .values = mean_of(self, all, is_loss ? history->run->location_count : all->count),
        .callpath = all->callpath,
        .metric = metric,
        .locations = all->locations,
        .location_count = is_loss ? 0 : all->count};
    if (strcmp(metric, "probe_time") == 0) /* the recorder's own */
        return;
    offer(self, course);
    bool differ = false;
    for (size_t i = 1; !is_loss && !differ && i < all->count; i++)
        differ = memcmp(all->members[i], all->members[0], history->count * sizeof(double)) != 0;
    course.location_count = 1;
    for (size_t i = 0; differ && i < all->count; i++) {
        course.values = all->members[i];
        course.locations = &all->locations[i];
        offer(self, course);
    }
}

/* A change may be spread over many small callees, and show only in their caller. */
static void offer_callers(search *self)
{
    const medea_history *history = self->history;
    const size_t paths = history->run->callpath_count;
    medea_pool *pool = &self->review->pool;
    double **sums = medea_pool_take(pool, paths, sizeof *sums);
    const family **own = medea_pool_take(pool, paths, sizeof *own);
    for (const family *at = self->families; own && at < self->families + self->family_count; at++)
        if (at->metric == history->time && at->callpath != MEDEA_NONE)
            own[at->callpath] = at;
    for (size_t path = paths; path-- > 0 && sums && own && !pool->failed;) {
        const uint32_t parent = history->run->callpaths[path].parent;
        const family *all = own[path];
        double **above = parent == MEDEA_NONE || history->alike[parent] == MEDEA_NONE
                             ? NULL
                             : &sums[history->alike[parent]];
        if (above && !*above && (all || sums[path]))
            *above = medea_pool_take(pool, history->count, sizeof **above);
        for (size_t t = 0; t < history->count && (all || sums[path]); t++) {
            double sum = sums[path] ? sums[path][t] : 0;
            for (size_t i = 0; all && i < all->count; i++)
                sum += all->members[i][t];
            if (above && *above)
                (*above)[t] += sum;
            if (sums[path] && all)
                sums[path][t] = sum / (double)all->count;
        }
        double seconds = 0;
        for (size_t t = 0; sums[path] && t < history->count; t++)
            seconds += sums[path][t];
        if (sums[path] && all && seconds < 0.95 * self->review->loop_seconds)
            offer(self, (medea_course){.role = MEDEA_COURSE_WORK,
                                       .unit = MEDEA_UNIT_SECONDS,
                                       .values = sums[path],
                                       .callpath = (uint32_t)path,
                                       .is_inclusive = true,
                                       .metric = "time",
                                       .locations = all->locations,
                                       .location_count = all->count});
    }
}

static void offer_whole(search *self)
{
    medea_review *review = self->review;
    double *durations = medea_pool_take(&review->pool, self->history->count, sizeof *durations);
    double *imbalance = medea_pool_take(&review->pool, self->history->count, sizeof *imbalance);
    if (!durations || !imbalance)
        return;
    medea_history_durations(self->history, durations);
    for (size_t t = 0; t < self->history->count; t++)
        review->loop_seconds += durations[t];
    offer(self,
          (medea_course){"iteration time", "The time of an iteration", MEDEA_COURSE_WHOLE,
                         MEDEA_UNIT_SECONDS, durations, .callpath = MEDEA_NONE, .metric = "time"});
    if (medea_history_imbalance(self->history, imbalance))
        offer(self,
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

/* The weight that a series' MOST_PEAKS highest peaks reach. */
static double least_peak(const medea_review *review, const medea_course *course)
{
    double highest[MOST_PEAKS] = {0};
    for (size_t i = 0; i < course->behaviour.property_count; i++) {
        const medea_property *property = &course->behaviour.properties[i];
        double weight = property->kind == MEDEA_PROPERTY_PEAK ? weigh(review, course, property) : 0;
        for (size_t j = 0; j < MOST_PEAKS; j++) {
            const double displaced = MEDEA_MIN(weight, highest[j]);
            highest[j] = MEDEA_MAX(weight, highest[j]);
            weight = displaced;
        }
    }
    return highest[MOST_PEAKS - 1];
}

static void add_sightings(medea_review *review, size_t index)
{
    const medea_course *course = &review->courses[index];
    const double bar = least_peak(review, course);
    const double standing =
        course->role == MEDEA_COURSE_WAIT ? 0.5 : 1; /* causes before symptoms */
    for (size_t i = 0; i < course->behaviour.property_count; i++) {
        const medea_property *property = &course->behaviour.properties[i];
        const double weight = weigh(review, course, property);
        if (weight > 0 && (property->kind != MEDEA_PROPERTY_PEAK || weight >= bar))
            medea_review_add_sighting(
                review, (medea_sighting){*property, index, .weight = weight * standing});
    }
}

medea_status medea_review_run(medea_review *review, medea_history *history, size_t looks,
                              medea_error *err)
{
    search self = {review, .history = history};
    review->history = history;
    review->is_growing = looks > 1;
    offer_whole(&self);
    form_families(&self);
    for (size_t i = 0; i < self.family_count && !review->pool.failed; i++)
        offer_family(&self, &self.families[i]);
    offer_callers(&self);
    const medea_status status = medea_review_examine(review, looks, err);
    if (status != MEDEA_OK)
        return status;
    for (size_t i = 0; i < review->course_count; i++)
        add_sightings(review, i);
    medea_review_merge(review);
    medea_review_rank(review);
    return review->pool.failed ? medea_fail_memory(err) : medea_history_check(history, err);
}
