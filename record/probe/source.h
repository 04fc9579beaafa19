/* The recorder's side of the probes that `medea cc` writes into source. */
#ifndef MEDEA_RECORD_SOURCE_H
#define MEDEA_RECORD_SOURCE_H
#include "record/common/source_probe.h"
#include "record/probe/log.h"

MEDEA_EXPORT extern const medea_source_probes medea_source_probes_1;

#endif
