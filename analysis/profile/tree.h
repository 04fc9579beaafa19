/* Walking a run's call tree, which may be too deep for recursion. `pool` gives the memory. */
#ifndef MEDEA_ANALYSIS_PROFILE_TREE_H
#define MEDEA_ANALYSIS_PROFILE_TREE_H
#include "base/run.h"

/** Lists the call paths, each before its callees, which are taken in `order` unless it is NULL. */
void medea_callpaths_preorder(const medea_run *run, const size_t *order, uint32_t *preorder,
                              medea_pool *pool);

/** By call path: whether a caller has the same region. NULL if the pool fails. */
bool *medea_callpaths_recursive(const medea_run *run, medea_pool *pool);

#endif
