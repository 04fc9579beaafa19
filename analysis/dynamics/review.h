/* A review: the series that were examined, and what was found in them. Both a run's search and a
 * table's columns give one; sentences, tables and figures are made from it. */
#ifndef MEDEA_ANALYSIS_DYNAMICS_REVIEW_H
#define MEDEA_ANALYSIS_DYNAMICS_REVIEW_H
#include "analysis/dynamics/history.h"
#include "base/dataset.h"
#include "stats/dynamics/behaviour.h"
#include <string.h>

/** In the order in which they explain an event: the cause first. */
typedef enum {
    MEDEA_COURSE_WORK,   /* a call path's time */
    MEDEA_COURSE_WAIT,   /* the same in communication or synchronization */
    MEDEA_COURSE_WHOLE,  /* the time of an iteration */
    MEDEA_COURSE_LOSS,   /* a wait state, or the imbalance */
    MEDEA_COURSE_AMOUNT, /* visits, bytes or a counter */
    MEDEA_COURSE_COLUMN
} medea_course_role;

/** One series. Of several locations it is their mean. */
typedef struct {
    const char *name;    /* in tables: "main/solve on rank 1" */
    const char *subject; /* in sentences: "solve on rank 1" */
    medea_course_role role;
    medea_unit unit;
    const double *values;
    size_t count;
    const int64_t *numbers; /* what sentences call each position; may be NULL */
    const double *times;    /* of a monitor's samples; may be NULL */

    uint32_t callpath; /* or MEDEA_NONE */
    bool is_inclusive;
    const char *metric;
    const uint32_t *locations;
    size_t location_count;

    medea_behaviour behaviour;
} medea_course;

typedef struct {
    medea_property property;
    size_t course;
    double weight; /* how much it matters; 1 is as much as the whole series */
    size_t lead; /* the one that speaks for all that happen with it; SIZE_MAX past the first few */
    /* Three or more steps one way are a staircase. Its first step has the weight of all, their
     * number, and their sum as one trend. */
    size_t stair_count;
    medea_property staircase;
    bool is_later_stair;
} medea_sighting;

/** Starts with its noun, and 0 for the rest. */
typedef struct {
    const char *noun;          /* "iteration", "row", "sample" */
    medea_history *history;    /* borrowed; NULL for columns */
    medea_course *courses;     /* a run's first is the whole */
    medea_sighting *sightings; /* the weightiest first, once ranked */
    size_t course_count, course_capacity, sighting_count, sighting_capacity;
    size_t examined; /* series */
    bool is_divided; /* the series are of different rows */
    bool is_growing; /* each step is news of its own */
    bool in_report;  /* which has room for one headline */
    double loop_seconds;
    medea_pool pool; /* `failed` if any memory ran out */
} medea_review;

/** Searches a history of MEDEA_SHORTEST_SERIES iterations or more. `looks` is how many times it is
 * searched as it grows, which all share the chance of a false alarm. */
MEDEA_MUST_USE medea_status medea_review_run(medea_review *review, medea_history *history,
                                             size_t looks, medea_error *err);

/** Examines the chosen columns, for each value of the column `by` apart if that is not NULL. */
MEDEA_MUST_USE medea_status medea_review_columns(medea_review *review, const medea_dataset *data,
                                                 const char *by, medea_result *result,
                                                 medea_error *err);
void medea_review_release(medea_review *review);

/* For those two. */

void medea_review_add_course(medea_review *review, medea_course course);
void medea_review_add_sighting(medea_review *review, medea_sighting sighting);

/** Finds the behaviour of every course, on all threads. */
MEDEA_MUST_USE medea_status medea_review_examine(medea_review *review, size_t looks,
                                                 medea_error *err);

/** Turns the sightings of single locations and of whole call paths into as few as tell the same. */
void medea_review_merge(medea_review *review);

/** Names a course of a history by its call path, metric and locations. */
void medea_review_name(medea_review *review, medea_course *course);

/** Orders the sightings, and gives each its lead. */
void medea_review_rank(medea_review *review);

static inline double medea_property_size(const medea_property *property)
{
    return property->after - property->before;
}

/** Whether two properties of series of `count` values are of one kind and happen together. */
bool medea_properties_coincide(const medea_property *a, const medea_property *b, size_t count);

/** It may explain a change in time, but is no news by itself. */
static inline bool medea_is_descheduling(const medea_course *course)
{
    return course->role == MEDEA_COURSE_AMOUNT && strcmp(course->metric, "descheduled") == 0;
}

static inline int64_t medea_course_number(const medea_course *course, size_t index)
{
    return course->numbers ? course->numbers[index] : (int64_t)index;
}

#endif
