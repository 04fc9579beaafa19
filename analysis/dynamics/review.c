#include "analysis/dynamics/review.h"
#include "base/progress.h"
#include <stdlib.h>

enum { MOST_RELATED = 2000, FEWEST_STAIRS = 3 };

void medea_review_add_course(medea_review *review, medea_course course)
{
    if (course.values &&
        medea_reserve(review->courses, review->course_capacity, review->course_count + 1))
        review->courses[review->course_count++] = course;
    else
        review->pool.failed = true;
}

void medea_review_add_sighting(medea_review *review, medea_sighting sighting)
{
    if (medea_reserve(review->sightings, review->sighting_capacity, review->sighting_count + 1))
        review->sightings[review->sighting_count++] = sighting;
    else
        review->pool.failed = true;
}

medea_status medea_review_examine(medea_review *review, size_t looks, medea_error *err)
{
    bool had_memory = !review->pool.failed;
    review->examined = review->course_count;
#pragma omp parallel for schedule(dynamic) reduction(&& : had_memory) if (review->course_count > 1)
    for (size_t i = 0; i < review->course_count; i++) {
        medea_course *course = &review->courses[i];
        if (medea_progress("examining series", (double)i / (double)review->course_count, NULL) ==
            MEDEA_OK)
            had_memory = had_memory &&
                         medea_behaviour_find(course->values, course->count,
                                              looks * review->course_count, &course->behaviour);
    }
    return had_memory ? medea_progress("examining series", 1, err) : medea_fail_memory(err);
}

bool medea_properties_coincide(const medea_property *a, const medea_property *b, size_t count)
{
    const size_t apart = MEDEA_MAX(a->from, b->from) - MEDEA_MIN(a->from, b->from);
    const double shared = (double)MEDEA_MIN(a->to, b->to) - (double)MEDEA_MAX(a->from, b->from) + 1;
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case MEDEA_PROPERTY_STEP:
        return apart <= MEDEA_MIN(3 + count / 100, 50);
    case MEDEA_PROPERTY_TREND:
        return 2 * shared > (double)MEDEA_MIN(a->to - a->from, b->to - b->from);
    case MEDEA_PROPERTY_PEAK:
        return shared >= 0;
    case MEDEA_PROPERTY_PERIODIC:
        return fabs(a->period - b->period) < 0.03 * a->period;
    default:
        return apart <= 5 + count / 20;
    }
}

/* The weightiest first; those of equal weight by series and time. */
static int compare_sightings(const void *first, const void *second)
{
    const medea_sighting *a = first, *b = second;
    const double order = a->weight != b->weight ? b->weight - a->weight
                         : a->course != b->course
                             ? (double)a->course - (double)b->course
                             : (double)a->property.from - (double)b->property.from;
    return (order > 0) - (order < 0);
}

static bool is_stair_with(const medea_review *review, const medea_sighting *a,
                          const medea_sighting *b)
{
    return b->property.kind == MEDEA_PROPERTY_STEP && !b->property.returns &&
           a->property.to == b->property.to &&
           medea_property_size(&a->property) * medea_property_size(&b->property) > 0 &&
           strcmp(review->courses[a->course].name, review->courses[b->course].name) == 0;
}

/* Makes a staircase of the steps that go with sighting `index`, if that is the first of enough. */
static void find_staircase(medea_review *review, size_t index, size_t count)
{
    medea_sighting *first = &review->sightings[index],
                   all = *first, *const end = review->sightings + count;
    all.staircase = (medea_property){MEDEA_PROPERTY_TREND, first->property.from,
                                     .before = first->property.before};
    all.weight = 0;
    for (const medea_sighting *at = review->sightings; at < end; at++) {
        if (!is_stair_with(review, first, at))
            continue;
        if (at->property.from < first->property.from)
            return;
        all.stair_count++;
        all.weight += at->weight;
        all.staircase.excess += at->property.excess;
        all.staircase.after =
            at->property.from > all.staircase.to ? at->property.after : all.staircase.after;
        all.staircase.to = MEDEA_MAX(all.staircase.to, at->property.from);
    }
    if (all.stair_count < FEWEST_STAIRS)
        return;
    for (medea_sighting *at = review->sightings; at < end; at++)
        at->is_later_stair |= is_stair_with(review, first, at);
    *first = all;
}

/* A trend goes with a staircase. Two trends overlap too easily to tie a count to another call path.
 */
static bool goes_with(const medea_review *review, const medea_sighting *first,
                      const medea_sighting *other)
{
    const medea_course *own = &review->courses[first->course],
                       *course = &review->courses[other->course];
    if (other->property.kind == MEDEA_PROPERTY_TREND && course->role == MEDEA_COURSE_AMOUNT &&
        course->callpath != own->callpath)
        return false;
    return medea_properties_coincide(&first->property, &other->property, own->count) ||
           (first->stair_count > 0 &&
            medea_properties_coincide(&first->staircase, &other->property, own->count));
}

/* Sighting `lead` takes those that happen with it, but only one of each series. */
static void gather(medea_review *review, size_t lead, size_t count, size_t *last_event)
{
    medea_sighting *first = &review->sightings[lead];
    first->lead = lead;
    last_event[first->course] = lead + 1;
    for (medea_sighting *other = review->sightings; other < review->sightings + count; other++) {
        if (other->lead == SIZE_MAX && last_event[other->course] != lead + 1 &&
            goes_with(review, first, other)) {
            other->lead = lead;
            last_event[other->course] = lead + 1;
        }
    }
}

/* Of those that happen with sighting `index`, the one that comes first as a cause, unless it weighs
 * under a quarter as much. A wait state or a count leads only where no time changes with it. */
static size_t cause_of(const medea_review *review, size_t index, size_t count)
{
    const medea_sighting *own = &review->sightings[index], *best = own;
    const medea_course *courses = review->courses;
    const double least = courses[own->course].role <= MEDEA_COURSE_WHOLE ? own->weight / 4 : 0;
    for (const medea_sighting *at = own; at < review->sightings + count && at->weight >= least;
         at++)
        if (at->lead == SIZE_MAX && courses[at->course].role < courses[best->course].role &&
            goes_with(review, at, own))
            best = at;
    return (size_t)(best - review->sightings);
}

void medea_review_rank(medea_review *review)
{
    const size_t count = MEDEA_MIN(review->sighting_count, MOST_RELATED);
    size_t *last_event = medea_pool_take(&review->pool, review->course_count, sizeof *last_event);
    if (count == 0 || !last_event)
        return;
    for (size_t i = 0; i < review->sighting_count; i++)
        review->sightings[i].lead = SIZE_MAX;
    qsort(review->sightings, review->sighting_count, sizeof *review->sightings, compare_sightings);
    for (size_t i = 0; i < count && !review->is_growing; i++)
        if (is_stair_with(review, &review->sightings[i], &review->sightings[i]))
            find_staircase(review, i, count);
    qsort(review->sightings, count, sizeof *review->sightings, compare_sightings);
    for (size_t i = 0; i < count; i++)
        while (review->sightings[i].lead == SIZE_MAX)
            gather(review, cause_of(review, i, count), count, last_event);
}

void medea_review_release(medea_review *review)
{
    for (size_t i = 0; i < review->course_count; i++)
        medea_behaviour_release(&review->courses[i].behaviour);
    free(review->courses);
    free(review->sightings);
    medea_pool_release(&review->pool);
    *review = (medea_review){.noun = review->noun};
}
