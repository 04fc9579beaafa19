#include "analysis/dynamics/telling.h"

static const char *const kind_names[] = {"step", "trend", "peak", "periodic", "variability"};

medea_table *medea_change_points_table(medea_result *result)
{
    return medea_result_table(result, "changes", "Change points", MEDEA_SHOW_DETAIL,
                              "series:text index:id property:text confidence:real");
}

medea_table *medea_properties_table(medea_result *result)
{
    return medea_result_table(
        result, "properties", "Properties", MEDEA_SHOW_HEAD,
        "series:text property:text direction:text from:id to:id seconds:seconds "
        "before:real after:real excess:real period:real confidence:real");
}

static void add_change(const medea_course *course, size_t index, medea_property_kind kind,
                       double confidence, medea_table *changes)
{
    MEDEA_ROW(changes, medea_string(course->name), medea_integer(index),
              medea_string(kind_names[kind]), medea_real(confidence));
}

/* A run's changes are the starts of its properties. A step stands for the trend that it begins. */
static bool is_change(const medea_review *review, const medea_sighting *own)
{
    const medea_property_kind kind = own->property.kind;
    for (const medea_sighting *at = review->sightings;
         kind == MEDEA_PROPERTY_TREND && at < review->sightings + review->sighting_count; at++)
        if (at->property.kind == MEDEA_PROPERTY_STEP && at->property.from == own->property.from &&
            strcmp(review->courses[at->course].name, review->courses[own->course].name) == 0)
            return false;
    return kind != MEDEA_PROPERTY_PEAK && kind != MEDEA_PROPERTY_PERIODIC && own->property.from > 0;
}

static void add_sighting(const medea_review *review, const medea_sighting *sighting, size_t offset,
                         medea_table *changes, medea_table *properties)
{
    const medea_course *course = &review->courses[sighting->course];
    const medea_property *property = &sighting->property;
    const bool is_periodic = property->kind == MEDEA_PROPERTY_PERIODIC;
    MEDEA_ROW(properties, medea_string(course->name), medea_string(kind_names[property->kind]),
              medea_string(is_periodic                          ? NULL
                           : property->after > property->before ? "up"
                                                                : "down"),
              medea_integer(offset + property->from), medea_integer(offset + property->to),
              medea_real(course->unit == MEDEA_UNIT_SECONDS ? property->excess : NAN),
              medea_real(property->before), medea_real(property->after),
              medea_real(property->excess), medea_real(is_periodic ? property->period : NAN),
              medea_real(property->confidence));
    if (review->history && is_change(review, sighting))
        add_change(course, offset + property->from, property->kind, property->confidence, changes);
}

void medea_tabulate_event(const medea_review *review, size_t lead, size_t offset,
                          medea_table *changes, medea_table *properties)
{
    const medea_sighting *sightings = review->sightings;
    add_sighting(review, &sightings[lead], offset, changes, properties);
    for (size_t i = 0; sightings[lead].lead == lead && i < review->sighting_count &&
                       sightings[i].lead != SIZE_MAX;
         i++)
        if (i != lead && sightings[i].lead == lead)
            add_sighting(review, &sightings[i], offset, changes, properties);
}

void medea_tabulate_review(medea_review *review, medea_result *result)
{
    medea_table *changes = medea_change_points_table(result),
                *properties = medea_properties_table(result);
    for (size_t i = 0; i < review->sighting_count; i++)
        if (review->sightings[i].lead == i || review->sightings[i].lead == SIZE_MAX)
            medea_tabulate_event(review, i, 0, changes, properties);
    for (size_t i = 0; !review->history && i < review->course_count; i++) {
        const medea_behaviour *found = &review->courses[i].behaviour;
        for (const medea_change_point *at = found->changes;
             at < found->changes + found->change_count; at++)
            add_change(&review->courses[i], at->index, at->kind, at->confidence, changes);
    }
}

static size_t add_leading(medea_review *review, medea_course *course, medea_course **out,
                          size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (out[i]->values == course->values ||
            (review->history && strcmp(out[i]->name, course->name) == 0))
            return count;
    if (course->behaviour.known == 0) /* a mean of locations that were examined one by one */
        review->pool.failed |= !medea_behaviour_find(course->values, course->count,
                                                     review->examined, &course->behaviour);
    if (count < MEDEA_MOST_LEADING && course->behaviour.known >= MEDEA_SHORTEST_SERIES)
        out[count++] = course;
    return count;
}

size_t medea_leading_courses(medea_review *review, medea_course **out)
{
    size_t count = review->history ? add_leading(review, review->courses, out, 0) : 0;
    for (size_t i = 0; i < review->sighting_count && count < MEDEA_MOST_LEADING; i++) {
        const medea_sighting *at = &review->sightings[i];
        if (!review->history || (at->lead == i && at->property.kind != MEDEA_PROPERTY_PEAK))
            count = add_leading(review, &review->courses[at->course], out, count);
    }
    for (size_t i = 0; !review->history && i < review->course_count; i++)
        if (count < MEDEA_MOST_LEADING && review->courses[i].behaviour.stretch_count > 0)
            count = add_leading(review, &review->courses[i], out, count);
    return count;
}
