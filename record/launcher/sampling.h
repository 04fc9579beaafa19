/* What --sample and --counters ask of the recorded processes. */
#ifndef MEDEA_RECORD_LAUNCHER_SAMPLING_H
#define MEDEA_RECORD_LAUNCHER_SAMPLING_H
#include "record/launcher/options.h"

/** The text of raw/sampling, to be freed. Exits if a counter is unknown or cannot be read here. */
char *medea_sampling_request(const medea_record_options *options);

#endif
