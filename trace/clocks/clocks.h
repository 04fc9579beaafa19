/* Checking and correcting the clocks of a new trace. */
#ifndef MEDEA_TRACE_CLOCKS_CLOCKS_H
#define MEDEA_TRACE_CLOCKS_CLOCKS_H
#include "store/store.h"

/* The kind of repair that counts violations, and the metadata that tell how they were corrected. */
#define MEDEA_CLOCK_VIOLATIONS "clock_violations"
#define MEDEA_CLOCK_CORRECTION "clock_correction"

/**
 * Checks the clocks of a trace whose events have just been stored, and corrects them if effects
 * precede their causes. What it did is added to the run's repairs. Call it inside the import's
 * transaction.
 */
MEDEA_MUST_USE medea_status medea_clocks_correct(medea_store *store, medea_run *run,
                                                 medea_error *err);

#endif
