/* The file given to --filter: lines of "exclude PATTERN" and "include PATTERN", and # comments. */
#ifndef MEDEA_RECORD_FILTER_FILE_H
#define MEDEA_RECORD_FILTER_FILE_H
#include <stddef.h>

/** Returns the rules as raw/filter holds them, to be freed. Exits if the file has a mistake. */
char *medea_filter_file_read(const char *path, size_t *size);

#endif
