/* Time zones: between Unix time and what a wall clock showed. */
#ifndef MEDEA_BASE_ZONE_H
#define MEDEA_BASE_ZONE_H
#include "base/fail.h"
#include <stddef.h>

enum { MEDEA_MOST_CLOCK_CHANGES = 400 }; /* four a year */

/** A zone's offsets from 1970 to 2070. {0} is UTC. Any thread may read it. */
typedef struct {
    char name[128];
    double first_offset;
    struct {
        double instant, offset;
    } changes[MEDEA_MOST_CLOCK_CHANGES];
    size_t change_count;
} medea_zone;

/**
 * Loads the zone `name`, such as "Europe/Rome", "UTC", "+02:00" or a rule such as "CET-1";
 * NULL is this machine's. On failure `*out` is UTC. It sets TZ meanwhile: not for several threads.
 *
 * @retval MEDEA_ERR_USAGE there is no such zone
 */
medea_status medea_zone_load(const char *name, medea_zone *out, medea_error *err);

/** The seconds by which the zone's clocks are ahead of UTC at `instant`. */
double medea_zone_offset(const medea_zone *zone, double instant);

/** The instant at which the clocks showed `local`. When they went back, and showed it twice, that
 * is the first time, unless `since` lies between the two. `since` may be NaN. */
double medea_zone_instant(const medea_zone *zone, double local, double since);

#endif
