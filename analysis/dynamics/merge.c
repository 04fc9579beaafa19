/* Telling each change once: for all locations that share it, and at the finest call path that
 * explains it. A sighting of weight 0 is dropped. Those of one call path and metric lie together:
 * first the mean's, then each location's. */
#include "analysis/dynamics/review.h"
#include "base/text.h"

enum { MOST_NAMED = 3 };

static const double enough_explained = 0.6;

static const char *place_of(medea_review *review, const medea_course *course)
{
    const medea_run *run = review->history->run;
    const char *names[MOST_NAMED + 1];
    if (run->location_count == 1 || course->location_count == 0 || !course->locations)
        return "";
    if (course->location_count == run->location_count)
        return run->location_count == run->process_count ? " on every rank" : " on every thread";
    for (size_t i = 0; i < MEDEA_MIN(course->location_count, MEDEA_COUNT(names)); i++)
        names[i] = run->locations[course->locations[i]].name;
    medea_text text = {0};
    medea_text_add_some(&text, names, course->location_count, MOST_NAMED);
    const char *place = medea_pool_format(&review->pool, " on %s", medea_text_string(&text));
    review->pool.failed |= text.failed;
    medea_text_release(&text);
    return place;
}

void medea_review_name(medea_review *review, medea_course *course)
{
    medea_pool *pool = &review->pool;
    const bool is_outside = course->callpath == MEDEA_NONE;
    const char *place = place_of(review, course),
               *callees = course->is_inclusive ? " with its callees" : "";
    const char *path = is_outside ? MEDEA_OUTSIDE : review->history->paths[course->callpath];
    const char *region = is_outside ? "The computation between calls"
                                    : medea_history_region(review->history, course->callpath);
    if (course->role <= MEDEA_COURSE_WAIT) {
        course->name = medea_pool_format(pool, "%s%s%s", path, callees, place);
        course->subject = medea_pool_format(pool, "%s%s%s", region, callees, place);
    } else if (is_outside) {
        course->subject = course->name = medea_pool_format(pool, "%s%s", course->metric, place);
    } else {
        course->name = medea_pool_format(pool, "%s of %s%s", course->metric, path, place);
        course->subject = medea_pool_format(
            pool, "The %s in %s%s",
            medea_is_descheduling(course) ? "time without a core"
                                          : medea_pool_format(pool, "count of %s", course->metric),
            region, course->location_count == review->history->run->location_count ? "" : place);
    }
}

/* Whether two tell of the same thing, in the same direction. */
static bool agree(const medea_review *review, const medea_sighting *a, const medea_sighting *b)
{
    return a->weight > 0 && b->weight > 0 &&
           medea_property_size(&a->property) * medea_property_size(&b->property) > 0 &&
           medea_properties_coincide(&a->property, &b->property, review->history->count);
}

static double size_of(const medea_sighting *sighting)
{
    return fabs(medea_property_size(&sighting->property));
}

/* Makes `lead` the mean of its fellows, which are sightings of one location each, itself among
 * them. */
static void join(medea_review *review, medea_sighting *lead, medea_sighting **fellows, size_t count)
{
    medea_course course = review->courses[lead->course];
    double *means = medea_pool_take(&review->pool, course.count, sizeof *means);
    uint32_t *locations = medea_pool_take(&review->pool, count, sizeof *locations);
    medea_sighting joint = {lead->property, .course = review->course_count};
    joint.property.before = joint.property.after = joint.property.excess = 0;
    for (size_t i = 0; means && locations && i < count; i++) {
        const medea_course *member = &review->courses[fellows[i]->course];
        locations[i] = member->locations[0];
        for (size_t t = 0; t < course.count; t++)
            means[t] += member->values[t] / (double)count;
        joint.property.before += fellows[i]->property.before / (double)count;
        joint.property.after += fellows[i]->property.after / (double)count;
        joint.property.excess += fellows[i]->property.excess / (double)count;
        joint.weight += fellows[i]->weight / (double)count;
        fellows[i]->weight = 0;
    }
    if (review->pool.failed)
        return;
    course.values = means;
    course.locations = locations;
    course.location_count = count;
    course.behaviour = (medea_behaviour){0};
    medea_review_name(review, &course);
    medea_review_add_course(review, course);
    if (!review->pool.failed)
        *lead = joint;
}

