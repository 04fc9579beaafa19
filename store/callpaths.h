/* Call paths as people read them. */
#ifndef MEDEA_STORE_CALLPATHS_H
#define MEDEA_STORE_CALLPATHS_H
#include "base/run.h"

/**
 * The text of each of the run's call paths, such as "main/solve/MPI_Send", owned by `pool`; NULL if
 * memory runs out. Paths that differ only in their call sites read alike. Past 1,000 bytes the
 * callers are given by their id, as in "(call path 812)/solve", so that deep recursion takes
 * linear space.
 */
const char **medea_callpath_texts(const medea_run *run, medea_pool *pool);

#endif
