#include "base/week.h"
#include "base/number.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void set_zone(const char *zone)
{
    if (zone)
        setenv("TZ", zone, 1);
    else
        unsetenv("TZ");
    tzset();
}

/* TZ can name any file, and this name comes from a log. */
static const char *zone_of(const medea_run *run)
{
    const char *zone = run ? medea_facts_find(&run->metadata, "time_zone") : NULL;
    return zone && *zone && !strchr("/:", *zone) && !strchr(zone, '.') ? zone : "UTC0";
}

bool medea_times_of_week(const medea_run *run, double *times, size_t count)
{
    const double week = (double)MEDEA_WEEK_HOURS * MEDEA_HOUR_SECONDS;
    const double thursday = 72.0 * MEDEA_HOUR_SECONDS; /* on which Unix time starts */
    const char *text = run ? medea_facts_find(&run->metadata, "start_time") : NULL;
    double start = 0, offset = 0, offset_hour = NAN;
    const bool is_dated = text && medea_parse_real(text, strlen(text), &start);
    const char *outer = getenv("TZ");
    char *outer_zone = outer ? strdup(outer) : NULL;
    set_zone(zone_of(run));
    for (size_t i = 0; i < count; i++) {
        const double instant = start + times[i], hour = floor(instant / MEDEA_HOUR_SECONDS);
        struct tm local;
        if (is_dated && hour != offset_hour && fabs(instant) < 1e12 &&
            localtime_r(&(time_t){(time_t)instant}, &local)) {
            offset = thursday + (double)local.tm_gmtoff;
            offset_hour = hour;
        }
        times[i] = fmod(fmod(instant + offset, week) + week, week);
    }
    set_zone(outer_zone);
    free(outer_zone);
    return is_dated;
}
