#include "analysis/dynamics/magnitude.h"
#include "stats/dynamics/outliers.h"
#include <math.h>
#include <string.h>

static bool is_percentage(const char *name)
{
    static const char *const of_cpus[] = {"us",  "sy",  "id",  "wa",  "st",  "usr",
                                          "sys", "idl", "wai", "hiq", "siq", "stl"};
    const size_t length = strcspn(name, ":");
    for (size_t i = 0; i < MEDEA_COUNT(of_cpus); i++)
        if (strlen(of_cpus[i]) == length && strncmp(name, of_cpus[i], length) == 0)
            return true;
    return strchr(name, '%') || strncmp(name, "utilization", strlen("utilization")) == 0;
}

double medea_series_magnitude(const char *name, const double *values, size_t count)
{
    double high;
    medea_rough_quantiles(values, count, true, &(double){0.98}, 1, &high);
    return name && is_percentage(name) ? fmax(high, 50) : high;
}
