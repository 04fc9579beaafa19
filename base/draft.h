/* Files: reading a small one, and writing one so that it appears whole or not at all. */
#ifndef MEDEA_BASE_DRAFT_H
#define MEDEA_BASE_DRAFT_H
#include "base/text.h"
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    const char *path;                           /* borrowed */
    char target[PATH_MAX], part[PATH_MAX + 32]; /* "" for a device or pipe, written directly */
} medea_draft;

/** Opens a file beside `path`, or beside what it links to. Only on success must it be closed. */
MEDEA_MUST_USE medea_status medea_draft_open(medea_draft *draft, const char *path,
                                             medea_error *err);

/** If `status` is OK and all was written, the draft becomes `path`. Otherwise it is removed, and
 * `path` stays as it was. Returns the first failure. */
MEDEA_MUST_USE medea_status medea_draft_close(medea_draft *draft, medea_status status,
                                              medea_error *err);

/** Writes `text` to `path`, which on failure stays as it was. A failed text is an error. */
MEDEA_MUST_USE medea_status medea_file_save(const char *path, const medea_text *text,
                                            medea_error *err);

/** Adds up to about `limit` bytes of the file to `out`. False, with errno, if it cannot be read. */
bool medea_file_load(const char *path, size_t limit, medea_text *out);

/** Reads a text that a user wrote, such as a pattern or a model, without any byte-order mark. The
 * error is a clause that does not name the file. Release `out` even after a failure. */
MEDEA_MUST_USE medea_status medea_file_text(const char *path, size_t most_mebibytes,
                                            medea_text *out, medea_error *err);

/** Makes the folder `path`, and those above it, where they are missing. */
MEDEA_MUST_USE medea_status medea_folder_make(const char *path, medea_error *err);

/** $TMPDIR, else /tmp. */
const char *medea_temporary_folder(void);

/** Whether both paths lead to one regular file, as an output and its input must not. */
bool medea_same_file(const char *first, const char *second);

#endif
