/* Finds out whether every rank of a job is being recorded, without sending a message: one sent to
 * a rank that lacks the recorder would hang the job, or be taken for the program's own. */
#ifndef MEDEA_RECORD_ROLL_CALL_H
#define MEDEA_RECORD_ROLL_CALL_H
#include <stdbool.h>

/** All ranks that call this get the same answer, within seconds. `*round` becomes the number of
 * earlier jobs of this size in the recording. */
bool medea_roll_call(const char *folder, int rank, int size, int *round);

#endif
