/* How large a series is, so that a difference in it can be called small. */
#ifndef MEDEA_ANALYSIS_DYNAMICS_MAGNITUDE_H
#define MEDEA_ANALYSIS_DYNAMICS_MAGNITUDE_H
#include <stddef.h>

/** The size of its high values, rare ones aside. If `name` is a monitor's for a percentage, it is
 * 50 or more, since an idle machine's 1% and 2% are the same. `name` may be NULL. */
double medea_series_magnitude(const char *name, const double *values, size_t count);

#endif
