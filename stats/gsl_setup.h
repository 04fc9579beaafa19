/* Keeps GSL from aborting the process. */
#ifndef MEDEA_STATS_GSL_SETUP_H
#define MEDEA_STATS_GSL_SETUP_H

/**
 * Turns off GSL's aborting error handler, so callers must check results. Idempotent and safe on
 * any thread. It also runs before main in every program that calls it anywhere, because the call
 * makes the linker take its file from the static library: call it where a computation begins.
 */
void medea_gsl_setup(void);

#endif
