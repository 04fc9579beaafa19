/* Timing a call of POSIX I/O. Only regular files count. None of this changes errno. */
#ifndef MEDEA_RECORD_IO_FILES_H
#define MEDEA_RECORD_IO_FILES_H
#include "record/common/samples.h"

/** The id of the file behind a descriptor; 0 if its I/O is not recorded, or none is just now.
 * `is_fresh` says that the descriptor has just been opened. */
uint64_t medea_io_file(int descriptor, bool is_fresh);

/** Records a call that lasted from `start` to `end`, unless `file` is 0. */
void medea_io_note(medea_io_function function, uint64_t file, uint64_t bytes, uint64_t start,
                   uint64_t end);

#endif
