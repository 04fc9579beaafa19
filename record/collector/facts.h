/* What a profile says besides its call paths. */
#ifndef MEDEA_RECORD_FACTS_H
#define MEDEA_RECORD_FACTS_H
#include "record/collector/collector.h"

void medea_facts_write_locations(medea_collector *collector);

/** Writes the parameters, metadata and warnings that are new. At the end it also writes, and says
 * on standard error, what went wrong. */
void medea_facts_write(medea_collector *collector, bool is_final);

#endif
