/* The bytes of a file or pipe, unpacked if they are compressed. Messages do not name the file. */
#ifndef MEDEA_INGEST_UNPACK_H
#define MEDEA_INGEST_UNPACK_H
#include "base/fail.h"
#include <stdbool.h>
#include <stddef.h>

typedef struct medea_unpacker medea_unpacker;

/** "-" is standard input. */
MEDEA_MUST_USE medea_status medea_unpacker_open(const char *path, medea_unpacker **out,
                                                medea_error *err);
void medea_unpacker_close(medea_unpacker *unpacker);

/** Gives up to `capacity` bytes, and 0 only at the end. */
MEDEA_MUST_USE medea_status medea_unpacker_read(medea_unpacker *unpacker, char *bytes,
                                                size_t capacity, size_t *length, medea_error *err);

/** Whether the compressed stream has broken off. */
bool medea_unpacker_cut_off(const medea_unpacker *unpacker);

/** How much of the file has been read, from 0 to 1; negative for a pipe. */
double medea_unpacker_share(const medea_unpacker *unpacker);

#endif
