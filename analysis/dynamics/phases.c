/* The phases of a review's iterations or rows. */
#include "stats/dynamics/phases.h"
#include "analysis/dynamics/magnitude.h"
#include "analysis/dynamics/telling.h"

enum {
    MOST_LISTED = 10000, /* more would drown the rest of the JSON */
    SHORTEST_CYCLE = 10  /* that has room for two phases */
};

/* Phases differ by this share of an iteration's time, or of a column's magnitude. */
static const double least_difference = 0.05;

/* The series that lead a lasting change. Others would only divide the noise. */
static size_t choose_series(const medea_review *review, medea_phase_series *out)
{
    size_t count = 0;
    for (size_t i = 0; i < review->sighting_count && count < MEDEA_MOST_PHASE_SERIES; i++) {
        const medea_sighting *sighting = &review->sightings[i];
        const medea_course *course = &review->courses[sighting->course];
        const medea_property_kind kind = sighting->property.kind;
        if (kind == MEDEA_PROPERTY_PEAK || kind == MEDEA_PROPERTY_VARIABILITY ||
            (kind == MEDEA_PROPERTY_PERIODIC && sighting->property.period < SHORTEST_CYCLE) ||
            (review->history && (sighting->lead != i || course->role > MEDEA_COURSE_WHOLE)))
            continue;
        size_t known = 0;
        while (known < count && out[known].values != course->values)
            known++;
        const double size =
            review->history ? review->loop_seconds / (double)course->count
                            : medea_series_magnitude(course->metric, course->values, course->count);
        out[count] = (medea_phase_series){course->values, least_difference * size};
        count += known == count && out[count].unit > 0;
    }
    return count;
}

static void add_phase(const medea_review *review, const medea_phasing *found, size_t phase,
                      medea_table *table, medea_text *text)
{
    const medea_course *whole = review->courses;
    size_t first = SIZE_MAX, last = 0;
    double seconds = review->history ? 0 : NAN;
    for (size_t t = 0; t < whole->count; t++) {
        if (found->labels[t] == phase) {
            first = MEDEA_MIN(first, t);
            last = t;
            seconds += whole->values[t] / (double)found->sizes[phase];
        }
    }
    MEDEA_ROW(table, medea_integer(phase + 1), medea_integer(found->sizes[phase]),
              medea_integer(first), medea_integer(last), medea_integer(found->typical[phase]),
              medea_real(seconds));
    medea_text_add_separator(text, phase, found->count);
    medea_text_format(text, "%s like %s %lld", medea_show_number(found->sizes[phase]), review->noun,
                      (long long)medea_course_number(whole, found->typical[phase]));
    if (!isnan(seconds))
        medea_text_format(text, " (%s each)", medea_show_seconds(seconds));
}

void medea_tell_phases(medea_review *review, bool lists_all, medea_result *result)
{
    medea_table *phases = medea_result_table(
        result, "phases", "Phases", MEDEA_SHOW_DETAIL,
        "phase:id iterations:int first:id last:id representative:id seconds:seconds");
    medea_table *iterations =
        medea_result_table(result, "iterations", "The phase of each iteration", MEDEA_SHOW_DETAIL,
                           "iteration:id phase:id seconds:seconds");
    medea_phase_series series[MEDEA_MOST_PHASE_SERIES] = {0};
    const size_t count = review->is_divided ? 0 : choose_series(review, series);
    medea_phasing found;
    if (count == 0 && !review->history)
        return;
    const medea_course *whole = review->courses;
    if (count == 0)
        series[0] = (medea_phase_series){whole->values,
                                         review->loop_seconds > 0 ? review->loop_seconds : 1};
    if (!medea_phases_find(series, MEDEA_MAX(count, 1), whole->count, &review->pool, &found)) {
        review->pool.failed = true;
        return;
    }
    medea_text text = {0};
    for (size_t phase = 0; phase < found.count; phase++)
        add_phase(review, &found, phase, phases, &text);
    if (found.count > 1)
        medea_finding(result, "The %ss fall into %zu phases: %s.", review->noun, found.count,
                      medea_text_string(&text));
    medea_text_release(&text);
    const bool is_listed = lists_all || whole->count <= MOST_LISTED;
    if (!is_listed && found.count > 1 && !review->in_report)
        medea_note(result, "`--table iterations` gives the phase of each %s.", review->noun);
    for (size_t t = 0; is_listed && t < whole->count; t++)
        MEDEA_ROW(iterations, medea_integer(t), medea_integer(found.labels[t] + 1),
                  medea_real(review->history ? whole->values[t] : NAN));
}
