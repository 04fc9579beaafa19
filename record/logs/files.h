/* The files that POSIX I/O went to, and the regions that stand for them and for the calls. */
#ifndef MEDEA_RECORD_LOGS_FILES_H
#define MEDEA_RECORD_LOGS_FILES_H
#include "record/common/samples.h"
#include "record/logs/regions.h"

void medea_files_learn(uint64_t id, const char *path);
void medea_files_add_time(uint64_t id, uint64_t ticks);

/** The path; the files that took least time share one name, if there are very many. */
const char *medea_files_name(uint64_t id);

medea_described_region medea_files_region(uint64_t id);
medea_described_region medea_files_call(uint64_t function);
medea_io_direction medea_files_direction(uint64_t function);

#endif
