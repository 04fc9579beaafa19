/* The two kinds of line that `perf script` prints, with whichever fields it was asked for:
 *
 *     solver 4242/4243 [003] 785.953492:    250000 cpu-clock:u:
 *             55d0c0a011b9 dot+0x19 (/home/me/solver)
 */
#ifndef MEDEA_INGEST_PROFILE_PERF_LINES_H
#define MEDEA_INGEST_PROFILE_PERF_LINES_H
#include "ingest/field.h"

typedef struct {
    medea_field command, event; /* either may be empty */
    int64_t process, thread;    /* equal if only one is printed; -1 if none is */
    int64_t period;             /* -1 if it is not printed */
    bool has_time;
    medea_field rest; /* the sampled frame, if no stack follows; or a tracepoint's fields */
} medea_perf_header;

typedef struct {
    medea_field symbol; /* without its offset; empty if it is unknown */
    medea_field module; /* without its folder; the same */
    bool closed;        /* the line ends in a module, so it is whole */
} medea_perf_frame;

/** Each returns false if the line is not of its kind. */
bool medea_perf_header_read(medea_field line, medea_perf_header *out);
bool medea_perf_frame_read(medea_field line, medea_perf_frame *out);

#endif
