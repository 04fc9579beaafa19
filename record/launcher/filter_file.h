/* The file given to --filter: lines of "exclude", "include", "phase" or "call" with a pattern, and
 * # comments. */
#ifndef MEDEA_RECORD_FILTER_FILE_H
#define MEDEA_RECORD_FILTER_FILE_H
#include "record/common/rules.h"

/** Returns rules whose bytes are to be freed; none for a NULL path. Exits on a mistake. */
medea_rules medea_filter_file_read(const char *path);

#endif
