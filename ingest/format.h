/* A format: how to know it by its content, and how to read it. */
#ifndef MEDEA_INGEST_FORMAT_H
#define MEDEA_INGEST_FORMAT_H
#include "base/sink.h"
#include "ingest/field.h"
#include "ingest/input.h"

typedef enum {
    MEDEA_MATCH_NONE,
    MEDEA_MATCH_WEAK,   /* could be: any table, if nothing else fits */
    MEDEA_MATCH_LIKELY, /* its records have the right shape */
    MEDEA_MATCH_SURE    /* it has the format's own mark */
} medea_match;

typedef struct {
    const char *name;        /* for --format and runs.format */
    const char *description; /* a few words */

    /* Looks at the head, or at a folder's entries; reads nothing from `input`. */
    medea_match (*recognise)(const medea_input *input);

    /* Gives `sink` one run or more. With --format it may get any input. */
    medea_status (*read)(medea_input *input, medea_sink *sink, medea_error *err);

    /* Whether `read` takes all the input's parts. A folder that holds only files of this format is
     * then one run. */
    bool reads_parts;

    /* Optional: what a file measures, by its head. A folder's files are then one run only if no two
     * have the same subject. */
    medea_field (*subject)(const medea_input *input);

    /* Optional: whether a folder's files were written by one run, by their heads. `are_named_so` if
     * each one's name has a word such as rank or host. */
    bool (*are_parts)(const char *const *paths, size_t count, const medea_read_options *options,
                      bool are_named_so);
} medea_format;

/** The table of formats; NULL past its end. */
const medea_format *medea_format_at(size_t index);

#endif
