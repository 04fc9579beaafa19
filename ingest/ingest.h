/* From monitors' files to runs. */
#ifndef MEDEA_INGEST_INGEST_H
#define MEDEA_INGEST_INGEST_H
#include "base/read_options.h"
#include "base/sink.h"

/**
 * Finds the format of the input by its content and reads it into `sink`. One path gives a run, or
 * several if it is a folder of runs or a file that holds a series. Several paths are parts of one
 * run, which few formats allow.
 *
 * Each run reaches the sink with its `format` set, and with its `name` made from the path.
 */
MEDEA_MUST_USE medea_status medea_ingest(const char *const *paths, size_t count,
                                         const medea_read_options *options, medea_sink *sink,
                                         medea_error *err);

#endif
