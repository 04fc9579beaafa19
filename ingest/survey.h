/* Finding out what an input holds: its format, or for a folder, the runs in it. */
#ifndef MEDEA_INGEST_SURVEY_H
#define MEDEA_INGEST_SURVEY_H
#include "base/text.h"
#include "ingest/format.h"

/** The format that --format names, or NULL without the option. An unknown name is an error. */
MEDEA_MUST_USE medea_status medea_format_asked(const medea_read_options *options,
                                               const medea_format **out, medea_error *err);

/** The format that matches best, or NULL. Only `asked` is tried, unless that is NULL. */
const medea_format *medea_format_recognise(const medea_input *input, const medea_format *asked,
                                           medea_match *match);

/** Fails with "NAME: PROBLEM" and the list of formats. */
medea_status medea_format_fail(medea_status status, const char *name, const char *problem,
                               medea_error *err);

typedef struct {
    const char *name; /* the path from the surveyed folder; "" for that folder itself */
    const medea_format *format;
    const char *const *paths; /* several are read together */
    size_t path_count;
} medea_found_run;

/** Starts as {0}. */
typedef struct {
    medea_found_run *runs;
    size_t run_count, run_capacity;
    medea_text skipped; /* the first few files that are no runs, for people */
    size_t skipped_count;
    medea_map visited; /* folders, since links can form a loop */
    medea_pool pool;
} medea_survey;

/** Walks `folder`, which no format has claimed. With `asked`, only that format's files count. */
MEDEA_MUST_USE medea_status medea_survey_folder(medea_survey *survey, const medea_input *folder,
                                                const medea_format *asked, medea_error *err);
void medea_survey_release(medea_survey *survey);

#endif
