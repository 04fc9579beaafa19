/* The leading series at several scales: where their variation lies, and their shape. */
#include "stats/dynamics/scales.h"
#include "analysis/dynamics/telling.h"

/* Scales of up to this many values are fast, and those of this part of the series slow. */
enum { FAST_UP_TO = 2, SLOW_PART = 16 };

static const char *const directions[] = {"falling", "constant", "rising"};
static const char *const bends[] = {"flattening", "linear", "steepening"};

static void tell_energies(const medea_review *review, const medea_course *course,
                          const medea_energies *energies, medea_text *text)
{
    double fast = 0, slow = 0;
    size_t slow_from = (size_t)2 * FAST_UP_TO;
    while (slow_from * SLOW_PART < course->count)
        slow_from *= 2;
    for (size_t j = 0; j < energies->count; j++) {
        fast += (size_t)1 << j <= FAST_UP_TO ? energies->shares[j] : 0;
        slow += (size_t)1 << j >= slow_from ? energies->shares[j] : 0;
    }
    medea_text_format(text,
                      "Of the variation of %s, %.0f%% is jitter or spikes of one or two %ss, and "
                      "%.0f%% is slow, over %s or more.",
                      course->name, 100 * fast, review->noun, 100 * slow,
                      medea_show_number(slow_from));
}

static void tell_shape(const medea_episode *episodes, size_t count, medea_text *text)
{
    for (size_t i = 0; i < count && count <= 5; i++) {
        const medea_episode *episode = &episodes[i];
        medea_text_format(text, "%s%s", i ? ", then " : " Smoothed, it is ",
                          directions[episode->direction + 1]);
        if (episode->bend != 0)
            medea_text_format(text, " and %s", bends[episode->bend + 1]);
        medea_text_add(text, i + 1 == count ? "." : "");
    }
}

/* Its longest period that comes often enough to have a shape; else 1. */
static size_t cycle_of(const medea_course *course)
{
    size_t cycle = 1;
    for (size_t i = 0; i < course->behaviour.property_count; i++) {
        const size_t period = (size_t)round(course->behaviour.properties[i].period);
        cycle = period > cycle && period * MEDEA_SHORTEST_SERIES <= course->count ? period : cycle;
    }
    return cycle;
}

void medea_tell_scales(medea_review *review, medea_result *result)
{
    medea_course *courses[MEDEA_MOST_LEADING];
    const size_t count = medea_leading_courses(review, courses);
    medea_table *scales =
        medea_result_table(result, "scales", "Wavelet energy by scale", MEDEA_SHOW_DETAIL,
                           "series:text scale:int share:share");
    medea_table *shapes =
        medea_result_table(result, "shapes", "Shapes in scale space", MEDEA_SHOW_DETAIL,
                           "series:text from:id to:id direction:text bend:text");
    for (size_t i = 0; i < count; i++) {
        const medea_course *course = courses[i];
        medea_energies energies;
        medea_episode episodes[MEDEA_MOST_EPISODES];
        const size_t episode_count =
            medea_shape_find(course->values, course->count, cycle_of(course), episodes);
        review->pool.failed |=
            !medea_wavelet_energies(course->values, course->count, &energies, NULL, 0);
        for (size_t j = 0; j < energies.count; j++)
            MEDEA_ROW(scales, medea_string(course->name), medea_integer((size_t)1 << j),
                      medea_real(energies.shares[j]));
        for (const medea_episode *at = episodes; at < episodes + episode_count; at++)
            MEDEA_ROW(shapes, medea_string(course->name), medea_integer(at->from),
                      medea_integer(at->to), medea_string(directions[at->direction + 1]),
                      medea_string(at->direction ? bends[at->bend + 1] : NULL));
        if (i > 0 || review->sighting_count == 0 || course->behaviour.stretch_count == 0)
            continue;
        medea_text text = {0};
        tell_energies(review, course, &energies, &text);
        tell_shape(episodes, episode_count, &text);
        medea_note(result, "%s", medea_text_string(&text));
        medea_text_release(&text);
    }
}
