/* What is made of a review: sentences, tables, figures and phases. */
#ifndef MEDEA_ANALYSIS_DYNAMICS_TELLING_H
#define MEDEA_ANALYSIS_DYNAMICS_TELLING_H
#include "analysis/dynamics/review.h"
#include "base/text.h"

/** Adds to `text` what happens in the sighting `lead` and those that go with it. */
void medea_tell_event(const medea_review *review, size_t lead, medea_text *text);

/** Whether a sighting leads an event that deserves a sentence. */
bool medea_is_worth_telling(const medea_review *review, size_t index);

/** Adds a finding for each of the weightiest events, or says that there is none. */
void medea_tell_findings(medea_review *review, medea_result *result);

/** Add the tables `changes` and `properties`, empty; and their rows for one event. `offset` is
 * the index of the series' first value. */
medea_table *medea_change_points_table(medea_result *result);
medea_table *medea_properties_table(medea_result *result);
void medea_tabulate_event(const medea_review *review, size_t lead, size_t offset,
                          medea_table *changes, medea_table *properties);

/** Adds those tables in full. */
void medea_tabulate_review(medea_review *review, medea_result *result);

enum { MEDEA_MOST_LEADING = 6 };

/** Fills in the courses that deserve a closer look, with their behaviour. Returns how many. */
size_t medea_leading_courses(medea_review *review, medea_course **out);

/** Adds the tables `scales` and `shapes` of the leading courses, and a sentence on the first. */
void medea_tell_scales(medea_review *review, medea_result *result);

/** Adds the tables `phases` and `iterations`, and a sentence. */
void medea_tell_phases(medea_review *review, bool lists_all, medea_result *result);

void medea_draw_review(medea_review *review, medea_result *result);

#endif
