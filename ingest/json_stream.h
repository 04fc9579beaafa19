/* Feeding an input to yajl, block by block. Strings are not checked to be UTF-8. */
#ifndef MEDEA_INGEST_JSON_STREAM_H
#define MEDEA_INGEST_JSON_STREAM_H
#include "base/run.h"
#include "base/text.h"
#include "ingest/input.h"
#include <yajl/yajl_parse.h>

/** The first member of a reader's own struct, since the callbacks get it as their context. */
typedef struct {
    medea_input *input; /* set by the reader, as are the next two; the rest starts as 0 */
    medea_run *run;     /* if not NULL, strings with raw control characters or stray backslashes are
                           mended, and it is told */
    bool is_lines;      /* a record a line, without commas: the reader is shown an array */
    const char *refusal; /* why a callback returned 0; NULL if memory ran out */
    bool may_end_array;  /* the reader is done if a ']' comes now, even after a comma */
    yajl_handle handle;
    const char *block;
    size_t lines_before; /* the block */
    bool ended_array, has_mended;
    bool in_string, in_escape; /* at the end of what yajl has been given */
    medea_text mended;
} medea_json_stream;

/** Parses to the input's end, which may come early. An error names its line. */
MEDEA_MUST_USE medea_status medea_json_read(medea_json_stream *json,
                                            const yajl_callbacks *callbacks, medea_error *err);

/** The line that a callback is called for. It takes time in proportion to a block. */
size_t medea_json_line(const medea_json_stream *json);

/** Counts a string in which bytes had to be replaced. */
void medea_json_note_mending(medea_json_stream *json);

/** Notes in `run` that the input ended early, and that its whole `records` were read. */
void medea_json_cut_off(const medea_json_stream *json, medea_run *run, const char *records);

#endif
