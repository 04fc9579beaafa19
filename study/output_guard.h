/* What a command's output file must not replace. */
#ifndef MEDEA_STUDY_OUTPUT_GUARD_H
#define MEDEA_STUDY_OUTPUT_GUARD_H
#include "base/fail.h"
#include <stddef.h>

/**
 * Refuses a `path` that is an SQLite file, a part of a recording, or one of `inputs`. An input may
 * be a file, "-", a folder, a glob, or a text that names no file.
 *
 * @retval MEDEA_ERR_USAGE the message says what would be lost
 */
MEDEA_MUST_USE medea_status medea_output_guard(const char *path, const char *const *inputs,
                                               size_t input_count, medea_error *err);

#endif
