/* Kernels' names as people can read them. */
#ifndef MEDEA_TRACE_REGIONS_KERNEL_NAMES_H
#define MEDEA_TRACE_REGIONS_KERNEL_NAMES_H
#include "base/run.h"

/**
 * Drops a kernel's return type, namespaces and arguments, and of its template arguments keeps the
 * one that tells what it does: "elementwise_kernel<MulFunctor>". Reads mangled names too. The text
 * is `name` itself or owned by `pool`.
 */
const char *medea_kernel_name(const char *name, medea_pool *pool);

/** That for a kernel's region, and the region's own name for any other. */
const char *medea_region_label(const medea_region *region, medea_pool *pool);

#endif
