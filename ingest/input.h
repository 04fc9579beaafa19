/* A file, a folder or standard input, as a format sees it: unpacked, and in UTF-8. */
#ifndef MEDEA_INGEST_INPUT_H
#define MEDEA_INGEST_INPUT_H
#include "base/read_options.h"
#include "base/run.h"
#include "base/text.h"
#include "ingest/field.h"
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *path; /* as the user gave it, for opening; "-" is standard input */
    const char *name; /* for messages */
    const medea_read_options *options;

    /* The files that form one run, such as one per rank. The first is this, and most often all. */
    const char *const *parts;
    size_t part_count;

    bool is_folder;
    const char *const *entries; /* a folder's names, sorted, without hidden ones */
    size_t entry_count;

    /* A file's first 64 KiB, less any byte-order mark and, in text, a terminal's colours, followed
     * by a NUL. Reading starts after the mark. */
    const char *head;
    size_t head_length;

    size_t line_number; /* of the line last given, from 1 */
    bool line_ended;    /* that line had its line end; only the last of a file can lack it */
    bool cut_off;       /* the compressed stream broke off; known once the end is reached */
    struct medea_input_state *state;
} medea_input;

/** Opens `path`, plain or compressed. Borrows `options`. */
MEDEA_MUST_USE medea_status medea_input_open(const char *path, const medea_read_options *options,
                                             medea_input **out, medea_error *err);
void medea_input_close(medea_input *input);

/** Gives `read` each of the input's parts in turn, until one fails. */
typedef medea_status medea_part_reader(void *context, medea_input *part, medea_error *err);
MEDEA_MUST_USE medea_status medea_input_each(medea_input *input, medea_part_reader *read,
                                             void *context, medea_error *err);

/* A format reads by blocks or by lines, not both. Both report progress and notice an interrupt. */

/** Lends the next bytes until the next call. A length of 0 is the end. */
MEDEA_MUST_USE medea_status medea_input_block(medea_input *input, const char **bytes,
                                              size_t *length, medea_error *err);

/** Adds all the rest to `text`. More than `most_mebibytes` is an error. */
MEDEA_MUST_USE medea_status medea_input_whole(medea_input *input, size_t most_mebibytes,
                                              medea_text *text, medea_error *err);

/** Lends the next line, without its LF or CRLF, ending in a NUL and free to be changed. NULL is the
 * end. A line that is longer than 64 MiB, or is not UTF-8, is an error. Blocks are not checked. */
MEDEA_MUST_USE medea_status medea_input_line(medea_input *input, char **line, size_t *length,
                                             medea_error *err);

/** Fails, naming the line last given, unless `text[0..length)` is UTF-8 without a NUL. */
MEDEA_MUST_USE medea_status medea_input_check_text(const medea_input *input, const char *text,
                                                   size_t length, medea_error *err);

/** Whether `test` holds of one of the head's first `line_count` lines. `fields` is for its use. */
bool medea_input_has_line(const medea_input *input, size_t line_count,
                          bool (*test)(medea_field line, medea_fields *fields));

/** Whether the head holds a NUL, as no text does. False for a folder, whose head is "". */
bool medea_input_is_binary(const medea_input *input);

/** Yields MEDEA_ERR_DATA with "NAME: line N: " before the message. */
#define medea_input_fail(input, err, ...)                                                          \
    (medea_error_set(err, __VA_ARGS__),                                                            \
     medea_error_prefix(err, "%s: line %zu", (input)->name, (input)->line_number), MEDEA_ERR_DATA)

/** Notes in `run` that the last line was read although it has no end. */
void medea_input_note_open_line(const medea_input *input, medea_run *run);

#endif
