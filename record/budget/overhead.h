/* What the probes of a finished profile cost, by their counts and their timed cost of one visit. */
#ifndef MEDEA_RECORD_OVERHEAD_H
#define MEDEA_RECORD_OVERHEAD_H
#include "record/collector/collector.h"

typedef struct {
    const char *name, *symbol;
    const char
        *function; /* that it lies in, or is; NULL if it has no probe that could be removed */
    bool is_function;
    bool is_kept; /* it is the phase, or lies on the way to that or to communication */
    uint64_t visits, trips;
    double cost_ns, pure_ns; /* over all locations; pure is inclusive, without any probe */
    double overhead;         /* its cost over the pure time of the run, where that is highest */
    bool is_dropped;         /* for the strategies to set */
} medea_weighed_region;

typedef struct {
    medea_weighed_region *regions; /* the costliest first; to be freed */
    size_t count;
    double overhead;     /* of all probes, at the location where it is highest */
    double handing_over; /* the part of the iterations' slices, likewise */
    double pure_ns;      /* over all locations */
    double seconds;      /* of the longest process, as measured */
} medea_overhead;

medea_overhead medea_overhead_weigh(medea_collector *collector);

#endif
