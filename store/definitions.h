/* A medea_run as rows of the store. */
#ifndef MEDEA_STORE_DEFINITIONS_H
#define MEDEA_STORE_DEFINITIONS_H
#include "store/store.h"

/** Stores what events and cells refer to: locations, regions, sites, call paths and so on. */
MEDEA_MUST_USE medea_status medea_definitions_save(medea_store *store, const medea_run *run,
                                                   medea_error *err);

/** Stores the rest: parameters, metadata and repairs. */
MEDEA_MUST_USE medea_status medea_facts_save(medea_store *store, const medea_run *run,
                                             medea_error *err);

/** Loads both into a new run that has its id and name, and checks that they fit together. */
MEDEA_MUST_USE medea_status medea_definitions_load(medea_store *store, medea_run *run,
                                                   medea_error *err);

#endif
