#include "base/week.h"
#include "base/zone.h"
#include <math.h>

bool medea_times_of_week(const medea_run *run, double *times, size_t count)
{
    const double week = (double)MEDEA_WEEK_HOURS * MEDEA_HOUR_SECONDS;
    const double thursday = 72.0 * MEDEA_HOUR_SECONDS; /* on which Unix time starts */
    const double start = run ? medea_facts_number(&run->metadata, "start_time") : NAN;
    const char *name = run ? medea_facts_find(&run->metadata, "time_zone") : NULL;
    medea_zone zone;
    medea_zone_load(name ? name : "UTC", &zone, NULL);
    for (size_t i = 0; i < count; i++) {
        const double instant = start + times[i];
        const double local =
            isnan(start) ? times[i] : instant + medea_zone_offset(&zone, instant) + thursday;
        times[i] = fmod(fmod(local, week) + week, week);
    }
    return !isnan(start);
}
