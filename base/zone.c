#include "base/zone.h"
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MACHINE_ZONE "/etc/localtime"

/* No zone has changed its clocks and back again within two weeks since 1970. */
enum { DAY = 86400, PROBE_DAYS = 14, KNOWN_DAYS = 36525 };

static double offset_by_libc(time_t instant)
{
    struct tm local;
    return localtime_r(&instant, &local) ? (double)local.tm_gmtoff : 0;
}

static void list_changes(medea_zone *zone)
{
    const time_t step = (time_t)PROBE_DAYS * DAY;
    double offset = zone->first_offset = offset_by_libc(0);
    for (time_t at = step; at / DAY < KNOWN_DAYS && zone->change_count < MEDEA_MOST_CLOCK_CHANGES;
         at += step) {
        if (offset_by_libc(at) == offset)
            continue;
        for (time_t before = at - step; at - before > 1;) {
            const time_t middle = before + (at - before) / 2;
            *(offset_by_libc(middle) == offset ? &before : &at) = middle;
        }
        zone->changes[zone->change_count].instant = (double)at;
        zone->changes[zone->change_count++].offset = offset = offset_by_libc(at);
    }
}

static void set_zone(const char *name)
{
    if (name)
        setenv("TZ", name, 1);
    else
        unsetenv("TZ");
    tzset();
}

static void name_machine_zone(medea_zone *zone)
{
    char link[PATH_MAX] = "";
    const char *name = getenv("TZ");
    name = name && *name == ':' ? name + 1 : name;
    if (!name || *name == '/') {
        const char *known =
            realpath(name ? name : MACHINE_ZONE, link) ? strstr(link, "zoneinfo/") : NULL;
        name = known ? known + strlen("zoneinfo/") : *link ? MACHINE_ZONE : "";
    }
    snprintf(zone->name, sizeof zone->name, "%.100s", *name ? name : "UTC");
}

/* TZ can name any file, and the name may come from a log. libc takes any other word for UTC. */
static bool is_known(const char *name)
{
    char path[PATH_MAX];
    struct stat facts;
    const char *folder = getenv("TZDIR");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : "/usr/share/zoneinfo", name);
    if (*name == '/' || *name == ':' || strstr(name, ".."))
        return strcmp(name, MACHINE_ZONE) == 0;
    return (stat(path, &facts) == 0 && S_ISREG(facts.st_mode)) ||
           fnmatch("[A-Z][A-Z]+([A-Z])?([+-])[0-9]*", name, FNM_EXTMATCH) == 0;
}

/* +02:00, +0200 or +2, perhaps after UTC. Unlike in TZ, + is east. */
static bool read_offset(const char *name, double *out)
{
    if (fnmatch("?(UTC|GMT)[+-]@([0-9]|[01][0-9]?(?(:)[0-5][0-9]))", name, FNM_EXTMATCH) != 0)
        return false;
    char *end;
    name += strcspn(name, "+-");
    const long number = strtol(name + 1, &end, 10);
    const long minutes = end - name > 3 ? number / 100 * 60 + number % 100
                                        : number * 60 + (*end ? strtol(end + 1, NULL, 10) : 0);
    *out = (*name == '-' ? -60.0 : 60.0) * (double)minutes;
    return true;
}

medea_status medea_zone_load(const char *name, medea_zone *out, medea_error *err)
{
    *out = (medea_zone){.name = "UTC"};
    if (!name) {
        name_machine_zone(out);
        tzset();
        list_changes(out);
        /* TZ=UTC+2 is west, so a fixed offset is kept in the form of --time-zone. */
        const int minutes = (int)out->first_offset / 60;
        if (out->change_count == 0 && minutes != 0 && !strchr(out->name, '/'))
            snprintf(out->name, sizeof out->name, "%c%02d:%02d", minutes < 0 ? '-' : '+',
                     abs(minutes) / 60, abs(minutes) % 60);
        return MEDEA_OK;
    }
    const bool is_fixed = strcasecmp(name, "UTC") == 0 || read_offset(name, &out->first_offset);
    if (!is_fixed && (strlen(name) >= sizeof out->name || !is_known(name)))
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "'%s' is no time zone; name one like Europe/Rome, UTC or +02:00", name);
    snprintf(out->name, sizeof out->name, "%s", name);
    if (is_fixed)
        return MEDEA_OK;
    const char *outer = getenv("TZ");
    char *outer_zone = outer ? strdup(outer) : NULL;
    if (outer && !outer_zone)
        return medea_fail_memory(err);
    set_zone(name);
    list_changes(out);
    set_zone(outer_zone);
    free(outer_zone);
    return MEDEA_OK;
}

double medea_zone_offset(const medea_zone *zone, double instant)
{
    size_t low = 0, high = zone->change_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (zone->changes[middle].instant <= instant)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? zone->changes[low - 1].offset : zone->first_offset;
}

double medea_zone_instant(const medea_zone *zone, double local, double since)
{
    const double before = medea_zone_offset(zone, local - DAY);
    const double after = medea_zone_offset(zone, local + DAY);
    const double first = local - before, second = local - after;
    if (before == after || medea_zone_offset(zone, second) != after)
        return first;
    const bool is_twice = medea_zone_offset(zone, first) == before;
    return is_twice && !(first < since && since <= second) ? first : second;
}
