/* What the kernel says of a thread: its CPU time, its waiting for a core, and the cores it may use.
 */
#ifndef MEDEA_RECORD_USAGE_H
#define MEDEA_RECORD_USAGE_H
#include "record/sample/state.h"

/** Writes a reading for the calling thread. */
void medea_usage_write(medea_sampler *sampler);
void medea_usage_write_cores(medea_sampler *sampler);

/** The last reading, for any thread of the process. Not for a signal handler. */
void medea_usage_write_last(medea_sampler *sampler);
void medea_usage_write_memory(medea_sampler *sampler);

#endif