/* Joins the sightings in [first, end) that agree and are of about one size, around the weightiest.
 */
static void join_alike(medea_review *review, medea_sighting *first, medea_sighting *end,
                       medea_sighting **fellows)
{
    for (medea_sighting *at = first; at < end; at++)
        at->lead = 0; /* until it has had its turn */
    while (!review->pool.failed) {
        medea_sighting *lead = NULL;
        size_t count = 0;
        for (medea_sighting *at = first; at < end; at++)
            lead = at->lead == 0 && at->weight > (lead ? lead->weight : 0) ? at : lead;
        if (!lead)
            return;
        for (medea_sighting *at = first; at < end; at++)
            if (at == lead || (at->lead == 0 && at->course != lead->course &&
                               agree(review, at, lead) && 3 * size_of(at) > size_of(lead) &&
                               (count == 0 || fellows[count - 1]->course != at->course)))
                fellows[count++] = at;
        if (count > 1)
            join(review, lead, fellows, count);
        lead->lead = 1;
    }
}

/* Keeps either what the mean over all locations shows, or what single ones do. */
static void choose_level(medea_review *review, medea_sighting *mean, medea_sighting *first,
                         medea_sighting *end)
{
    const size_t locations = review->courses[mean->course].location_count;
    double explained = 0;
    bool is_one_group = false;
    for (const medea_sighting *at = first; at < end; at++) {
        const size_t count = review->courses[at->course].location_count;
        explained += agree(review, at, mean) ? size_of(at) * (double)count : 0;
        is_one_group |= agree(review, at, mean) && count == locations;
    }
    if (!is_one_group && explained > enough_explained * size_of(mean) * (double)locations)
        mean->weight = 0;
    for (medea_sighting *at = first; at < end; at++)
        if (agree(review, at, mean) && (is_one_group || size_of(at) < 3 * size_of(mean)))
            at->weight = 0;
}

/* A caller stays only to place a change of the whole that none of its callees explains. */
static void judge_caller(medea_review *review, medea_sighting *caller)
{
    double explained = 0;
    bool shows_in_whole = false;
    const uint32_t own = review->courses[caller->course].callpath;
    for (const medea_sighting *at = review->sightings;
         at < review->sightings + review->sighting_count; at++) {
        const medea_course *course = &review->courses[at->course];
        if (at->course == caller->course || !agree(review, at, caller))
            continue;
        shows_in_whole |= course->role == MEDEA_COURSE_WHOLE;
        uint32_t path = course->role <= MEDEA_COURSE_WAIT ? course->callpath : MEDEA_NONE;
        while (path != MEDEA_NONE && review->history->alike[path] != own)
            path = review->history->run->callpaths[path].parent;
        explained += path != MEDEA_NONE ? size_of(at) : 0; /* it lies within the caller */
    }
    if (!shows_in_whole || explained > enough_explained * size_of(caller))
        caller->weight = 0;
}

static bool is_same_family(const medea_course *a, const medea_course *b)
{
    return a->callpath == b->callpath && a->metric == b->metric && a->role == b->role &&
           a->is_inclusive == b->is_inclusive;
}

void medea_review_merge(medea_review *review)
{
    medea_sighting *const all = review->sightings;
    const size_t count = review->sighting_count;
    medea_sighting **fellows = medea_pool_take(&review->pool, count, sizeof *fellows);
    for (size_t means = 0, end = 0; means < count && !review->pool.failed; means = end) {
        size_t singles = means;
        for (; end < count && is_same_family(&review->courses[all[means].course],
                                             &review->courses[all[end].course]);
             end++)
            singles += review->courses[all[end].course].location_count != 1;
        join_alike(review, all + singles, all + end, fellows);
        for (size_t i = means; i < singles; i++)
            choose_level(review, &all[i], all + singles, all + end);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) /* callers come after their callees */
        if (review->courses[all[i].course].is_inclusive)
            judge_caller(review, &all[i]);
    for (size_t i = 0; i < count; i++)
        if (all[i].weight > 0)
            all[kept++] = all[i];
    review->sighting_count = kept;
}
