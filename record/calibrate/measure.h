/* The machine benchmarks. Each adds its members to the JSON object of a hardware file. */
#ifndef MEDEA_RECORD_CALIBRATE_MEASURE_H
#define MEDEA_RECORD_CALIBRATE_MEASURE_H
#include <stdbool.h>
#include <stdio.h>

/** Seconds since some start; under a simulator, simulated ones. */
typedef double medea_stopwatch(void);

medea_stopwatch medea_steady_seconds;

/** Operations a second on this core. A try takes about a quarter of a millisecond. */
double medea_compute_rate(medea_stopwatch *now, int tries);

/** Opens the object in the file `path`, or on standard output for NULL, with the rates of one core
 * and its memory. Says why, and returns NULL, if that fails. */
FILE *medea_hardware_begin(const char *path, medea_stopwatch *now);

/** Closes the object and the file. Says why, and returns false, if it was not all written. */
bool medea_hardware_end(FILE *file);

#endif
