/* Whether an archive's files are whole. The library does not check: past the end of a cut-off
 * file it reads stale memory, and often never stops. */
#ifndef MEDEA_INGEST_OTF2_FILES_H
#define MEDEA_INGEST_OTF2_FILES_H
#include "base/run.h"

typedef struct {
    medea_location_state state; /* an empty or unreadable file is missing */
    /* Ask the library for no more records: in a cut-off file so many are whole, and a sound whole
     * file has fewer. */
    uint64_t record_limit;
    int failure; /* an errno if the file could not be inspected; the rest then means nothing */
} otf2_file;

otf2_file medea_otf2_inspect_definitions(const char *path);
otf2_file medea_otf2_inspect_events(const char *path, uint64_t chunk_size);

#endif
