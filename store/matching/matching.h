/* What the store asks of matching: to prepare a new trace, and to offer its tables to SQL. */
#ifndef MEDEA_STORE_MATCHING_MATCHING_H
#define MEDEA_STORE_MATCHING_MATCHING_H
#include "store/store.h"

/* The kind of repair that counts violations, and the metadata that tell how they were corrected. */
#define MEDEA_CLOCK_VIOLATIONS "clock_violations"
#define MEDEA_CLOCK_CORRECTION "clock_correction"

/**
 * Checks the clocks of a trace whose events have just been stored, and corrects them if effects
 * precede their causes. What it did is added to the run's repairs. Call it inside the import's
 * transaction.
 */
MEDEA_MUST_USE medea_status medea_matching_prepare(medea_store *store, medea_run *run,
                                                   medea_error *err);

/** Offers the building blocks as virtual tables on the store's connection. */
MEDEA_MUST_USE medea_status medea_matching_register(medea_store *store, medea_error *err);

#endif
