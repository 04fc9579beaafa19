/* A report as a row of steps, each a section. A step that the data cannot answer is left out, and
 * the report ends by saying why. */
#ifndef MEDEA_BASE_OUTLINE_H
#define MEDEA_BASE_OUTLINE_H
#include "base/result.h"
#include "base/text.h"

/** Starts with its result, and 0 for the rest. */
typedef struct {
    medea_result *result;
    medea_status status; /* of the first step that failed for another reason than the data */
    medea_error error;
    size_t step_start, answered;
    medea_text left_out; /* a sentence a line */
} medea_outline;

/** Begins a step's section. False if an earlier step failed, so that this one should not run. */
bool medea_outline_begin(medea_outline *outline, const char *name, const char *title);

/** Ends it with the status of its analysis, which was given `&outline->error`. True if that is OK.
 */
bool medea_outline_end(medea_outline *outline, medea_status status);

#define MEDEA_STEP(outline, name, title, analysis)                                                 \
    (medea_outline_begin(outline, name, title) && medea_outline_end(outline, analysis))

/** Makes the last step background: it stands at the end of the page and gives no headline, and its
 * warnings become notes. */
void medea_outline_demote(medea_outline *outline);

/** Says what was left out, and frees the outline. It fails if a step did, or if none answered. */
MEDEA_MUST_USE medea_status medea_outline_finish(medea_outline *outline, medea_error *err);

#endif
