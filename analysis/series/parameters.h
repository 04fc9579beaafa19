/* The parameters of several runs, side by side. */
#ifndef MEDEA_ANALYSIS_SERIES_PARAMETERS_H
#define MEDEA_ANALYSIS_SERIES_PARAMETERS_H
#include "store/stored_run.h"

/** A row per run and a column per parameter, of numbers where all its values are. The caller's;
 * NULL if memory runs out. */
medea_table *medea_parameter_table(const medea_stored_run *runs, size_t count);

/** Whether a parameter's name is a usual one for a number of processors, such as ranks or np. */
bool medea_counts_processors(const char *name);

#endif
